/* engine.h: what the engine's files share. */
#ifndef CORE_ENGINE_ENGINE_H
#define CORE_ENGINE_ENGINE_H

#include "sim.h"
#include "store/saved_state.h"

#include <orrery/device.h>

/* A device may idle through the rest of the started steps after a fault, so few are started at first. */
enum { FIRST_LOOKAHEAD = 50 };
enum { MAX_INSTANCES = 64, MAX_ENERGIES = 32, MAX_OBSERVABLES = 96, MAX_PLANNED_OPS = 256 };

#define SMALLER(a, b) ((a) < (b) ? (a) : (b))

struct orr_context {
  orr_sim *sim;
  const orr_plugin *plugin;
  const orr_module *module;
  void *self;
  const void *origin;
  const char *name; /* that the user has given this instance, or NULL */
  int number;       /* its place in orr_sim.by_number, and its bit in a mask of due plugins */
  int64_t period;
  unsigned period_flags;
  bool must_consent; /* to a trade, since it keeps state or has read a published schedule */
};

typedef struct owned_array {
  orr_array public;
  const orr_context *owner;
  bool is_sums, is_totalled;                               /* the second, over the ranks of a divided system */
  enum { HOLDS_NOTHING, HOLDS_PART, HOLDS_TOTAL } sharing; /* of those, in the step that is being drafted */
  orr_array *in_transit;                                   /* the host's copy of a long message on a GPU; else NULL */
  bool is_shared;                                          /* with the host */
  orr_atom_layout by_atom;                                 /* all zeros for any other array */
  orr_array *whole;                                        /* of the table that this is a rank's part of */
  bool accumulates; /* some operation adds to it, so a broken-off step may leave something behind */
  void *parked;     /* its bytes on the host, while the simulation has no room on the device */
  struct owned_array *next;
} owned_array;

/* Emits all of a plan that is no step. */
typedef void chore(orr_context *core, const void *subject);

/* Everything that a step's plan depends on. */
typedef struct {
  unsigned flags;
  uint64_t due;
  const orr_context *actor; /* takes ORR_SLOT_INTEGRATE; may be NULL */
  int action;
  bool keeps_forces;  /* in the array "pending" */
  bool only_places;   /* massless atoms, from positions that the host has given */
  uint64_t residence; /* of the simulation that a chore swaps atoms with; else 0 */
  int only_source;    /* of forces, counted from 1; 0 for all */
  chore *chore;
  const void *subject;
} step_kind;

typedef struct recorded_plan {
  step_kind kind;
  orr_plan plan;
  orr_launch launches[ORR_MAX_LAUNCHES];
  orr_bound_op *ops;
  int op_count;
  struct recorded_plan *next;
} recorded_plan;

/* Operations in the order that they were emitted. */
typedef struct {
  step_kind kind;
  orr_bound_op ops[MAX_PLANNED_OPS];
  int count;
  bool halo_is_stale; /* its positions have yet to be sent */
  /* Each call of the force field is a source of forces, and so are all the calls of another plugin. */
  bool in_forces;
  int source_count, bias_source; /* variables and biases are one source together */
  int halo_source;               /* the next pair term whose pairs with the halo are to come */
  const orr_context *last_emitter;
} draft;

/* Ids from `first` up to `end`. */
typedef struct {
  int first, end;
} id_range;

/* Whole molecules with consecutive ids. They count atoms from the first, and may lack `of_atom`. */
typedef struct {
  id_range ids;
  orr_molecules molecules;
} molecule_block;

enum { FRAME_POSITION, FRAME_UNWRAPPED, FRAME_VELOCITY, FRAME_FORCE, FRAME_VECTORS };

struct orr_sim {
  sim_services services;
  orr_status status;
  char error[1024];
  struct memory_block *memory;
  char atom_descriptions[4][96];
  int next_description;

  orr_context *by_number[MAX_INSTANCES]; /* the core is number 0 */
  orr_context *by_kind[MAX_INSTANCES];
  int instance_count;
  struct named_value *numbers, *extensions;

  orr_system system;
  int32_t *group_starts, *group_members;
  int constrained_groups;
  orr_rows groups; /* "group_atoms" */
  orr_domain domain;
  struct division *division; /* NULL unless the system is divided */
  orr_molecules molecules;
  molecule_block block; /* this rank's, once a frame has needed it */

  orr_target target;
  bool fused;
  const orr_device *device;
  void *device_self;
  owned_array *arrays;
  orr_sim *next_on_device;
  uint64_t residence; /* changes whenever the arrays move, and is never the same for two simulations */
  bool is_parked, is_pinned;
  bool is_setting_up, lacks_room; /* set-up goes on without room, to find how much it needs in all */
  orr_array *run_status, *box, *position, *image, *velocity, *pending, *energy, *virial;
  struct crossing *crossing;  /* NULL until it swaps atoms with another rank */
  orr_array *velocity_factor; /* of the next swap or trade */

  struct kept_item *kept;
  const checkpoint *resumed_from; /* during set-up only */
  unsigned forgotten_kinds;

  draft *drafting;
  const char *source_name; /* of the last plan that had only one */
  recorded_plan *plans;
  int swap_plans;
  bool plans_are_stale;

  int64_t step, reviewed_step, replacements;
  int64_t interlude_end; /* steps before this one have had their interludes */
  int attempt;           /* at the present step, from 0 */
  int lookahead;         /* steps to start before looking for a fault */
  bool needs_refresh, wants_all_anew, needs_placing, dynamics_started;
  bool has_traded;        /* so its noise is not that of its settings */
  double known_box[3][3]; /* the present one, unless a barostat has changed it */

  orr_observable terms[MAX_ENERGIES], observables[MAX_OBSERVABLES];
  int term_count, observable_count;
  /* How much is known of the present step. Running or uploading anything undoes it. */
  enum { UNMEASURED, MEASURED /* the sums of a dry step */, OBSERVED /* the lists above too */ } knowledge;
  double (*frame_vectors[FRAME_VECTORS])[3];
};

static inline id_range all_atoms(const orr_sim *sim) {
  return (id_range){0, sim->system.atom_count};
}

static inline size_t range_size(id_range ids) {
  return (size_t)(ids.end - ids.first);
}

/* sim.c */
orr_context *instance_of_kind(const orr_sim *sim, orr_kind kind); /* the first, or NULL */
orr_status after_callback(orr_context *instance, orr_status returned);

/* messages.c */
orr_status host_fail(orr_context *context, const char *format, ...) ORR_PRINTF(2);
orr_status host_reject(orr_context *context, const char *key, const char *format, ...) ORR_PRINTF(3);
void host_note(orr_context *context, const char *format, ...) ORR_PRINTF(2);
const char *host_describe_atom(orr_context *context, int atom);

/* memory.c */
void *host_allocate(orr_context *context, size_t count, size_t size);
void host_release(orr_context *context, void *memory);
char *copy_text(orr_context *context, const char *text);
void release_all_memory(orr_sim *sim);

/* names.c */
void host_publish(orr_context *context, const char *name, const double *values, int count);
double host_number(orr_context *context, const char *name, double fallback);
const double *find_numbers(orr_context *reader, const char *name, int *count); /* or NULL */
void host_publish_schedule(orr_context *context, const char *name, const orr_schedule *key);
orr_schedule host_schedule(orr_context *context, const char *name);
void host_offer(orr_context *context, const char *name, const void *extension);
const void *host_extension(orr_context *context, const char *name);

/* arrays.c */
size_t word_bytes(const orr_sim *sim, orr_word word); /* on the device */
orr_array *host_array(orr_context *context, const char *name, orr_word word, size_t count);
orr_array *make_array(orr_context *context, const char *name, orr_word word, size_t count, bool is_shared);
orr_array *host_own_sums(orr_context *context, const char *name, size_t count);
orr_array *host_sums(orr_context *context, const char *name, size_t count);
orr_array *host_find_array(orr_context *context, const char *name);
void host_write(orr_context *context, orr_array *array, const void *values);
void host_read(orr_context *context, const orr_array *array, void *values);
/* An array as the host sees it, which is whole even if the system is divided. */
size_t whole_count(const orr_sim *sim, const orr_array *array);
size_t whole_bytes(const orr_sim *sim, const orr_array *array);
void upload_bytes(orr_sim *sim, const orr_array *array, const void *bytes);
void download_bytes(orr_sim *sim, const orr_array *array, void *bytes);
/* The same for what this rank's device holds. */
void upload_part(orr_sim *sim, const orr_array *array, const void *bytes);
void download_part(orr_sim *sim, const orr_array *array, void *bytes);
void clear_accumulators(orr_sim *sim);
orr_status check_room(orr_sim *sim);
void release_arrays(orr_sim *sim);

/* parking.c */
void join_device(orr_sim *sim);
void leave_device(orr_sim *sim);
/* Device memory, for which other simulations are parked if need be. NULL if there is still no room. */
void *allocate_on_device(orr_sim *sim, size_t bytes);
orr_status unpark(orr_sim *sim);

/* system.c */
orr_table *host_add_table(orr_context *context, const char *form, const char *energy, int arity, int columns,
                          int64_t count);
void host_set_groups(orr_context *context, int count, const int32_t *starts, const int32_t *atoms);
int host_groups(orr_context *context, const int32_t **starts, const int32_t **atoms);
orr_status check_masses(orr_sim *sim);
void reduce_box(double box[3][3]);
orr_status settle_box(orr_sim *sim);
void upload_groups(orr_sim *sim);

/* state.c */
void create_state(orr_sim *sim);
void write_box(orr_sim *sim, const double box[3][3]);
void read_box(orr_sim *sim, double box[3][3]); /* with no box, the cube that positions are fractions of */
void write_velocities(orr_sim *sim);           /* the system's */
void host_positions(orr_context *context, double (*position)[3], double box[3][3]);
void host_set_positions(orr_context *context, const double (*position)[3]);
/* All ranks call these two together, each with any range. */
void read_positions(orr_sim *sim, id_range ids, double (*position)[3]);
void read_vectors(orr_sim *sim, const orr_array *array, int offset, id_range ids, double (*vectors)[3]);
void keep_open_space_large(orr_sim *sim);
void save_state(orr_sim *sim, checkpoint *to); /* of this rank's even block */
/* Refuses a checkpoint of another system. */
orr_status find_own_state(orr_sim *sim, const checkpoint *from, saved_state *state);
void load_state(orr_sim *sim, const saved_state *state, double velocity_scale);

/* keep.c */
bool host_keep(orr_context *context, const char *name, orr_word word, void *memory, size_t count);
bool host_keep_array(orr_context *context, orr_array *array);
/* These two copy what plugins of the `kinds`, a bit for each, keep. */
void save_kept(orr_sim *sim, unsigned kinds, checkpoint *to);
void load_kept(orr_sim *sim, unsigned kinds, const checkpoint *from);
/* Between the making of the state and the plugins' set-up. */
orr_status begin_from(orr_sim *sim, const sim_options *options);

/* replace.c. A simulation whose `known_box` is reshaped must adopt the new one, and then be reviewed. */
bool is_reshaped(const orr_sim *sim, const double box[3][3]);
orr_status adopt_box(orr_sim *sim, const double box[3][3]);

/* molecules.c */
const orr_molecules *host_molecules(orr_context *context);

/* bind.c */
const orr_op *host_find_op(orr_context *context, const orr_plugin *plugin, const char *name);
/* False after an error. */
bool bind_call(orr_context *caller, const orr_call *call, unsigned flags, orr_bound_op *bound);

/* plan.c */
void host_emit(orr_context *context, const orr_call *call);
void host_emit_fft(orr_context *context, const orr_fft *fft);
void emit_bound(orr_context *context, const char *name, orr_bound_op op); /* one that is no kernel */
orr_bound_op *next_op(orr_context *context); /* the draft's, to be filled in and counted; NULL after an error */
/* Whether the step being drafted leaves these sums alone, though its operations list them. */
bool is_unwanted(const orr_sim *sim, const orr_array *sums);
void host_open_slot(orr_context *context, orr_slot slot);
const orr_plan *plan_for(orr_sim *sim, step_kind kind); /* NULL after an error */
void drop_plans(orr_sim *sim);

/* blame.c: whether the plan being drafted is for another source. `call` is NULL for an FFT. */
bool leaves_out(orr_context *context, const orr_call *call);

/* launches.c */
void form_launches(orr_sim *sim, draft *steps, recorded_plan *plan);

/* run.c */
void dynamics_steps(const orr_sim *sim, step_kind *kinds, int count); /* from the present one */
step_kind coming_step(const orr_sim *sim);
/* The three parts of running steps. `plans` holds `count` for each simulation in turn. */
orr_status plan_steps(orr_sim *sim, const step_kind *kinds, int count, const orr_plan **plans);
orr_status start_steps(orr_sim *const *sims, int members, const orr_plan *const *plans, int count);
orr_status await_steps(orr_sim *sim, int count, bool may_clip, orr_fault *fault);
/* Leaves the device ready to run the faulty step again, and asks the fault's owner to repair it. */
orr_status repair(orr_sim *sim, const orr_fault *fault, int attempt);
orr_status run_outside_time(orr_sim *sim, step_kind kind, orr_fault *unrepaired);
orr_status start_dynamics(orr_sim *sim);
orr_status review_plugins(orr_sim *sim);
orr_status host_perform(orr_context *context, int action, unsigned flags, orr_fault *fault);

/* advance.c */
void save_batch(const orr_sim *sim, checkpoint *to);
void resume_in_batch(orr_sim *sim);

/* interludes.c */
int64_t steps_to_interlude(const orr_sim *sim); /* the next after the present step's */
/* Calls each `before_step` that is due. */
orr_status run_interlude(orr_sim *sim);
/* Takes from the coming step what an interlude has done for it. */
void follow_interlude(const orr_sim *sim, step_kind *coming);

/* observe.c */
/* The coming step with all of its sums, but no effect. Lists are renewed just as that step would renew them. */
step_kind dry_step(const orr_sim *sim, unsigned flags);
orr_status collect_observables(orr_sim *sim);
int host_energy_index(orr_context *context, const char *name);
double host_potential(orr_context *context);
void host_observe(orr_context *context, const char *name, const char *unit, double value);

#endif
