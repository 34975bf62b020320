/* plugin.c: generalized Born implicit solvent, for systems with no box. */
#include "layout.h"
#include "models.h"
#include "neck.h"

#include <math.h>
#include <orrery/plugin.h>

#define KEY "implicit_solvent"

typedef struct {
  int model;
  double salt, solute_dielectric, solvent_dielectric;
  bool surface_area;

  int energy_index, tile_count;
  double far_distance, integral_scale, response_scale;
} solvent;

static const orr_parameter parameters[] = {
    {KEY, ORR_CHOICE, offsetof(solvent, model), .choices = MODEL_CHOICES, .enlists = true,
     .help = "The generalized Born model; AMBER's igb = 1, 2, 5, 7 and 8"},
    {"salt", ORR_NUMBER, offsetof(solvent, salt), .unit = "M", .fallback = "0 M", .at_least = "0 M",
     .help = "The concentration of a 1:1 salt, which screens the charges"},
    {"surface_area", ORR_BOOLEAN, offsetof(solvent, surface_area), .fallback = "false",
     .help = "Adds the ACE estimate of the nonpolar energy"},
    {"solute_dielectric", ORR_NUMBER, offsetof(solvent, solute_dielectric), .fallback = "1", .at_least = "1",
     .help = "The dielectric constant inside the solute; it also divides the Coulomb energy"},
    {"solvent_dielectric", ORR_NUMBER, offsetof(solvent, solvent_dielectric), .fallback = "78.5", .at_least = "1",
     .help = "The dielectric constant of the solvent"},
    {0},
};

static bool has_necks(const solvent *self) {
  return born_models[self->model].neck_scale > 0;
}

static void divide_coulomb(orr_context *context, double dielectric) {
  enum { CHARGE_PRODUCT = 2 };
  orr_publish(context, "coulomb_scale", ORR_COULOMB / dielectric);
  for (orr_table *table = orr->system(context)->tables; table; table = table->next)
    for (int64_t row = 0; !strcmp(table->form, "scaled-pair") && row < table->count; row++)
      table->parameters[row * table->columns + CHARGE_PRODUCT] /= dielectric;
}

static orr_status prepare(void *instance, orr_context *context) {
  solvent *self = instance;
  if (self->model == MODEL_NONE) return orr->reject(context, KEY, "name a model, or leave generalized-born out");
  if (orr->system(context)->periodic)
    return orr->reject(context, KEY, "generalized Born is for systems with no box; remove it with system: {box: none}");
  if (orr->number(context, "coulomb_scale", 0) != ORR_COULOMB || orr->number(context, "coulomb_energy", 0) != 0)
    return orr->reject(context, KEY, "generalized Born needs electrostatics: {type: direct}");
  divide_coulomb(context, self->solute_dielectric);
  self->energy_index = orr->energy_index(context, "solvation");
  return ORR_OK;
}

static orr_status check_atom(const solvent *self, orr_context *context, int atom, double radius) {
  const born_model *model = &born_models[self->model];
  if (has_necks(self) && !neck_kind_of(radius))
    return orr->reject(
        context, KEY,
        "%s has the Born radius %g nm, and %s is defined from %g to %g nm. In tleap, set default PBRadii %s",
        orr->describe_atom(context, atom), radius, model->name, LEAST_NECK_RADIUS, GREATEST_NECK_RADIUS,
        self->model == MODEL_GBN ? "bondi" : "mbondi3");
  if (has_necks(self) && orr->system(context)->element[atom] <= 0)
    return orr->reject(context, KEY, "the element of %s is unknown, and %s needs it; add ATOMIC_NUMBER to the topology",
                       orr->describe_atom(context, atom), model->name);
  if (!(radius > model->offset))
    return orr->reject(context, KEY, "%s has the Born radius %g nm, and %s needs more than %g nm",
                       orr->describe_atom(context, atom), radius, model->name, model->offset);
  return ORR_OK;
}

static orr_status verify(void *instance, orr_context *context) {
  const solvent *self = instance;
  const born_model *model = &born_models[self->model];
  const orr_column *radii = orr->find_column(context, "born_radius");
  if (!radii || (!has_necks(self) && !orr->find_column(context, "born_screen")))
    return orr->reject(context, KEY, "the topology has no Born %s; %s needs a prmtop file with the section %s",
                       radii ? "screening factors" : "radii", model->name, radii ? "SCREEN" : "RADII");
  for (int atom = 0; atom < orr->system(context)->atom_count; atom++)
    ORR_TRY(check_atom(self, context, atom, radii->values[atom]));
  return ORR_OK;
}

/* Only the kinds that occur are computed. */
static void upload_necks(const solvent *self, orr_context *context, const double *kinds) {
  bool occurs[NECK_KINDS] = {false};
  for (int atom = 0; atom < orr->system(context)->atom_count; atom++) occurs[(int)kinds[atom]] = has_necks(self);
  double rows[NECK_KINDS][NECK_KINDS][NECK_WORDS] = {0};
  for (int own = 1; own < NECK_KINDS; own++)
    for (int other = 1; other < NECK_KINDS; other++) {
      if (!occurs[own] || !occurs[other]) continue;
      const neck_peak peak = find_neck_peak(own, other);
      double *seen = rows[own][other], *shown = rows[other][own] + NECK_SIDE_WORDS;
      seen[NECK_DISTANCE] = shown[NECK_DISTANCE] = peak.distance;
      seen[NECK_HEIGHT] = shown[NECK_HEIGHT] = born_models[self->model].neck_scale * peak.height;
    }
  orr_array_of(context, "born_necks", ORR_REAL, sizeof rows / sizeof(double), rows);
}

static void fill_columns(const solvent *self, orr_context *context, size_t length, double columns[][length]) {
  const orr_system *system = orr->system(context);
  const orr_column *radii = orr->find_column(context, "born_radius"),
                   *screens = orr->find_column(context, "born_screen");
  for (int atom = 0; atom < system->atom_count; atom++) {
    const atom_parameters own = parameters_of_atom(self->model, system, screens, atom);
    columns[COLUMN_RADIUS][atom] = radii->values[atom] - born_models[self->model].offset;
    columns[COLUMN_SCALED_RADIUS][atom] = own.screen * columns[COLUMN_RADIUS][atom];
    columns[COLUMN_NECK_KIND][atom] = neck_kind_of(radii->values[atom]);
    columns[COLUMN_ALPHA][atom] = own.alpha, columns[COLUMN_BETA][atom] = own.beta,
    columns[COLUMN_GAMMA][atom] = own.gamma;
  }
  for (size_t pad = (size_t)system->atom_count; pad < length; pad++)
    columns[COLUMN_RADIUS][pad] = columns[COLUMN_RADIUS][0];
}

/* An integral is about 1 / radius at most, and a response about the self energy; their sums get a wide margin. */
static void choose_ranges(solvent *self, orr_context *context, const double *radii, const double *scaled_radii) {
  enum { MARGIN = 32, LEAST_RESPONSE = 1000 /* kJ/mol */ };
  const orr_system *system = orr->system(context);
  const bool is_double = orr->target(context)->is_double;
  double least = INFINITY, greatest = 0, greatest_scaled = 0, response = LEAST_RESPONSE;
  for (int atom = 0; atom < system->atom_count; atom++) {
    least = fmin(least, radii[atom]), greatest = fmax(greatest, radii[atom]);
    greatest_scaled = fmax(greatest_scaled, fabs(scaled_radii[atom]));
    response = fmax(response, ORR_COULOMB * system->charge[atom] * system->charge[atom] / radii[atom]);
  }
  const double counts = ldexp(1, is_double ? 63 : 31) / MARGIN;
  const double neck_reach = has_necks(self) ? 2 * (greatest + born_models[self->model].offset) + NECK_GAP : 0;
  self->integral_scale = counts * least;
  self->response_scale = counts / response;
  self->far_distance = fmax(neck_reach, fmax(SERIES_START(is_double) * greatest_scaled, greatest + greatest_scaled));
}

/* Debye's inverse length at 298.15 K, times the 0.73 of Srinivasan et al., Theor. Chem. Acc. 101, 426 (1999). */
static double kappa(const solvent *self) {
  return 0.73 * 503.3355 * sqrt(self->salt / (self->solvent_dielectric * 298.15));
}

static orr_status setup(void *instance, orr_context *context) {
  solvent *self = instance;
  self->tile_count = (orr->system(context)->atom_count + TILE_ATOMS - 1) / TILE_ATOMS;
  const size_t length = (size_t)self->tile_count * TILE_ATOMS;
  double(*columns)[length] = orr->allocate(context, COLUMN_COUNT, sizeof *columns);
  fill_columns(self, context, length, columns);
  choose_ranges(self, context, columns[COLUMN_RADIUS], columns[COLUMN_SCALED_RADIUS]);
  orr_array_of(context, "born_columns", ORR_REAL, COLUMN_COUNT * length, columns);
  upload_necks(self, context, columns[COLUMN_NECK_KIND]);
  orr->release(context, columns);
  orr->array(context, "born_integrals", ORR_FIXED, length);
  orr->array(context, "born_responses", ORR_FIXED, length);
  orr->array(context, "born_growth", ORR_REAL, length);
  const double medium[] = {ORR_COULOMB / self->solute_dielectric, ORR_COULOMB / self->solvent_dielectric, kappa(self)};
  orr->publish(context, "born_medium", medium, sizeof medium / sizeof *medium);
  return ORR_OK;
}

static void plan(void *instance, orr_context *context, orr_slot slot, const orr_step *step) {
  (void)step;
  const solvent *self = instance;
  if (slot != ORR_SLOT_FORCES) return;
  const int tiles = self->tile_count;
  const orr_binding *with =
      ORR_WITH({"tile_count", .number = tiles}, {"radius_offset", .number = born_models[self->model].offset},
               {"integral_scale", .number = self->integral_scale}, {"response_scale", .number = self->response_scale},
               {"has_cutoff", .number = isfinite(orr->number(context, "cutoff", INFINITY)) != 0},
               {"far_distance", .number = self->far_distance}, {"has_necks", .number = has_necks(self)},
               {"rescales_radii", .number = self->model != MODEL_HCT}, {"has_surface", .number = self->surface_area},
               {"has_salt", .number = self->salt > 0}, {"energy_index", .number = self->energy_index});
  static const char *const passes[] = {"sum_integrals", "polarize_solvent", "apply_chain_rule"};
  for (size_t k = 0; k < sizeof passes / sizeof *passes; k++)
    orr->emit(context, &(orr_call){.op = passes[k],
                                   .with = with,
                                   .count = orr->target(context)->is_gpu ? tiles * (tiles + 1) / 2 : tiles,
                                   .harmless = true,
                                   .urgent = true,
                                   .cpu_grain = 1,
                                   .gpu = {.threads = TILE_ATOMS, .units_per_block = 1}});
}

ORR_PLUGIN(.kind = ORR_FORCE, .name = "generalized-born", .summary = "Implicit solvent, for systems with no box",
           .parameters = parameters, .size = sizeof(solvent), .prepare = prepare, .verify = verify, .setup = setup,
           .plan = plan,
           .citation = "HCT: Hawkins et al., J. Phys. Chem. 100, 19824 (1996). doi:10.1021/jp961710n\n"
                       "OBC: Onufriev, Bashford and Case, Proteins 55, 383 (2004). doi:10.1002/prot.20033\n"
                       "GBn: Mongan et al., J. Chem. Theory Comput. 3, 156 (2007). doi:10.1021/ct600085e\n"
                       "GBn2: Nguyen et al., J. Chem. Theory Comput. 9, 2020 (2013). doi:10.1021/ct3010485");
