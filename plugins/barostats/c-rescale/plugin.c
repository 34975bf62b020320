/* plugin.c: a barostat that relaxes the volume with noise, and samples the isothermal-isobaric ensemble. */
#include "../bath.h"

typedef struct {
  pressure_bath bath;
  double tau, compressibility;
  int64_t every;
} barostat;

static const orr_parameter parameters[] = {
    BATH_PARAMETERS,
    {"tau", ORR_NUMBER, offsetof(barostat, tau), .unit = "ps", .fallback = "10 ps", .above = "0 ps",
     .help = "Time in which the volume relaxes"},
    {"compressibility", ORR_NUMBER, offsetof(barostat, compressibility), .unit = "/bar", .fallback = "4.5e-5 /bar",
     .above = "0 /bar", .help = "An estimate, which sets the speed of relaxation. A hard solid needs about 1e-6 /bar"},
    {"every", ORR_INTERVAL, offsetof(barostat, every), .optional = true,
     .help = "Time between rescalings; by default the most steps that divide 100 and span at most 0.1 ps and tau / 50"},
    {0}};

static orr_status prepare(void *self, orr_context *context) {
  (void)self;
  orr_publish(context, "needs_virial", 1);
  return ORR_OK;
}

static orr_status verify(void *instance, orr_context *context) {
  barostat *self = instance;
  ORR_TRY(verify_bath(&self->bath, context));
  const double timestep = orr->number(context, "timestep", 0);
  /* More often than a thermostat, since each rescaling is only right to first order. */
  if (!self->every) self->every = orr_coupling_period(timestep, self->tau / 5);
  if ((double)self->every * timestep > 1.000001 * self->tau / 5)
    return orr->reject(context, "tau", "tau (%g ps) must be at least 5 times the %g ps between rescalings", self->tau,
                       (double)self->every * timestep);
  return ORR_OK;
}

static orr_status setup(void *instance, orr_context *context) {
  set_up_bath(instance, context);
  orr->set_period(context, ((const barostat *)instance)->every, ORR_VIRIAL | ORR_KINETIC | ORR_CHANGES_BOX);
  return ORR_OK;
}

static void plan(void *instance, orr_context *context, orr_slot slot, const orr_step *step) {
  const barostat *self = instance;
  if (!orr_acts(step)) return;
  const double response = self->compressibility * (double)self->every * orr->number(context, "timestep", 0) / self->tau;
  if (slot == ORR_SLOT_DECIDE)
    orr->emit(context, &(orr_call){.op = "resize_box",
                                   .with = ORR_WITH({"coupling", .number = self->bath.coupling},
                                                    {"response", .number = response})});
  if (slot == ORR_SLOT_ADJUST) orr->emit(context, &(orr_call){.op = "follow_box"});
}

ORR_PLUGIN(.kind = ORR_BAROSTAT, .name = "c-rescale",
           .summary = "Stochastic cell rescaling, which samples the isothermal-isobaric ensemble",
           .parameters = parameters, .size = sizeof(barostat), .prepare = prepare, .verify = verify, .setup = setup,
           .plan = plan, .divides = true, .report = report_bath, .trades = true, .retune = retune_bath,
           .citation = "Bernetti and Bussi, J. Chem. Phys. 153, 114107 (2020). doi:10.1063/5.0020514");
