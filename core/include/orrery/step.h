/* step.h: what a plugin sees while a step is planned. A step is: lists, forces, then one pass over the constraint
 * groups, which is cut wherever another shape of operation comes between. State changes only as that pass ends. */
#ifndef ORRERY_STEP_H
#define ORRERY_STEP_H

#include <orrery/module.h>
#include <orrery/parameters.h>
#include <stdbool.h>
#include <stdint.h>

/* Plugins review their settings at multiples of this many steps. */
#define ORR_EPOCH 1000
/* Multiples of this many steps have ORR_REFRESH, so that a run resumed at one of them gives the same bits. */
#define ORR_CHECKPOINT_STEPS 200

typedef struct orr_plugin orr_plugin;
typedef struct orr_array orr_array;

/* In the order of a step. */
typedef enum {
  ORR_SLOT_LISTS,
  ORR_SLOT_FORCES,
  ORR_SLOT_FORCES_SUMMED,      /* the accumulators hold every force */
  ORR_SLOT_FORCES_TAKEN,       /* the groups hold them */
  ORR_SLOT_INTEGRATE,          /* only for the integrator, or the caller of perform; it opens the next four */
  ORR_SLOT_MEASURE_BEFORE,     /* velocities are those of half a step ago */
  ORR_SLOT_CONSTRAIN_VELOCITY, /* removes the parts of `velocity` along constraints */
  ORR_SLOT_CONSTRAIN_MOVE,     /* corrects `displacement`, and `velocity` by the same over the time step */
  ORR_SLOT_MEASURE_AFTER,      /* velocities are those of half a step ahead */
  ORR_SLOT_DECIDE,             /* scalar operations on the measurements; not when only observing */
  ORR_SLOT_ADJUST,             /* applies those decisions to velocity and displacement */
  ORR_SLOT_CONSTRAIN_SCALED,   /* the box has changed: corrects `displacement` where a constraint joins two groups */
  ORR_SLOT_PLACE,              /* places massless atoms, once the others have moved or have been given positions */
  ORR_SLOT_MOVED,              /* sites hold the new positions */
  ORR_SLOT_BOX_CHANGED,        /* remakes whatever depends on the box; also comes before forces when refreshing */
  /* Within ORR_SLOT_INTEGRATE: */
  ORR_SLOT_MEASURE_FREE, /* kinetics opens it in each measurement: velocities have no part along constraints */
  ORR_SLOT_ON_STEP,      /* velocity Verlet opens it after measuring: velocities are of the positions' time */
  /* Around ORR_SLOT_FORCES; see variables.h: */
  ORR_SLOT_VARIABLES,   /* before it: variables are measured, and biases find their slopes */
  ORR_SLOT_BIAS_FORCES, /* after it, and so after boosts: biases act on the atoms */
} orr_slot;

enum {
  ORR_FORCES = 1 << 0,
  ORR_ENERGY = 1 << 1,  /* the sums "energy" are wanted */
  ORR_VIRIAL = 1 << 2,  /* the sums "virial" are wanted: r_a F_b for xx, yy, zz, xy, xz, yz */
  ORR_KINETIC = 1 << 3, /* the sums of the kinetics plugin are wanted */
  ORR_MOVES = 1 << 4,   /* displacements are added to the positions */
  ORR_SETS_VELOCITIES = 1 << 5,
  ORR_CHANGES_BOX = 1 << 6,
  ORR_ADVANCES = 1 << 7,          /* a step of dynamics: the step number grows */
  ORR_REFRESH = 1 << 8,           /* nothing made from earlier positions or boxes can be trusted */
  ORR_SAMPLES = 1 << 9,           /* every variable is wanted, and every column of the biases */
  ORR_ENERGY_FOR_BOOST = 1 << 10, /* the step has ORR_ENERGY only because of the number "needs_energy_with" */
  ORR_ANEW = 1 << 11, /* with ORR_REFRESH, for new positions or at a script's wish, and never after a mere fault */
};

typedef struct {
  unsigned flags;
  bool due;   /* the step is a multiple of this plugin's period */
  int action; /* as given to perform; 0 in dynamics */
} orr_step;

/* Gives a field a value. A field with no binding takes the published array or number of its name; "wants_energy" and
 * "wants_virial" follow the step's flags. */
typedef struct {
  const char *name;
  orr_array *array;
  double number;
} orr_binding;

#define ORR_WITH(...) ((const orr_binding[]){__VA_ARGS__, {0}})

/* A count that changes without a new plan: a word of an ORR_INT32 array. With no array, it sets no limit. */
typedef struct {
  const orr_array *array;
  int index;
} orr_live;

/* What a call needs of a divided system. */
typedef enum {
  ORR_ANY_ATOMS,
  ORR_OWN_ATOMS, /* it touches nothing that a call on the halo writes or collects, so it may run beside those */
  ORR_HALO_ATOMS,
} orr_reach;

typedef struct {
  const char *op;
  const orr_binding *with;
  int count;                /* of items, or of a kernel operation's units; group and scalar operations need none */
  const orr_plugin *plugin; /* whose operation it is; NULL for the caller's own */
  const orr_module *module; /* one made at run time, in the place of the plugin's. It must last */
  bool harmless;            /* it may run after a fault, as it changes nothing lasting; saves a GPU the check */
  int cpu_grain; /* units in one CPU task; 0 for a default. Results must not depend on the number of threads */
  struct {       /* kernel operations only */
    int threads, units_per_block;
    int blocks_per_multiprocessor; /* bounds the registers; may be 0 */
    int shared_bytes;              /* see orr_shared_memory */
  } gpu;
  bool urgent; /* part of a chain of short kernels, which a GPU should schedule ahead of long ones */
  /* Makes a loop of this call and those just before it, `calls` in all, which must be kernel operations. In a divided
   * system the transfers between them are part of it, and whatever leads to `until` must be harmless. It has
   * `rounds` rounds, or more if another replica's has. A device may leave it once the first word of the ORR_INT32 array
   * `until` is set, or may not, so from then on the operations must do nothing. */
  struct {
    int calls, rounds;
    const orr_array *until;
  } loop;
  /* These three matter only in a divided system. */
  orr_live live; /* only this many of the `count` are run, and the operation sees it as its count */
  orr_reach reach;
  bool
      is_replicated; /* every rank does the same work, so what it adds to sums counts once; true of scalar operations */
} orr_call;

typedef enum {
  ORR_FFT_WHOLE,
  ORR_FFT_PLANES, /* only along y and z */
  ORR_FFT_LINES,  /* only along x, within the spectrum; it has no `values` */
} orr_fft_axes;

/* An unnormalised 3D transform between size[0] x size[1] x size[2] ORR_REAL values and the
 * size[0] x size[1] x (size[2] / 2 + 1) complex ones of their spectrum. The way back destroys the spectrum. */
typedef struct {
  int size[3];
  bool forward;
  orr_array *values, *spectrum;
  orr_fft_axes axes;
} orr_fft;

#endif
