/* plugin.c: Coulomb forces within the cutoff, with a dielectric continuum beyond it. The pair loop does all the work.
 */
#include <math.h>
#include <orrery/plugin.h>

typedef struct {
  double epsilon_r, epsilon_rf;
} dielectrics;

static const orr_parameter parameters[] = {
    {"epsilon_r", ORR_NUMBER, offsetof(dielectrics, epsilon_r), .fallback = "1", .above = "0",
     .help = "Relative permittivity within the cutoff, which divides every Coulomb energy"},
    {"epsilon_rf", ORR_NUMBER, offsetof(dielectrics, epsilon_rf), .fallback = "0", .at_least = "0",
     .help = "Relative permittivity beyond the cutoff; 0 means infinity"},
    {0}};

static void screen_listed_pairs(const orr_system *system, double epsilon_r) {
  enum { CHARGES_COLUMN = 2 };
  for (const orr_table *table = system->tables; table; table = table->next)
    for (int64_t row = 0; !strcmp(table->form, "scaled-pair") && row < table->count; row++)
      table->parameters[row * table->columns + CHARGES_COLUMN] /= epsilon_r;
}

/* A pair's energy is K q q' (1 / r + k r^2 - c) / epsilon_r, which is zero at the cutoff. */
static orr_status prepare(void *self, orr_context *context) {
  const dielectrics *medium = self;
  const double cutoff = orr->number(context, "cutoff", INFINITY);
  if (isinf(cutoff)) return orr->reject(context, "type", "a reaction field needs a cutoff; set forcefield.cutoff");
  const double ratio = medium->epsilon_rf == 0 ? 0 : medium->epsilon_r / medium->epsilon_rf;
  const double k = (1 - ratio) / ((2 + ratio) * cutoff * cutoff * cutoff), c = 1 / cutoff + k * cutoff * cutoff;
  orr_publish(context, "coulomb_scale", ORR_COULOMB / medium->epsilon_r);
  orr_publish(context, "coulomb_terms", 1);
  orr_publish(context, "coulomb_force", 2 * k);
  orr->publish(context, "coulomb_energy", (double[]){c, -k}, 2);
  screen_listed_pairs(orr->system(context), medium->epsilon_r);
  return ORR_OK;
}

ORR_PLUGIN(.kind = ORR_ELECTROSTATICS, .name = "reaction-field",
           .summary = "Coulomb's law within the cutoff and a dielectric continuum beyond it, as for Martini and GROMOS",
           .parameters = parameters, .size = sizeof(dielectrics), .prepare = prepare,
           .citation = "Tironi et al., J. Chem. Phys. 102, 5451 (1995). doi:10.1063/1.469273");
