/* swap.c: two simulations exchange their boxes, positions and velocities, on one device or between ranks. */
#include "engine.h"

#include <string.h>

enum { BOX, POSITION, IMAGE, VELOCITY, STATE_ARRAYS };

typedef struct {
  orr_array *arrays[STATE_ARRAYS];
} atom_state;

/* The other rank's atoms arrive in `guests`, by way of the host if the network cannot reach the device. */
typedef struct crossing {
  atom_state guests;
  void *sent[STATE_ARRAYS], *received[STATE_ARRAYS]; /* or NULL */
} crossing;

static atom_state state_of(const orr_sim *sim) {
  return (atom_state){{sim->box, sim->position, sim->image, sim->velocity}};
}

static void emit_swap(orr_context *core, atom_state a, atom_state b) {
  const orr_binding *with =
      ORR_WITH({"box", .array = a.arrays[BOX]}, {"other_box", .array = b.arrays[BOX]},
               {"position", .array = a.arrays[POSITION]}, {"other_position", .array = b.arrays[POSITION]},
               {"image", .array = a.arrays[IMAGE]}, {"other_image", .array = b.arrays[IMAGE]},
               {"velocity", .array = a.arrays[VELOCITY]}, {"other_velocity", .array = b.arrays[VELOCITY]});
  host_emit(core, &(orr_call){"swap_states", with, .count = core->sim->system.atom_count});
}

static void emit_with_partner(orr_context *core, const void *partner) {
  emit_swap(core, state_of(core->sim), state_of(partner));
}

static void emit_as_a(orr_context *core, const void *guests) {
  emit_swap(core, state_of(core->sim), *(const atom_state *)guests);
}

static void emit_as_b(orr_context *core, const void *guests) {
  emit_swap(core, *(const atom_state *)guests, state_of(core->sim));
}

static void run_swap(orr_sim *sim, step_kind kind, double velocity_scale) {
  sim->needs_refresh = sim->needs_placing = false; /* either would add to the swap's plan */
  host_write(sim_context(sim), sim->velocity_factor, &velocity_scale);
  run_outside_time(sim, kind, NULL);
}

static void learn_box(orr_sim *sim) {
  if (instance_of_kind(sim, ORR_BAROSTAT)) read_box(sim, sim->known_box);
}

static orr_status settle_in(orr_sim *sim, const double box[3][3], bool needs_placing) {
  const bool reshapes = is_reshaped(sim, box);
  memcpy(sim->known_box, box, sizeof sim->known_box);
  sim->needs_placing = needs_placing, sim->replacements++;
  sim_refresh(sim);
  return reshapes && adopt_box(sim, box) == ORR_OK ? review_plugins(sim) : sim->status;
}

static orr_status swap_through_host(orr_sim *a, orr_sim *b, double velocity_scale) {
  checkpoint of_a = {0}, of_b = {0};
  if (sim_snapshot(a, &of_a) == ORR_OK && sim_snapshot(b, &of_b) == ORR_OK &&
      sim_restore(b, &of_a, velocity_scale) == ORR_OK)
    sim_restore(a, &of_b, 1 / velocity_scale);
  checkpoint_clear(&of_a), checkpoint_clear(&of_b);
  return a->status != ORR_OK ? a->status : b->status;
}

int sim_atom_form(const orr_sim *sim) {
  return sim->dynamics_started ? 1 + sim->target.is_double : 0;
}

orr_status sim_swap(orr_sim *a, orr_sim *b, double velocity_scale) {
  if (a == b || a->device != b->device || !sim_atom_form(a) || sim_atom_form(a) != sim_atom_form(b) ||
      batch_fit((sim_batch){(orr_sim *[]){a, b}, 2}) < 2)
    return swap_through_host(a, b, velocity_scale);
  learn_box(a), learn_box(b);
  const bool places = a->needs_placing || b->needs_placing;
  run_swap(a, (step_kind){.chore = emit_with_partner, .subject = b, .residence = b->residence}, velocity_scale);
  double box_of_a[3][3];
  memcpy(box_of_a, a->known_box, sizeof box_of_a);
  ORR_TRY(settle_in(a, b->known_box, places));
  return settle_in(b, box_of_a, places);
}

static crossing *make_crossing(orr_sim *sim, const orr_network *network) {
  static const char *const names[STATE_ARRAYS] = {"guest_box", "guest_position", "guest_image", "guest_velocity"};
  orr_context *core = sim_context(sim);
  crossing *made = host_allocate(core, 1, sizeof *made);
  for (int k = 0; k < STATE_ARRAYS; k++) {
    const orr_array *own = state_of(sim).arrays[k];
    made->guests.arrays[k] = host_array(core, names[k], own->word, own->count);
    if (sim->target.is_gpu && !network->takes_device_memory)
      made->sent[k] = host_allocate(core, own->bytes, 1), made->received[k] = host_allocate(core, own->bytes, 1);
  }
  return made;
}

orr_status sim_offer_atoms(orr_sim *sim, const orr_network *network) {
  if (!sim->crossing) sim->crossing = make_crossing(sim, network);
  read_box(sim, sim->known_box); /* which also waits for the device */
  for (int k = 0; k < STATE_ARRAYS && sim->crossing->sent[k]; k++)
    download_part(sim, state_of(sim).arrays[k], sim->crossing->sent[k]);
  sim->is_pinned = sim->status == ORR_OK && !sim->crossing->sent[BOX];
  return sim->status;
}

void sim_send_atoms(orr_sim *sim, const orr_network *network, int rank) {
  const crossing *way = sim->crossing;
  for (int k = 0; k < STATE_ARRAYS; k++) {
    const orr_array *own = state_of(sim).arrays[k];
    network->start_receive(rank, way->received[k] ?: way->guests.arrays[k]->data, own->bytes);
    network->start_send(rank, way->sent[k] ?: own->data, own->bytes);
  }
}

orr_status sim_accept_atoms(orr_sim *sim, double velocity_scale, bool is_a) {
  const crossing *way = sim->crossing;
  sim->is_pinned = false;
  for (int k = 0; k < STATE_ARRAYS && way->received[k]; k++) upload_part(sim, way->guests.arrays[k], way->received[k]);
  run_swap(sim, (step_kind){.chore = is_a ? emit_as_a : emit_as_b, .subject = &way->guests}, velocity_scale);
  double box[3][3];
  read_box(sim, box);
  return sim->status == ORR_OK ? settle_in(sim, box, true) : sim->status;
}
