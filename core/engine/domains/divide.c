/* divide.c: decides that a system can be divided, and gives each rank its first atoms. */
#include "domains.h"

#include <orrery/cell.h>
#include <string.h>

void sim_divide(orr_sim *sim, const orr_network *network) {
  sim->domain.network = network;
  sim->division = host_allocate(sim_context(sim), 1, sizeof *sim->division);
}

const orr_domain *host_domain(orr_context *context) {
  return &context->sim->domain;
}

static int32_t *anchors(orr_sim *sim) {
  division *parts = sim->division;
  if (parts->anchor_of) return parts->anchor_of;
  parts->anchor_of = host_allocate(sim_context(sim), (size_t)sim->system.atom_count, sizeof *parts->anchor_of);
  for (int atom = 0; atom < sim->system.atom_count; atom++) parts->anchor_of[atom] = atom;
  return parts->anchor_of;
}

static int anchor_of(int32_t *next, int atom) {
  while (next[atom] != atom) atom = next[atom] = next[next[atom]];
  return atom;
}

void host_tie(orr_context *context, int atom, int other) {
  if (!context->sim->division) return;
  int32_t *next = anchors(context->sim);
  const int kept = anchor_of(next, atom);
  next[anchor_of(next, other)] = kept;
}

orr_status check_divisible(orr_sim *sim) {
  if (!sim->division) return ORR_OK;
  orr_context *core = sim_context(sim);
  const int ranks = sim->domain.network->size;
  const double width = orr_cell_least_width(sim->system.box), cutoff = host_number(core, "cutoff", 0);
  if (width < 2 * cutoff * (1 - 1e-9))
    return host_reject(core, "system",
                       "the cell is too small to split among %d ranks: it is %g nm across, less than twice the cutoff. "
                       "Use one process, or a larger cell (system.replicate makes one)",
                       ranks, width);
  for (int k = 0; k < sim->instance_count; k++) {
    const orr_plugin *plugin = sim->by_kind[k]->plugin;
    if (plugin->plan && !plugin->divides)
      return host_reject(sim->by_kind[k], "",
                         "the plugin %s does not work in a system that is divided among ranks; "
                         "use one process",
                         plugin->name);
  }
  return ORR_OK;
}

/* Of the positions that the run will start from. */
static uint32_t (*coarse_positions(orr_sim *sim, const checkpoint *start, double box[3][3]))[3] {
  const size_t atoms = (size_t)sim->system.atom_count;
  uint32_t(*coarse)[3] = host_allocate(sim_context(sim), atoms, sizeof *coarse);
  saved_state state;
  const bool is_saved = start && find_own_state(sim, start, &state) == ORR_OK;
  memcpy(box, sim->system.box, sizeof sim->system.box);
  if (is_saved) orr_cell_of_edges(state.edges, box);
  for (size_t atom = 0; atom < atoms; atom++) {
    double fraction[3];
    orr_cell_fractions(box, sim->system.position[atom], fraction);
    for (size_t k = 0; k < 3; k++)
      coarse[atom][k] = is_saved ? (uint32_t)(saved_ticks(&state, 3 * atom + k) >> 32)
                                 : (uint32_t)fmin((fraction[k] - floor(fraction[k])) * 0x1p32, UINT32_MAX);
  }
  return coarse;
}

/* Returns "atom_of_id", and sets the rooms. */
static int32_t *choose_owners(orr_sim *sim, const checkpoint *start) {
  orr_context *core = sim_context(sim);
  const orr_network *network = sim->domain.network;
  for (int group = 0; group < sim->constrained_groups; group++)
    for (int k = sim->group_starts[group] + 1; k < sim->group_starts[group + 1]; k++)
      host_tie(core, sim->group_members[sim->group_starts[group]], sim->group_members[k]);
  double box[3][3];
  uint32_t(*coarse)[3] = coarse_positions(sim, start, box);
  choose_cuts(sim, box, coarse);
  int32_t *anchor = anchors(sim), *atom_of_id = host_allocate(core, (size_t)sim->system.atom_count, sizeof *atom_of_id);
  int *counts = host_allocate(core, (size_t)network->size, sizeof *counts), most = 0;
  for (int id = 0; id < sim->system.atom_count; id++) {
    const uint32_t *at = coarse[anchor[id] = anchor_of(anchor, id)];
    const int home = home_of(sim->division->cuts, at[0], at[1], at[2]);
    atom_of_id[id] = home == network->rank ? counts[home] : -1;
    if (++counts[home] > most) most = counts[home];
  }
  sim->division->frame.public.own_atoms = counts[network->rank];
  sim->domain.own_room = room_for(most), sim->domain.halo_room = room_for(0);
  host_release(core, counts);
  host_release(core, coarse);
  return atom_of_id;
}

static void create_own_arrays(orr_sim *sim, const int32_t *atom_of_id) {
  orr_context *core = sim_context(sim);
  division *parts = sim->division;
  const size_t ranks = (size_t)sim->domain.network->size;
  parts->by_route.name = "route", parts->by_id.name = "id", parts->by_row.name = "row";
  parts->routes = host_allocate(core, ranks, sizeof *parts->routes);
  sim->domain.bounds = parts->bounds = host_allocate(core, ranks, sizeof *parts->bounds);
  sim->domain.own_atoms = live_word(parts, &parts->frame.public.own_atoms);
  sim->domain.paired_atoms = live_word(parts, &parts->frame.public.paired_atoms);
  sim->domain.halo_atoms = live_word(parts, &parts->frame.public.halo_atoms);
  orr_array_of(core, "atom_of_id", ORR_INT32, (size_t)sim->system.atom_count, atom_of_id);
  parts->cuts_array = host_array(core, "cuts", ORR_INT32, cuts_words((int)ranks));
  parts->reaches = host_array(core, "reaches", ORR_INT32, 6);
  parts->peers = host_array(core, "peers", ORR_INT32, ranks * sizeof(halo_peer) / sizeof(int32_t));
  parts->requested = make_array(core, "requested", ORR_INT32, 1, true);
  parts->requesters = make_array(core, "requesters", ORR_INT32, 1, true);
  size_selection(sim, &parts->by_id, sim->system.atom_count);

  parts->ids = host_atom_array(core, "id_of_atom", (orr_atom_layout){ORR_INT32, 1, .use = ORR_SHOWN});
  int32_t *ids = host_allocate(core, parts->ids->count, sizeof *ids);
  for (int id = 0; id < sim->system.atom_count; id++)
    if (atom_of_id[id] >= 0) ids[atom_of_id[id]] = id;
  upload_part(sim, parts->ids, ids);
  host_release(core, ids);
  host_write(core, host_atom_array(core, "anchor_id", (orr_atom_layout){ORR_INT32, 1, .use = ORR_TRAVELS}),
             parts->anchor_of);
  host_release(core, parts->anchor_of);
  parts->anchor_of = NULL;
}

void divide_atoms(orr_sim *sim, const sim_options *options) {
  orr_context *core = sim_context(sim);
  division *parts = sim->division;
  orr_publish(core, "is_divided", parts != NULL);
  orr_array *frame = host_array(core, "domain_frame", ORR_INT32, parts ? sizeof parts->frame / sizeof(int32_t) : 0);
  orr_array *load = host_array(core, "domain_load", ORR_INT64, 1);
  if (!parts) {
    sim->domain.own_room = sim->system.atom_count;
    host_array(core, "id_of_atom", ORR_INT32, 0);
    host_array(core, "atom_of_id", ORR_INT32, 0);
  } else if (!sim->device->allocate_shared) {
    host_reject(core, NULL, "%s cannot run a system that is divided among ranks", sim->target.description);
  } else {
    parts->frame_array = frame, parts->load = load;
    int32_t *atom_of_id = choose_owners(sim, options->state);
    create_own_arrays(sim, atom_of_id);
    host_release(core, atom_of_id);
  }
  orr_publish(core, "own_room", sim->domain.own_room);
  orr_publish(core, "atom_room", sim->domain.own_room + sim->domain.halo_room);
}

void keep_cuts(orr_sim *sim) {
  if (!sim->division) return;
  char name[64];
  snprintf(name, sizeof name, "cuts of %d domains", sim->domain.network->size);
  host_keep(sim_context(sim), name, ORR_INT32, sim->division->cuts, cuts_words(sim->domain.network->size));
}
