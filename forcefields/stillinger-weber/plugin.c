/* plugin.c: the Stillinger-Weber potential for one species. It is the worked example of a whole-array force. */
#include <orrery/atom_lists.h>
#include <orrery/plugin.h>

/* In the order of the kernel's sw_constants. */
enum { EPSILON, SIGMA, CUTOFF, LAMBDA, GAMMA, COS_THETA0, PAIR_A, PAIR_B, POWER_P, POWER_Q, CONSTANTS };

static const double models[][CONSTANTS] = {
    /* Stillinger and Weber (1985), with the usual 2.1683 eV for their 50 kcal/mol. */
    {2.1683 * 96.48533212331, 0.20951, 1.8, 21, 1.2, -1.0 / 3, 7.049556277, 0.6022245584, 4, 0},
    /* Molinero and Moore (2009): 6.189 kcal/mol. */
    {6.189 * 4.184, 0.23925, 1.8, 23.15, 1.2, -1.0 / 3, 7.049556277, 0.6022245584, 4, 0}};

typedef struct {
  const char *name, *selection;
  int model;
  double constants[CONSTANTS];
  int energy_index;
  orr_selection atoms;
  orr_atom_lists lists;
} potential;

#define CONSTANT(key, index, ...) \
  { key, ORR_NUMBER, offsetof(potential, constants[index]), .optional = true, __VA_ARGS__ }

static const orr_parameter parameters[] = {
    {"model", ORR_CHOICE, offsetof(potential, model), .choices = "silicon | mw",
     .help = "Gives every constant that is left out: silicon, or the monatomic water model mW"},
    {"atoms", ORR_SELECTION, offsetof(potential, selection), .fallback = "all", .help = "The atoms that interact"},
    {"name", ORR_TEXT, offsetof(potential, name), .fallback = "stillinger-weber", .help = "Name in the energy output"},
    CONSTANT("epsilon", EPSILON, .unit = "kJ/mol", .help = "Energy scale"),
    CONSTANT("sigma", SIGMA, .unit = "nm", .above = "0 nm", .help = "Length scale"),
    CONSTANT("a", CUTOFF, .above = "0", .help = "Range, in units of sigma"),
    CONSTANT("lambda", LAMBDA, .help = "Strength of the three-body term"),
    CONSTANT("gamma", GAMMA, .above = "0", .help = "Decay of the three-body term"),
    CONSTANT("cos_theta0", COS_THETA0, .at_least = "-1", .at_most = "1", .help = "Cosine of the favored angle"),
    CONSTANT("A", PAIR_A, .help = "The pair term is A epsilon (B s^-p - s^-q) exp(1 / (s - a)), with s = r / sigma"),
    CONSTANT("B", PAIR_B, .help = "Weight of the repulsion"),
    CONSTANT("p", POWER_P, .help = "Power of the repulsion"),
    CONSTANT("q", POWER_Q, .help = "Power of the attraction"),
    {0}};

static orr_status prepare(void *instance, orr_context *context) {
  potential *self = instance;
  for (int k = 0; k < CONSTANTS; k++)
    if (isnan(self->constants[k])) self->constants[k] = models[self->model][k];
  self->energy_index = orr->energy_index(context, self->name);
  orr_request_atom_lists(&self->lists, context, self->constants[CUTOFF] * self->constants[SIGMA]);
  return orr->select(context, self->selection, &self->atoms);
}

static orr_status verify(void *self, orr_context *context) {
  return orr_verify_atom_lists(&((potential *)self)->lists, context);
}

static orr_status setup(void *instance, orr_context *context) {
  potential *self = instance;
  orr_array_of(context, "constants", ORR_REAL, CONSTANTS, self->constants);
  orr_create_atom_lists(&self->lists, context, &self->atoms);
  return ORR_OK;
}

static void plan(void *instance, orr_context *context, orr_slot slot, const orr_step *step) {
  (void)step;
  const potential *self = instance;
  if (slot != ORR_SLOT_FORCES) return;
  orr_emit_atom_lists(&self->lists, context);
  const orr_binding *with = ORR_WITH(orr_bind_atom_lists(&self->lists), {"energy_index", .number = self->energy_index});
  orr->emit(context, &(orr_call){"stillinger_weber", with, .count = self->lists.slot_count, .harmless = true});
}

static orr_status review(void *self, orr_context *context) {
  orr_review_atom_lists(&((potential *)self)->lists, context);
  return ORR_OK;
}

static orr_status resize(void *self, orr_context *context) {
  orr_size_atom_lists(&((potential *)self)->lists, context);
  return ORR_OK;
}

static orr_status repair(void *self, orr_context *context, const orr_fault *fault) {
  orr_grow_atom_lists(&((potential *)self)->lists, context, fault);
  return ORR_OK;
}

ORR_PLUGIN(.kind = ORR_FORCE, .name = "stillinger-weber", .summary = "Pairs and angles, for silicon and mW water",
           .parameters = parameters, .size = sizeof(potential), .prepare = prepare, .verify = verify, .setup = setup,
           .plan = plan, .review = review, .repair = repair, .divides = true, .trades = true, .resize = resize,
           .citation = "Stillinger and Weber, Phys. Rev. B 31, 5262 (1985). doi:10.1103/PhysRevB.31.5262\n"
                       "mW: Molinero and Moore, J. Phys. Chem. B 113, 4008 (2009). doi:10.1021/jp805227c");
