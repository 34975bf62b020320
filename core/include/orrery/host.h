/* host.h: the functions that the core lends to a plugin, called as orr->name(context, ...). */
#ifndef ORRERY_HOST_H
#define ORRERY_HOST_H

#include <orrery/domains.h>
#include <orrery/fault.h>
#include <orrery/module.h>
#include <orrery/molecules.h>
#include <orrery/parameters.h>
#include <orrery/step.h>
#include <orrery/system.h>
#include <stdio.h>

/* The values are the program's exit statuses. ORR_STOPPED, for a run that can be continued, is the core's alone. */
typedef enum { ORR_OK = 0, ORR_FAILED = 1, ORR_BAD_INPUT = 2, ORR_STOPPED = 3 } orr_status;

#define ORR_TRY(call)                          \
  do {                                         \
    const orr_status orr_tried = (call);       \
    if (orr_tried != ORR_OK) return orr_tried; \
  } while (0)

#define ORR_PRINTF(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

/* One plugin instance in one simulation. */
typedef struct orr_context orr_context;

typedef struct {
  bool is_double;
  bool is_profiled; /* the device times its launches, and prints a table as it closes */
  int threads;      /* that host code may use */
  int replicas;     /* simulations that run together, this one included; plans are made anew when it changes */
  /* The device fills in the rest when it opens. */
  bool is_gpu;
  orr_isa isa;
  int multiprocessors, max_shared_bytes; /* of a GPU; the bytes are per block */
  char description[160];
} orr_target;

/* Its memory comes from orr_host.allocate. */
typedef struct {
  int32_t count;
  int32_t *atoms; /* in rising order */
  bool *contains; /* by atom */
} orr_selection;

typedef struct {
  /* Messages. The first error of a simulation is kept. */
  orr_status (*fail)(orr_context *, const char *format, ...) ORR_PRINTF(2); /* returns ORR_FAILED */
  /* Returns ORR_BAD_INPUT. The message gains the file and line of `key`: one of this plugin's, "" for its section, or
   * a path such as "integrator.timestep". With NULL it gains nothing and should name its own file and line. */
  orr_status (*reject)(orr_context *, const char *key, const char *format, ...) ORR_PRINTF(3);
  void (*note)(orr_context *, const char *format, ...) ORR_PRINTF(2); /* a line of the log */
  const char *(*describe_atom)(orr_context *, int atom);              /* "atom 17 (CA of ALA 2)" */

  /* Zeroed host memory that lasts as long as the simulation, or until it is released. Never NULL. */
  void *(*allocate)(orr_context *, size_t count, size_t size);
  void (*release)(orr_context *, void *memory);

  /* The system as it was prepared; `positions` gives the present state. */
  orr_system *(*system)(orr_context *);
  /* Appends a table with room for `count` rows. The strings are copied. */
  orr_table *(*add_table)(orr_context *, const char *form, const char *energy, int arity, int columns, int64_t count);
  /* Atoms that are updated together: group g is atoms[starts[g]] up to atoms[starts[g + 1]], at most ORR_GROUP_LIMIT.
   * Every other atom becomes a group of its own, after these. Call it before setup. */
  void (*set_groups)(orr_context *, int count, const int32_t *starts, const int32_t *atoms);
  const orr_plugin *(*find_plugin)(orr_context *, const char *name);             /* or NULL */
  const orr_op *(*find_op)(orr_context *, const orr_plugin *, const char *name); /* in double precision, or NULL */
  const orr_target *(*target)(orr_context *);

  /* Named numbers, shared by all plugins; docs/plugins.md lists the standard ones. */
  void (*publish)(orr_context *, const char *name, const double *values, int count);
  double (*number)(orr_context *, const char *name, double fallback);

  /* A zeroed device array of `count` words. It replaces this plugin's earlier one of that name, under the same handle.
   * Operations find it by name, a plugin's own arrays first. */
  orr_array *(*array)(orr_context *, const char *name, orr_word word, size_t count);
  /* An array of orr_sum that is zeroed as each step that adds to it begins. Whatever reads it gets the total over all
   * the ranks of a divided system. */
  orr_array *(*sums)(orr_context *, const char *name, size_t count);
  orr_array *(*find_array)(orr_context *, const char *name); /* or NULL */
  /* Whole-array copies, in the host types of orr_word; sums read as doubles. They wait for the device. */
  void (*write)(orr_context *, orr_array *, const void *values);
  void (*read)(orr_context *, const orr_array *, void *values);
  /* The index in the sums "energy" under which `name` is reported. */
  int (*energy_index)(orr_context *, const char *name);
  /* The potential energy of the last step that had ORR_ENERGY. */
  double (*potential)(orr_context *);
  /* The present state, in input order, with atoms followed across the box's faces. Either may be NULL. */
  void (*positions)(orr_context *, double (*position)[3], double box[3][3]);
  void (*set_positions)(orr_context *, const double (*position)[3]);
  int64_t (*step)(orr_context *);

  /* Makes this plugin `due` at multiples of `period` (0: never), and adds `flags` to those steps of dynamics. A
   * neighbor search counts from the last multiple of ORR_CHECKPOINT_STEPS. */
  void (*set_period)(orr_context *, int64_t period, unsigned flags);
  /* Only inside `plan`. */
  void (*emit)(orr_context *, const orr_call *);
  void (*emit_fft)(orr_context *, const orr_fft *);
  void (*open_slot)(orr_context *, orr_slot); /* lets every plugin emit for that slot */
  /* Drops the recorded plans. `array` and `publish` do so by themselves. */
  void (*replan)(orr_context *);
  /* Runs one step outside time, with the caller in the integrator's place and `action` (positive) in its orr_step.
   * A fault that no plugin repairs is an error, unless `fault` is there to receive it. */
  orr_status (*perform)(orr_context *, int action, unsigned flags, orr_fault *fault);

  /* Only inside `report`: adds a column to the observation. The strings must last. */
  void (*observe)(orr_context *, const char *name, const char *unit, double value);
  /* Where an ORR_OUTPUT_FILE goes that is replaced whole. One that grows needs open_output. */
  const char *(*output_path)(orr_context *, const char *name);

  /* Anything optional is a named, versioned extension ("name/1") that one plugin offers and others look up. */
  void (*offer)(orr_context *, const char *name, const void *extension);
  const void *(*extension)(orr_context *, const char *name); /* or NULL */

  /* Reading an ORR_TREE, no later than `verify`. What is read so gets its defaults and units in `orrery check`, and its
   * input files count in the check for a changed run. Errors name the file and line.
   * read_value fills `field` as `row` says. read_keys fills a struct, and leaves other keys to check_keys, which
   * refuses any that is in none of `tables`, a list that ends with NULL. */
  orr_status (*read_value)(orr_context *, const orr_node *value, const orr_parameter *row, void *field);
  orr_status (*read_keys)(orr_context *, const orr_node *mapping, const orr_parameter *table, void *target);
  orr_status (*check_keys)(orr_context *, const orr_node *mapping, const orr_parameter *const *tables);
  orr_status (*reject_at)(orr_context *, const orr_node *value, const char *format, ...) ORR_PRINTF(3);
  /* Converts text such as "2 kcal/mol" to `unit`, as in a parameter's row. Returns NULL, or else what is wrong. */
  const char *(*convert)(orr_context *, const char *text, const char *unit, double *value);
  /* "did you mean 'b'? The choices are: a, b", from `names` written as "a, b". */
  const char *(*advise)(orr_context *, const char *wrong, const char *names);
  /* Makes a file that the run file does not name count in the check for a changed run. orr_text_open calls it. */
  void (*depend_on)(orr_context *, const char *path);

  /* The atoms of the system as it is now, so before transforms in a force field's `prepare`. No atom is an error.
   * Given the very pointer that an ORR_SELECTION key received, errors name its file and line. */
  orr_status (*select)(orr_context *, const char *text, orr_selection *selection);
  /* A zeroed column for the system's atoms, which replaces any other of that name. The name is copied. */
  orr_column *(*add_column)(orr_context *, const char *name);
  orr_column *(*find_column)(orr_context *, const char *name); /* or NULL */

  /* What set_groups was last given, lent for the simulation's life. Returns the count. */
  int (*groups)(orr_context *, const int32_t **starts, const int32_t **atoms);
  /* From `verify` on. Lent for the simulation's life. */
  const orr_molecules *(*molecules)(orr_context *);

  /* Reads other positions of the system's atoms, in any coordinate format, no later than `verify`. `path` is the very
   * pointer that an ORR_INPUT_FILE key received. `box` gets the file's, reduced, or else the system's. */
  orr_status (*read_coordinates)(orr_context *, const char *path, double (*position)[3], double box[3][3]);
  /* Call these in `setup` for state that cannot be remade from the positions, velocities, box and step. Each checkpoint
   * then stores it. If the run is being resumed they fill it in at once, and return true. `word` is ORR_INT32,
   * ORR_INT64 or ORR_FLOAT64, and the memory must last, unless a later call gives other memory for the name. */
  bool (*keep)(orr_context *, const char *name, orr_word word, void *memory, size_t count);
  bool (*keep_array)(orr_context *, orr_array *);
  /* An ORR_OUTPUT_FILE, open for update at its end, or NULL after an error. Each call gives the same stream, until a
   * trade. It is empty in a new run, and cut back to the checkpoint in a resumed one. The core flushes, checks, syncs
   * and closes it.
   */
  FILE *(*open_output)(orr_context *, const char *name);
  /* The period in force. That of a neighbor search is cut to the shortest among the replicas that share a GPU. */
  int64_t (*period)(orr_context *);

  /* Divided systems; see domains.h. */
  const orr_domain *(*domain)(orr_context *);
  /* Like `array`. For it, `write`, `read` and `keep_array` go by the whole system in input order, a plane after
   * another, and all ranks call them together. */
  orr_array *(*atom_array)(orr_context *, const char *name, orr_atom_layout layout);
  /* In `setup`, on arrays that have been written. From then on they hold this rank's rows, with its numbers of atoms,
   * though `write` still takes them whole. `rows` must last: give its `count` and `live` to each call. */
  void (*divide_rows)(orr_context *, orr_rows *rows);
  /* No later than `verify`: keeps two atoms, with their groups, on one rank. */
  void (*tie)(orr_context *, int atom, int other);
  /* Like `sums`, but each rank keeps its own. */
  orr_array *(*own_sums)(orr_context *, const char *name, size_t count);
  /* Like `array`, for transfers: the host can use its `message`. */
  orr_array *(*message_array)(orr_context *, const char *name, orr_word word, size_t count);
  /* The same for start_send and start_receive alone. It stays on the device if the network can take it from there. */
  orr_array *(*exchange_array)(orr_context *, const char *name, orr_word word, size_t count);
  /* Only inside `plan`; in a run that is not divided they do nothing. The core itself sends out positions and collects
   * forces. emit_total adds an array of integers or of ORR_FLOAT64 over the ranks, in place. */
  void (*emit_halo)(orr_context *, const orr_halo *);
  void (*emit_total)(orr_context *, orr_array *);
  void (*emit_transfer)(orr_context *, const orr_transfer *);

  /* Publishes a key of type ORR_SCHEDULE, and follows it through trades. As a number it gives the schedule's start. */
  void (*publish_schedule)(orr_context *, const char *name, const orr_schedule *key);
  /* A published number counts as a schedule that stays. It holds NAN if there is neither. */
  orr_schedule (*schedule)(orr_context *, const char *name);
  /* Counts the times that the positions have been replaced, as by a swap. They may then lie in other images. */
  int64_t (*replacements)(orr_context *);
} orr_host;

#define ORR_GROUP_LIMIT 5

extern const orr_host *orr;

static inline void orr_publish(orr_context *context, const char *name, double value) {
  orr->publish(context, name, &value, 1);
}

/* A new array that holds `values`. */
static inline orr_array *orr_array_of(orr_context *context, const char *name, orr_word word, size_t count,
                                      const void *values) {
  orr_array *array = orr->array(context, name, word, count);
  orr->write(context, array, values);
  return array;
}

#endif
