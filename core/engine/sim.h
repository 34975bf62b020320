/* sim.h: a simulation, as the rest of the core drives it. Call in this order: sim_add for the formats and
 * sim_read; sim_add for the other plugins; sim_prepare; sim_setup; then any of the rest. */
#ifndef CORE_ENGINE_SIM_H
#define CORE_ENGINE_SIM_H

#include "config/tree.h"
#include "store/checkpoint.h"

#include <orrery/plugin.h>

typedef struct orr_sim orr_sim;

/* What the engine needs from its surroundings. `user` is passed back to each function. */
typedef struct {
  void *user;
  /* A loaded plugin, or NULL. */
  const orr_entry *(*find_plugin)(void *user, const char *name);
  /* Writes "file:line" for orr_host.reject's `key`; `origin` is the one given to sim_add. */
  void (*locate)(void *user, const void *origin, const char *key, char *place, size_t size);
  void (*note)(void *user, const char *line);
  /* Writes the path of a file in the run's folder. */
  void (*output_path)(void *user, const char *name, char *path, size_t size);
  /* See orr_host.open_output. NULL leaves its cause in errno. */
  FILE *(*open_output)(void *user, const char *name);
  /* See orr_host.depend_on. */
  void (*depend_on)(void *user, const char *path);
  workspace *work; /* holds the run's document, whose nodes are the origins */
  /* The format of the coordinate file that `name` holds, or NULL after an error in `work`. */
  const orr_plugin *(*coordinate_format)(void *user, node *name);
} sim_services;

typedef struct {
  bool is_double;
  int threads;
  bool fused; /* adjacent operations share a launch */
  bool is_profiled;
  int64_t first_step;
  const checkpoint *state; /* its box, positions and velocities replace the system's; may be NULL */
  bool resumes;            /* so does its step */
  unsigned
      forgotten_kinds; /* a bit for each orr_kind that gets back nothing of what it kept. With any, dynamics restarts */
} sim_options;

/* The table that the loader gives to plugins. */
extern const orr_host sim_host;

orr_sim *sim_create(const sim_services *services);
void sim_destroy(orr_sim *sim); /* accepts NULL */
/* The first error, or "". After one, every call fails with the same status. */
const char *sim_error(const orr_sim *sim);

/* Before sim_prepare: divides the system among all the ranks. Each then makes the same calls, and gets the same
 * results. */
void sim_divide(orr_sim *sim, const orr_network *network);

/* A few words for the log, on a divided system that is set up. */
void sim_describe_domains(const orr_sim *sim, char *text, size_t size);

/* The core's own context, for calls such as sim_host.publish. */
orr_context *sim_context(orr_sim *sim);
/* A new instance, whose parameters the caller fills in at sim_self. */
orr_context *sim_add(orr_sim *sim, const orr_entry *entry, const void *origin);
void *sim_self(orr_context *instance);
/* Of an instance whose interface is an orr_output. */
unsigned sim_output_wants(const orr_context *instance);
/* Checkpoints then know the instance by this name, which must last, rather than by its place among its plugin's. */
void sim_name_instance(orr_context *instance, const char *name);
/* Whether an energy is reported under this name. */
bool sim_has_energy(const orr_sim *sim, const char *name);
/* The plugin of each instance in turn, from 0, and then NULL. */
const orr_plugin *sim_plugin(const orr_sim *sim, int index);
/* Reads a file with an instance of a format. */
orr_status sim_read(orr_context *format, const char *path);
/* Every plugin prepares, then verifies. */
orr_status sim_prepare(orr_sim *sim);
/* Opens the device, which must have been added, and sets every plugin up. */
orr_status sim_setup(orr_sim *sim, const sim_options *options);

typedef struct {
  double potential;
  int term_count;
  const orr_observable *terms; /* lent until the next call */
  double virial[6];            /* kJ/mol: xx, yy, zz, xy, xz, yz */
  double volume;               /* nm^3; 0 with no box */
} sim_evaluation;

/* Energy, virial and, unless `forces` is NULL, forces in input order, at the present positions. */
orr_status sim_evaluate(orr_sim *sim, sim_evaluation *evaluation, double (*forces)[3]);
typedef struct {
  int atoms[2];     /* -1 for none */
  double forces[2]; /* kJ/mol/nm; INFINITY if one is no number */
  char term[128];
} sim_culprit;

/* The term with the largest force at the present positions, and the two atoms on which it is largest. */
orr_status sim_blame(orr_sim *sim, sim_culprit *culprit);
/* Fills an empty checkpoint. It changes no bit of the run. Of a divided system's atoms, each rank gets a block. */
orr_status sim_save(orr_sim *sim, checkpoint *to);
/* NULL if the simulation can have this box, or else why not. */
const char *sim_box_fault(orr_sim *sim, const double box[3][3]);
/* Replaces the positions, and the system's box unless `box` is NULL. Plugins adapt to them, as at each epoch. */
orr_status sim_set_frame(orr_sim *sim, const double (*box)[3], const double (*position)[3]);
/* Makes the next step or evaluation build its lists anew. */
void sim_refresh(orr_sim *sim);
orr_status sim_minimize(orr_sim *sim);
/* Replaces the velocities, as outputs show them. */
orr_status sim_set_velocities(orr_sim *sim, const double (*velocity)[3]);
/* The box, the positions and any velocities, for sim_restore. It fills an empty checkpoint. */
orr_status sim_snapshot(orr_sim *sim, checkpoint *to);
/* Takes those of any simulation of the same atoms, and scales the velocities. The step stays. */
orr_status sim_restore(orr_sim *sim, const checkpoint *from, double velocity_scale);
/* Restores each from the other's snapshot. `velocity_scale` is for `b`, and its inverse for `a`. */
orr_status sim_swap(orr_sim *a, orr_sim *b, double velocity_scale);
/* The same between ranks, to the bit, for two that have the same form, other than 0. Both offer their atoms; if both
 * could, both send them; and once the network has ended, both accept. */
int sim_atom_form(const orr_sim *sim);
orr_status sim_offer_atoms(orr_sim *sim, const orr_network *network);
void sim_send_atoms(orr_sim *sim, const orr_network *network, int rank);
orr_status sim_accept_atoms(orr_sim *sim, double velocity_scale, bool is_a);

/* In a trade two simulations keep their atoms, and exchange their tunings: the keys that may follow a schedule, and
 * what their variables, biases and outputs keep. All their other settings, and their steps, must be the same. */
bool sim_can_trade(const orr_sim *sim);
/* Whether a trade changes this key of the instance that has this origin. */
bool sim_tunes(const orr_sim *sim, const void *origin, const char *key);
orr_status sim_save_tuning(orr_sim *sim, checkpoint *to);
orr_status sim_retune(orr_sim *sim, const checkpoint *from, double velocity_scale);
/* Replaces those two of its services. */
void sim_serve(orr_sim *sim, void *user, workspace *work);

orr_status sim_potential(orr_sim *sim, double *potential);

/* Simulations on one kind of device, at one step. After a failure, sim_error tells whose it is. */
typedef struct {
  orr_sim *const *sims;
  int count;
} sim_batch;

/* How many of the first fit on the device together, and are now there. The rest may wait in the host's memory. */
int batch_fit(sim_batch batch);
/* Tunes the simulations to running together. On a GPU this changes their rounding, so call it by a fixed rule. */
orr_status batch_form(sim_batch batch);
/* Runs dynamics and waits for it. How a run is cut into calls changes no bit of it. */
orr_status batch_advance(sim_batch batch, int64_t steps);
/* Does at once the device's part of a coming sim_observe or sim_potential of each. */
orr_status batch_measure(sim_batch batch);

/* The present step as outputs see it, lent until the next call. It changes no bit of the run. With an integrator it
 * starts dynamics if need be; without one the observables are "potential" and the terms. A divided system's atoms go
 * to rank 0, or with ORR_ON_EVERY_RANK to all in blocks. */
orr_status sim_observe(orr_sim *sim, unsigned wants, orr_frame *frame);
/* Must follow it if the system is divided, and frees the frame's atoms. */
void sim_end_frame(orr_sim *sim);
/* Once the run has started: frees the input's positions and velocities, and names that only rank 0 needs. */
void sim_forget_input(orr_sim *sim);
/* The observables of sim_observe, but a start of dynamics is undone, and so changes no bit of what follows. If dynamics
 * cannot start, as from a clash, they are "potential" and the terms. */
orr_status sim_preview(orr_sim *sim, orr_frame *frame);

#endif
