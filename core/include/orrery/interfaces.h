/* interfaces.h: what formats, minimizers and outputs add to the common descriptor. */
#ifndef ORRERY_INTERFACES_H
#define ORRERY_INTERFACES_H

#include <orrery/host.h>

typedef enum {
  ORR_TOPOLOGY_FILE,
  ORR_COORDINATE_FILE,
  ORR_FURTHER_FILE, /* named by the plugin's first key (ORR_INPUT_FILE or _FILES); each is read after the coordinates */
  ORR_TRAJECTORY_FILE, /* it sets only `trajectory` */
} orr_file_role;

typedef struct orr_trajectory_format orr_trajectory_format; /* trajectory.h */

/* A format's keys go in the section `system`. */
typedef struct {
  orr_file_role role;
  /* Judges a file by its first bytes, which end with a NUL, and by its name if they leave doubt. A further file needs
   * none. A topology or coordinate format with none reads no file, and its `path` is NULL: its first key stands in for
   * the file's. */
  bool (*recognizes)(const char *path, const char *head, size_t length);
  /* Fills in the system. A topology file is read first, and the coordinate file's box replaces its box. */
  orr_status (*read)(void *self, orr_context *context, const char *path, orr_system *system);
  /* These coordinates need no topology file. Given a system of no atoms, `read` sets their count, names and residues,
   * and their type_name; a topology format that reads no file does the rest. */
  bool names_atoms;
  const orr_trajectory_format *trajectory;
  bool holds_positions; /* this topology needs no coordinate file */
} orr_format;

typedef struct {
  orr_status (*minimize)(void *self, orr_context *context);
} orr_minimizer;

typedef struct {
  const char *name, *unit;
  double value;
} orr_observable;

enum {
  ORR_WANTS_OBSERVABLES = 1,
  ORR_WANTS_POSITIONS = 2,
  ORR_WANTS_VELOCITIES = 4,
  ORR_WANTS_FORCES = 8,
  ORR_WANTS_UNWRAPPED = 16,
  /* An output of a divided system is called on rank 0 alone, and so cannot ask the host for anything by atom. With
   * this it is called on all ranks. What the others write to the streams of open_output is discarded, and they must
   * make no file of their own. `finish` must not wait for another rank, which may have failed. */
  ORR_ON_EVERY_RANK = 32,
};

/* Lent for one call. Only what was wanted is filled in, and it is all finite. */
typedef struct {
  int64_t step;
  double time;
  double box[3][3];
  int observable_count; /* the columns of energy.csv after step and time */
  const orr_observable *observables;
  const double (*position)[3];  /* molecules whole, with their centres in the box */
  const double (*velocity)[3];  /* NULL if the system has none */
  const double (*force)[3];     /* of the force field, without those of constraints */
  const double (*unwrapped)[3]; /* positions, with each atom followed across the box's faces */
  /* The atoms that those arrays hold: all, but with ORR_ON_EVERY_RANK this rank's block of whole molecules. */
  int32_t first_atom, atom_count;
} orr_frame;

/* Files are created by the first `write`, never earlier, so a run that fails in set-up leaves none. */
typedef struct {
  unsigned wants;
  /* It is written at multiples of this, from step 0. With 0, once, when the run ends. */
  int64_t (*period)(const void *self);
  orr_status (*write)(void *self, orr_context *context, const orr_frame *frame);
  /* The rest are optional. The run has ended, stopped or failed. */
  orr_status (*finish)(void *self, orr_context *context);
  /* A checkpoint is about to be taken: hand over all that has been held back. */
  orr_status (*flush)(void *self, orr_context *context);
  /* The files of orr_host.open_output have been cut back to a checkpoint: mend their headers. */
  orr_status (*resume)(void *self, orr_context *context);
  /* What this instance wants beyond `wants`. */
  unsigned (*also_wants)(const void *self);
  bool also_at_end; /* it is written when the run ends, whatever its period */
} orr_output;

#endif
