/* plugin.h: the descriptor that a plugin exports. Including this gives all of the host-side interface.
 * Units everywhere: nm, ps, kJ/mol, u, e, K, bar, rad. Atoms count from 0 here and from 1 in messages. */
#ifndef ORRERY_PLUGIN_H
#define ORRERY_PLUGIN_H

#include <orrery/constants.h>
#include <orrery/host.h>
#include <orrery/interfaces.h>
#include <orrery/parameters.h>
#include <orrery/term.h>

/* Raised when a public struct changes, except that orr_host may grow at its end. */
#define ORR_ABI 3

/* A simulation calls its plugins in this order. */
typedef enum {
  ORR_DEVICE,         /* interface: orr_device (device.h) */
  ORR_FORMAT,         /* interface: orr_format */
  ORR_FORCEFIELD,     /* matches the system's tables with terms */
  ORR_TRANSFORM,      /* edits the system; it is used when `system:` holds one of its keys */
  ORR_TERM,           /* interface: orr_term (term.h) */
  ORR_NEIGHBORS,      /* fills the arrays of pairs.h */
  ORR_ELECTROSTATICS, /* sets the Coulomb part of the pair loop, and adds the rest */
  ORR_FORCE,          /* has its own operations on whole arrays: CMAP, generalized Born, virtual sites */
  ORR_CONSTRAINTS,
  ORR_INTEGRATOR,
  ORR_MINIMIZER, /* interface: orr_minimizer */
  ORR_THERMOSTAT,
  ORR_BAROSTAT,
  ORR_VARIABLE, /* interface: orr_variable_form (variables.h) */
  ORR_BIAS,     /* see variables.h; interface: an orr_output, if it writes a file */
  ORR_MOMENTUM, /* removes net motion */
  ORR_KINETICS, /* draws velocities; measures temperature and pressure */
  ORR_OUTPUT,   /* interface: orr_output */
} orr_kind;

/* `self` is `size` zeroed bytes with the parameters filled in. Every function is optional, and all are called from one
 * thread. A host call that fails makes the callback fail, whatever it returns, so few calls need a check. */
struct orr_plugin {
  orr_kind kind;
  const char *name;    /* also the file's name, less ".so" */
  const char *summary; /* one line */
  const orr_parameter *parameters;
  size_t size;
  const void *interface; /* see orr_kind */

  /* May edit the system, claim tables and publish numbers. No device exists yet. */
  orr_status (*prepare)(void *self, orr_context *context);
  /* Every plugin has prepared and the system is final: refuse what cannot work. `orrery check` ends here. */
  orr_status (*verify)(void *self, orr_context *context);
  /* The device is open and holds the state: create arrays and set a period. */
  orr_status (*setup)(void *self, orr_context *context);
  /* Dynamics or a minimization is about to begin from new positions, so not on resuming. May call perform. */
  orr_status (*start)(void *self, orr_context *context, bool dynamics);
  /* Emits this plugin's operations for one slot of one kind of step. The plan is recorded and replayed, so it may
   * depend only on `step` and on what is constant until the next call of `replan` or `array`. */
  void (*plan)(void *self, orr_context *context, orr_slot slot, const orr_step *step);
  /* Called on reaching each multiple of ORR_EPOCH steps. The place to adapt, by a rule of the state alone. */
  orr_status (*review)(void *self, orr_context *context);
  /* One of this plugin's operations raised a fault. ORR_OK runs that step again, with new lists. */
  orr_status (*repair)(void *self, orr_context *context, const orr_fault *fault);
  /* A step has been observed: read sums and call `observe`. */
  orr_status (*report)(void *self, orr_context *context);
  void (*destroy)(void *self);

  /* What a run's report asks its user to cite, a paper on each line: "Authors, Journal (year). doi:10.1000/1". */
  const char *citation;
  /* Called once before each step of dynamics at which the plugin is due, after that step's outputs and checkpoint. May
   * call perform, and so change the state. It costs a GPU some round trips to the host. */
  orr_status (*before_step)(void *self, orr_context *context);

  /* Its operations follow domains.h. A divided system refuses any other plugin that has a `plan`. */
  bool divides;
  /* The rooms of orr_domain have grown, and a partition is under way: remake the arrays that are sized by them. Those
   * of atom_array and divide_rows have followed by themselves. */
  orr_status (*resize)(void *self, orr_context *context);

  /* Its simulation may trade settings with another between steps; docs/plugins.md says what then changes. Without this,
   * an output, or a plugin that keeps state or reads a published schedule, makes a swap move the atoms instead. */
  bool trades;
  /* After a trade: its keys of type ORR_SCHEDULE, and the published schedules, have new values. */
  orr_status (*retune)(void *self, orr_context *context);
};

/* The one symbol that a plugin exports, named orr_plugin_entry. */
typedef struct {
  uint32_t abi;
  uint32_t plugin_size; /* sizeof(orr_plugin) and sizeof(orr_host) when it was built, which the loader checks */
  uint32_t host_size;
  const orr_plugin *plugin;
  const orr_module *module;
  const orr_host **host; /* the loader stores the host's table here */
} orr_entry;

/* This plugin's kernel files, as orrery_add_plugin() embeds and compiles them. */
extern const orr_module orr_this_module;

/* Defines the plugin: ORR_PLUGIN(.kind = ORR_THERMOSTAT, .name = "...", ...); */
#define ORR_PLUGIN(...)                                                       \
  const orr_host *orr;                                                        \
  static const orr_plugin orr_this_plugin = {__VA_ARGS__};                    \
  __attribute__((visibility("default"))) const orr_entry orr_plugin_entry = { \
      ORR_ABI, sizeof(orr_plugin), sizeof(orr_host), &orr_this_plugin, &orr_this_module, &orr}

#endif
