/* plugin.c: particle-mesh Ewald. Hands the pair loop its polynomial, and plans the mesh part. */
#include "pme.h"

#include <orrery/pairs.h>

/* The setting is chosen again once a box edge has grown or shrunk by this factor. */
static const double tolerated_strain = 1.05;
/* A net charge below this (e) comes from rounding in the topology. */
static const double noticeable_charge = 0.05;
/* Impulses further apart than this (ps) heat the fastest motions of a molecule by resonance. */
static const double longest_interval = 0.005;

enum { FEW_SLOTS_PER_MULTIPROCESSOR = 256, CPU_SLOTS_PER_TASK = 1024 };
/* With fewer, the messages of a distributed mesh cost more than its transforms save. */
enum { LEAST_POINTS_PER_RANK = 1024 };
/* A GPU's transforms are cheap, so it gains only by sending less, and that must outweigh four more waits. */
enum { FEWEST_GPUS = 4, LEAST_POINTS_ON_GPUS = 1 << 19 };

enum { AUTOMATIC, GATHERED, DISTRIBUTED };

typedef struct {
  double force_error;
  int64_t every;
  int division;
  double cutoff, net_charge, largest_charge;
  pme_choice choice;
  pme_setting setting;
  double chosen_edges[3]; /* nm, when the setting was chosen */
  pme_convolution convolution;
  orr_rows far_exclusions;
} pme;

static const orr_parameter parameters[] = {
    {"force_error", ORR_NUMBER, offsetof(pme, force_error), .unit = "kJ/mol/nm", .fallback = "0.35 kJ/mol/nm",
     .at_least = "0.0001 kJ/mol/nm", .help = "The RMS error allowed in the force on a charged atom"},
    {"every", ORR_INTERVAL, offsetof(pme, every), .fallback = "1 step",
     .help = "Time between impulses of the mesh force. Above one step it is faster, and less exact"},
    {"division", ORR_CHOICE, offsetof(pme, division), .fallback = "auto", .choices = "auto | gathered | distributed",
     .help = "In a system divided among ranks: whether each transforms the whole mesh, or only a slab of it"},
    {0}};

static orr_status verify_interval(const pme *self, orr_context *context) {
  if (self->every == 1) return ORR_OK;
  const double interval = (double)self->every * orr->number(context, "timestep", 0);
  if (interval > 1.000001 * longest_interval)
    return orr->reject(context, "every",
                       "the mesh would act every %g fs, and more than %g fs is unstable; use a smaller value",
                       1000 * interval, 1000 * longest_interval);
  if (orr->number(context, "needs_virial", 0))
    return orr->reject(
        context, "every",
        "a barostat that follows the pressure needs the mesh on every step; use barostat: {type: monte-carlo}");
  return ORR_OK;
}

static orr_status verify(void *instance, orr_context *context) {
  pme *self = instance;
  if (!orr_has_coulomb_pairs(context))
    return orr->reject(context, "type", "this force field has no pair loop for the near part of PME; use qeq or none");
  const orr_system *system = orr->system(context);
  if (!system->periodic)
    return orr->reject(context, "type",
                       "pme needs a periodic box, and this system has none; use electrostatics: {type: direct}");
  self->cutoff = orr->number(context, "cutoff", INFINITY);
  if (!isfinite(self->cutoff)) return orr->reject(context, "forcefield.cutoff", "pme needs a cutoff, such as 0.9 nm");
  for (int atom = 0; atom < system->atom_count; atom++) {
    self->net_charge += system->charge[atom];
    self->largest_charge = fmax(self->largest_charge, fabs(system->charge[atom]));
  }
  if (fabs(self->net_charge) > noticeable_charge)
    orr->note(context, "pme: the net charge is %+.2f e, and a uniform background cancels it; are counterions missing?",
              self->net_charge);
  return verify_interval(self, context);
}

/* The threads play no part, since the two ways differ in their bits. */
static bool is_distributed(const pme *self, orr_context *context) {
  const orr_network *network = orr->domain(context)->network;
  if (!network) return false;
  if (self->division != AUTOMATIC) return self->division == DISTRIBUTED;
  const size_t points = pme_point_count(self->setting.size);
  return orr->target(context)->is_gpu ? network->size >= FEWEST_GPUS && points >= LEAST_POINTS_ON_GPUS
                                      : points / (size_t)network->size >= LEAST_POINTS_PER_RANK;
}

static void publish_setting(const pme *self, orr_context *context) {
  const pme_split *split = &self->setting.split;
  const pme_window *window = &self->setting.window;
  const pme_polynomials polynomials = pme_pair_polynomials(split, self->cutoff);
  orr_publish(context, "coulomb_scale", ORR_COULOMB);
  orr_publish(context, "coulomb_terms", split->terms - 1);
  orr->publish(context, "coulomb_force", polynomials.force, PME_MAX_TERMS);
  orr->publish(context, "coulomb_energy", polynomials.energy, PME_MAX_TERMS);
  orr_publish(context, "mesh_x", self->setting.size[0]);
  orr_publish(context, "mesh_y", self->setting.size[1]);
  orr_publish(context, "mesh_z", self->setting.size[2]);
  orr_publish(context, "mesh_support", window->support);
  orr_publish(context, "mesh_degree", window->degree);
  orr->publish(context, "mesh_pieces", window->pieces.coefficient, MESH_MAX_SUPPORT / 2 * MESH_PIECE_TERMS);
  orr_publish(context, "mesh_charge_scale",
              pme_charge_scale(window, self->largest_charge, orr->target(context)->is_double));
  orr_publish(context, "mesh_background", pme_background(split, self->cutoff, self->net_charge));
}

static void create_arrays(pme *self, orr_context *context) {
  const int *size = self->setting.size;
  pme_create_convolution(context, size, is_distributed(self, context), &self->convolution);

  mesh_cubic transform[MESH_TRANSFORM_STEPS];
  pme_tabulate_transform(&self->setting.split, transform);
  orr_array_of(context, "mesh_transform", ORR_REAL, (size_t)4 * MESH_TRANSFORM_STEPS, transform);
  double *deconvolution = orr->allocate(context, pme_axis_points(size), sizeof *deconvolution);
  pme_tabulate_deconvolution(&self->setting, deconvolution);
  orr_array_of(context, "mesh_deconvolution", ORR_REAL, pme_axis_points(size), deconvolution);
  orr->release(context, deconvolution);
}

static orr_status use_setting(pme *self, orr_context *context) {
  self->setting = pme_make_setting(self->choice.method, self->choice.mesh);
  publish_setting(self, context);
  create_arrays(self, context);
  const int *size = self->setting.size;
  orr->note(context, "pme: mesh %d x %d x %d, support %d, measured force error %.2g kJ/mol/nm", size[0], size[1],
            size[2], self->setting.window.support, self->choice.error);
  if (orr->domain(context)->network)
    orr->note(context, "pme: the mesh is %s",
              self->convolution.slabs ? "distributed in slabs" : "gathered on every rank");
  return ORR_OK;
}

static orr_status choose_setting(pme *self, orr_context *context) {
  ORR_TRY(pme_choose(context, self->cutoff, self->force_error, &self->choice));
  pme_edge_lengths(context, self->chosen_edges);
  return use_setting(self, context);
}

static bool keep_choice(pme *self, orr_context *context) {
  orr->keep(context, "chosen_edges", ORR_FLOAT64, self->chosen_edges, 3);
  orr->keep(context, "error", ORR_FLOAT64, &self->choice.error, 1);
  orr->keep(context, "mesh", ORR_INT32, self->choice.mesh.size, 3);
  orr->keep(context, "resolution", ORR_FLOAT64, &self->choice.mesh.resolution, 1);
  return orr->keep(context, "method", ORR_INT32, &self->choice.method, 1);
}

static orr_status setup(void *instance, orr_context *context) {
  pme *self = instance;
  if (self->largest_charge == 0) {
    orr->note(context, "pme: no atom has a charge, so there is no mesh");
    return ORR_OK;
  }
  if (self->every > 1) orr->set_period(context, self->every, 0);
  pme_list_far_exclusions(context, self->cutoff, &self->far_exclusions);
  return keep_choice(self, context) ? use_setting(self, context) : choose_setting(self, context);
}

static orr_status review(void *instance, orr_context *context) {
  pme *self = instance;
  if (self->largest_charge == 0) return ORR_OK;
  double edges[3];
  pme_edge_lengths(context, edges);
  for (int k = 0; k < 3; k++)
    if (fabs(log(edges[k] / self->chosen_edges[k])) > log(tolerated_strain)) return choose_setting(self, context);
  return ORR_OK;
}

static void emit_over_slots(orr_context *context, const char *op, double weight) {
  const orr_slots slots = orr_own_slots(context);
  const orr_target *target = orr->target(context);
  const int lanes = slots.count < FEW_SLOTS_PER_MULTIPROCESSOR * target->multiprocessors / target->replicas ? 4 : 1;
  orr->emit(context, &(orr_call){op, ORR_WITH({"mesh_lanes", .number = lanes}, {"mesh_weight", .number = weight}),
                                 slots.count, .harmless = true, .cpu_grain = CPU_SLOTS_PER_TASK,
                                 .gpu = {MESH_THREADS, .units_per_block = MESH_THREADS / lanes}, .urgent = true,
                                 .live = slots.live, .reach = ORR_OWN_ATOMS});
}

static void emit_far_exclusions(orr_context *context, const orr_rows *rows) {
  const orr_binding *with = ORR_WITH({"coulomb_index", .number = orr->energy_index(context, "coulomb")});
  orr->emit(context, &(orr_call){"cancel_far_exclusion", with, rows->count, .harmless = true, .urgent = true,
                                 .live = rows->live});
}

static void plan(void *instance, orr_context *context, orr_slot slot, const orr_step *step) {
  const pme *self = instance;
  if (self->largest_charge == 0) return;
  if (slot == ORR_SLOT_BOX_CHANGED) pme_emit_influence(context, &self->convolution);
  if (slot != ORR_SLOT_FORCES) return;
  /* Only dynamics takes the mesh in impulses: whatever else looks at the forces gets the true ones. */
  const bool is_impulse = self->every > 1 && step->flags & ORR_ADVANCES, sums = step->flags & (ORR_ENERGY | ORR_VIRIAL);
  if (!is_impulse || step->due || sums) {
    if (self->convolution.slabs) pme_emit_parts(context, self->convolution.slabs);
    emit_over_slots(context, "spread", 1);
    pme_emit_convolution(context, &self->convolution, sums);
  }
  if (!is_impulse || step->due) emit_over_slots(context, "gather", is_impulse ? (double)self->every : 1);
  if (self->far_exclusions.atoms) emit_far_exclusions(context, &self->far_exclusions);
}

static void destroy(void *instance) {
  pme_destroy_slabs(((pme *)instance)->convolution.slabs);
}

ORR_PLUGIN(.kind = ORR_ELECTROSTATICS, .name = "pme",
           .summary = "Particle-mesh Ewald, tuned to a force error measured on the system", .parameters = parameters,
           .size = sizeof(pme), .verify = verify, .setup = setup, .plan = plan, .review = review, .destroy = destroy,
           .divides = true, .trades = true,
           .citation = "Essmann et al., J. Chem. Phys. 103, 8577 (1995). doi:10.1063/1.470117\n"
                       "The prolate split: Liang, Lu, Barnett, Greengard and Jiang, arXiv:2505.09727");
