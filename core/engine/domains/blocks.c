/* blocks.c: what the host keeps of a divided system's atoms. Ranks own atoms by place, but write them in blocks of
 * consecutive ids. */
#include "domains.h"

#include <malloc.h>

static int even_cut(const orr_sim *sim, int rank) {
  return (int)((int64_t)sim->system.atom_count * rank / sim->domain.network->size);
}

id_range even_block(const orr_sim *sim) {
  if (!sim->division) return all_atoms(sim);
  return (id_range){even_cut(sim, sim->domain.network->rank), even_cut(sim, sim->domain.network->rank + 1)};
}

/* The first molecule from `id` on before which lie all the lower ids, and no others. */
static int32_t molecule_cut(const orr_molecules *all, int id) {
  int32_t m = 0;
  while (m < all->count && (all->starts[m] < id || all->atoms[all->starts[m]] != all->starts[m])) m++;
  return m;
}

static void cut_molecules(orr_sim *sim) {
  orr_context *core = sim_context(sim);
  const bool were_lent = sim->molecules.atoms;
  const orr_molecules *all = host_molecules(core);
  const int32_t first = molecule_cut(all, even_block(sim).first),
                count = molecule_cut(all, even_block(sim).end) - first;
  const int32_t first_id = all->starts[first], size = all->starts[first + count] - first_id;
  int32_t *starts = host_allocate(core, (size_t)count + 1, sizeof *starts);
  int32_t *atoms = host_allocate(core, (size_t)size, sizeof *atoms),
          *parent = host_allocate(core, (size_t)size, sizeof *parent);
  for (int32_t m = 0; m <= count; m++) starts[m] = all->starts[first + m] - first_id;
  for (int32_t n = 0; n < size; n++) {
    atoms[n] = all->atoms[first_id + n] - first_id;
    parent[n] = all->parent[first_id + n] < 0 ? -1 : all->parent[first_id + n] - first_id;
  }
  sim->block = (molecule_block){{first_id, first_id + size}, {count, starts, atoms, parent, NULL}};
  if (were_lent) return;
  const int32_t *const lists[] = {all->starts, all->atoms, all->parent, all->of_atom};
  for (size_t k = 0; k < COUNT_OF(lists); k++) host_release(core, (void *)lists[k]);
  sim->molecules = (orr_molecules){0};
}

molecule_block frame_block(orr_sim *sim, unsigned wants) {
  const bool is_shared_out = sim->division && wants & ORR_ON_EVERY_RANK;
  const bool has_atoms = wants & ~(unsigned)(ORR_WANTS_OBSERVABLES | ORR_ON_EVERY_RANK);
  if (!has_atoms || (!is_shared_out && !orr_leads(sim->domain.network))) return (molecule_block){0};
  if (!is_shared_out) return (molecule_block){all_atoms(sim), *host_molecules(sim_context(sim))};
  if (!sim->block.molecules.starts) cut_molecules(sim);
  return sim->block;
}

bool is_leaders_output(const orr_context *context) {
  if (!context->sim->division || context->plugin->kind != ORR_OUTPUT) return false;
  return !(sim_output_wants(context) & ORR_ON_EVERY_RANK);
}

void check_all_ranks_ask(orr_context *context) {
  if (is_leaders_output(context) && !context->sim->is_setting_up)
    host_reject(context, "",
                "the output %s reads atoms from the host, which in a system that is divided among ranks "
                "needs ORR_ON_EVERY_RANK; use one process",
                context->plugin->name);
}

static void forget_vectors(orr_sim *sim, double (**vectors)[3]) {
  host_release(sim_context(sim), *vectors);
  *vectors = NULL;
}

void sim_end_frame(orr_sim *sim) {
  for (size_t k = 0; sim->division && k < FRAME_VECTORS; k++) forget_vectors(sim, sim->frame_vectors + k);
}

void sim_forget_input(orr_sim *sim) {
  forget_vectors(sim, &sim->system.position);
  if (sim->dynamics_started) forget_vectors(sim, &sim->system.velocity);
  orr_name **const names[] = {&sim->system.residue_name, &sim->system.type_name, &sim->system.segment_name};
  for (size_t k = 0; k < COUNT_OF(names) && !orr_leads(sim->domain.network); k++)
    host_release(sim_context(sim), *names[k]), *names[k] = NULL;
  malloc_trim(0); /* reading and set-up leave much of the heap free */
}
