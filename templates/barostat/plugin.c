/* plugin.c: a barostat. This one is Berendsen's: it suits equilibration, but the volume fluctuates too little.
 * It does not take its work off the column "conserved"; see orr_add_to_conserved. */
#include <orrery/dynamics.h>
#include <orrery/plugin.h>

typedef struct {
  double pressure, tau, compressibility;
  int64_t period; /* in steps */
} barostat;

static const orr_parameter parameters[] = {
    {"pressure", ORR_NUMBER, offsetof(barostat, pressure), .unit = "bar", .fallback = "1 bar",
     .help = "Pressure of the bath"},
    {"tau", ORR_NUMBER, offsetof(barostat, tau), .unit = "ps", .fallback = "2 ps", .above = "0 ps",
     .help = "Time in which the pressure relaxes"},
    {"compressibility", ORR_NUMBER, offsetof(barostat, compressibility), .unit = "/bar", .fallback = "4.5e-5 /bar",
     .above = "0 /bar", .help = "An estimate"},
    {0}};

static orr_status verify(void *self, orr_context *context) {
  (void)self;
  return orr->system(context)->periodic ? ORR_OK : orr->reject(context, "", "a barostat needs a periodic box");
}

static orr_status setup(void *instance, orr_context *context) {
  barostat *self = instance;
  self->period = orr_coupling_period(orr->number(context, "timestep", 0), self->tau);
  orr->set_period(context, self->period, ORR_VIRIAL | ORR_KINETIC | ORR_CHANGES_BOX);
  orr->array(context, "shrinkage", ORR_REAL, 1);
  return ORR_OK;
}

static void plan(void *instance, orr_context *context, orr_slot slot, const orr_step *step) {
  const barostat *self = instance;
  if (!orr_acts(step)) return;
  const double response =
      self->compressibility * (double)self->period * orr->number(context, "timestep", 0) / self->tau;
  const orr_binding *with = ORR_WITH({"pressure", .number = self->pressure}, {"response", .number = response});
  if (slot == ORR_SLOT_DECIDE) orr->emit(context, &(orr_call){.op = "scale_box", .with = with});
  if (slot == ORR_SLOT_ADJUST) orr->emit(context, &(orr_call){.op = "keep_groups_rigid"});
}

ORR_PLUGIN(.kind = ORR_BAROSTAT, .name = "my-plugin", .summary = "Berendsen's weak coupling to a pressure bath",
           .parameters = parameters, .size = sizeof(barostat), .verify = verify, .setup = setup, .plan = plan,
           .divides = true);
