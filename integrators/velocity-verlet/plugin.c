/* plugin.c: Newtonian dynamics by velocity Verlet. The state rests between a drift and the forces that follow it, as
 * under leapfrog. Measurements, thermostats and outputs get the velocities between the two half kicks. */
#include <orrery/dynamics.h>
#include <orrery/plugin.h>

typedef struct {
  double timestep;
} verlet;

static const orr_parameter parameters[] = {ORR_TIMESTEP_KEY(verlet), {0}};

static orr_status prepare(void *self, orr_context *context) {
  orr_publish(context, "timestep", ((const verlet *)self)->timestep);
  orr_publish(context, "on_step_velocities", 1);
  return ORR_OK;
}

static orr_status setup(void *self, orr_context *context) {
  (void)self;
  orr->atom_array(context, "shown_velocity", (orr_atom_layout){ORR_REAL, 3, .use = ORR_SCRATCH});
  return ORR_OK;
}

/* RATTLE's correction of the velocities is along the same bonds as that of the next move, which so takes in both. */
static void plan(void *self, orr_context *context, orr_slot slot, const orr_step *step) {
  (void)self;
  if (slot == ORR_SLOT_MEASURE_FREE && !(step->flags & ORR_ADVANCES))
    orr->emit(context, &(orr_call){.op = "show_velocity"});
  if (slot != ORR_SLOT_INTEGRATE) return;
  orr->emit(context, &(orr_call){.op = "half_kick"});
  orr->open_slot(context, ORR_SLOT_MEASURE_BEFORE);
  orr->open_slot(context, ORR_SLOT_MEASURE_AFTER);
  orr->open_slot(context, ORR_SLOT_ON_STEP);
  orr->emit(context, &(orr_call){.op = "half_kick"});
  orr->emit(context, &(orr_call){.op = "drift"});
  orr->open_slot(context, ORR_SLOT_CONSTRAIN_MOVE);
}

ORR_PLUGIN(.kind = ORR_INTEGRATOR, .name = "velocity-verlet",
           .summary = "Newtonian dynamics, with velocities and positions of the same time", .parameters = parameters,
           .size = sizeof(verlet), .prepare = prepare, .setup = setup, .plan = plan, .divides = true,
           .citation = "Swope et al., J. Chem. Phys. 76, 637 (1982). doi:10.1063/1.442716");
