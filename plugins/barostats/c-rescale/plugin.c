/* plugin.c: a barostat that relaxes the volume with noise, and samples the isothermal-isobaric ensemble. */
#include <orrery/dynamics.h>
#include <orrery/plugin.h>

enum { ISOTROPIC, SEMI_ISOTROPIC };

typedef struct {
  double pressure, tau, compressibility;
  int coupling;
  int64_t every;
} barostat;

static const orr_parameter parameters[] = {
    {"pressure", ORR_NUMBER, offsetof(barostat, pressure), .unit = "bar", .fallback = "1 bar",
     .help = "Pressure of the bath"},
    {"tau", ORR_NUMBER, offsetof(barostat, tau), .unit = "ps", .fallback = "10 ps", .above = "0 ps",
     .help = "Time in which the volume relaxes"},
    {"compressibility", ORR_NUMBER, offsetof(barostat, compressibility), .unit = "/bar", .fallback = "4.5e-5 /bar",
     .above = "0 /bar", .help = "An estimate, by default water's. It sets only the speed of relaxation"},
    {"coupling", ORR_CHOICE, offsetof(barostat, coupling), .fallback = "isotropic",
     .choices = "isotropic | semi-isotropic",
     .help = "semi-isotropic scales x and y together and z on its own, for a membrane in the xy plane"},
    {"every", ORR_INTERVAL, offsetof(barostat, every), .optional = true,
     .help = "Time between rescalings; by default the most steps that divide 100 and span at most 0.1 ps and tau / 10"},
    {0}};

static orr_status verify(void *self, orr_context *context) {
  barostat *bath = self;
  if (!orr->system(context)->periodic)
    return orr->reject(context, "", "a barostat needs a periodic box, and this system has none");
  if (isnan(orr->number(context, "bath_temperature", NAN)))
    return orr->reject(context, "", "a barostat needs a heat bath; add a thermostat, or use the langevin integrator");

  const double timestep = orr->number(context, "timestep", 0);
  if (!bath->every) bath->every = orr_coupling_period(timestep, bath->tau);
  if ((double)bath->every * timestep > 1.000001 * bath->tau / 5)
    return orr->reject(context, "tau", "tau (%g ps) must be at least 5 times the %g ps between rescalings", bath->tau,
                       (double)bath->every * timestep);
  return ORR_OK;
}

static orr_status setup(void *self, orr_context *context) {
  orr->array(context, "scaling", ORR_REAL, 6);
  orr->set_period(context, ((const barostat *)self)->every, ORR_VIRIAL | ORR_KINETIC | ORR_CHANGES_BOX);
  return ORR_OK;
}

static void plan(void *self, orr_context *context, orr_slot slot, const orr_step *step) {
  const barostat *bath = self;
  if (!orr_acts(step)) return;
  const double response = bath->compressibility * (double)bath->every * orr->number(context, "timestep", 0) / bath->tau;
  if (slot == ORR_SLOT_DECIDE)
    orr->emit(context,
              &(orr_call){.op = "resize_box",
                          .with = ORR_WITH({"pressure", .number = bath->pressure}, {"response", .number = response},
                                           {"semi_isotropic", .number = bath->coupling == SEMI_ISOTROPIC})});
  if (slot == ORR_SLOT_ADJUST) orr->emit(context, &(orr_call){.op = "follow_box"});
}

ORR_PLUGIN(.kind = ORR_BAROSTAT, .name = "c-rescale",
           .summary = "Stochastic cell rescaling, which samples the isothermal-isobaric ensemble",
           .parameters = parameters, .size = sizeof(barostat), .verify = verify, .setup = setup, .plan = plan,
           .citation = "Bernetti and Bussi, J. Chem. Phys. 153, 114107 (2020). doi:10.1063/5.0020514");
