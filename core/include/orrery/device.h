/* device.h: planned steps, and the interface of the plugins that run them. */
#ifndef ORRERY_DEVICE_H
#define ORRERY_DEVICE_H

#include <orrery/host.h>

struct orr_array {
  const char *name;
  void *data; /* on the device */
  size_t count, bytes;
  orr_word word;
  void *message; /* where a transfer finds it */
};

enum { ORR_MAX_FIELDS = 40 };

/* Takes a long message between a GPU's memory and the host's, beside the kernels. */
typedef struct {
  orr_array *from, *to;
  orr_message_length *length; /* asked as the copy starts; NULL for all of `from` */
  void *user;
  bool is_received;
} orr_copy;

/* An operation with every field filled in. */
typedef struct {
  const orr_op *op; /* NULL for an FFT, a transfer or a copy */
  const orr_module *module;
  const char *plugin;
  orr_call call; /* less its bindings */
  orr_fft fft;
  orr_transfer transfer;
  orr_copy copy;
  void *arguments;                   /* op->arguments_size bytes; the device sets only the step */
  orr_array *arrays[ORR_MAX_FIELDS]; /* by field; NULL for a number */
} orr_bound_op;

enum { ORR_MAX_LAUNCHES = 128 };

/* A bit for each launch of a plan. */
__extension__ typedef unsigned __int128 orr_launch_set;

static inline orr_launch_set orr_launch_bit(int launch) {
  return (orr_launch_set)1 << launch;
}

/* Operations of one shape that run as one. Items are independent of each other. Scalar operations follow one another,
 * and so do group operations, on each group; the first of those fills the orr_group. The others stand alone.
 * A launch whose call has a `loop` ends one. The launches of a loop form a chain, and later ones follow its last. */
typedef struct {
  orr_shape shape;
  int op_count;
  const orr_bound_op *ops;
  orr_launch_set after;     /* the earlier launches that must end first, none implied by the others */
  orr_launch_set ancestors; /* those, and all that they imply */
} orr_launch;

/* One step. It begins when the step before it has ended. */
typedef struct {
  int launch_count;
  const orr_launch *launches;
  /* NULL unless the system is divided. Then a fault skips only what is not harmless, until a transfer sets this to say
   * that all ranks know of it. From then on no transfer may be started, and the device may skip all the rest. */
  const bool *is_halted;
  bool is_dynamics; /* a profile leaves out all else, such as the steps of minimizers and outputs */
} orr_plan;

/* Calls report failure through orr_host.fail on the context given to `open`. */
typedef struct {
  /* For `--device auto`: among the devices that are present, the highest rank wins. Negative: only by name. */
  int rank;
  bool (*present)(void);
  orr_status (*open)(void *self, orr_context *context, orr_target *target);
  void *(*allocate)(void *self, size_t bytes); /* aligned to 64 bytes; NULL if there is no room */
  void (*release)(void *self, void *data);
  /* These three wait for earlier steps. */
  orr_status (*clear)(void *self, const orr_array *array);
  orr_status (*upload)(void *self, const orr_array *array, const void *bytes);
  orr_status (*download)(void *self, const orr_array *array, void *bytes);
  /* Starts `count` consecutive steps, and may return before they end. Once a fault is raised it skips every later
   * operation that is not harmless. */
  orr_status (*run)(void *self, int64_t first_step, const orr_plan *const *plans, int count);
  /* The plans given so far are about to be freed. */
  void (*forget)(void *self);
  /* Optional, for GPUs: how many are visible. `open` takes the first, but see `choose`. */
  int (*count)(void);
  /* NULL if its arrays lie in the host's memory. Else the bytes that it has in all, or 0; it is asked before `open`. */
  size_t (*memory)(void);
  /* Optional: runs the same steps of several simulations at once, and waits for them. `plans` holds `count` for each of
   * `selves` in turn. A fault stops only its own simulation. */
  orr_status (*run_together)(void *const *selves, int members, int64_t first_step, const orr_plan *const *plans,
                             int count);
  /* Optional, and needed for a divided system, as are transfers, orr_call.live and a GPU's copies: like `allocate`, for
   * memory that the host can use too. A transfer sees what earlier launches have written there, and later ones what it
   * has. */
  void *(*allocate_shared)(void *self, size_t bytes);
  void (*release_shared)(void *self, void *data);
  /* Optional, for GPUs: `memory` and `open` then take the one of this number, counted round those that are visible. */
  void (*choose)(int local_rank);
} orr_device;

#endif
