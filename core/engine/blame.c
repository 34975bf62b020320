/* blame.c: finds the source of the largest force, by evaluating each source alone. */
#include "engine.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

/* In a divided system the pair terms come twice, in the same order: for own atoms, and then for the halo. */
static int source_of(orr_context *context, const orr_call *call) {
  draft *steps = context->sim->drafting;
  const orr_kind kind = context->plugin->kind;
  const bool is_bias = kind == ORR_VARIABLE || kind == ORR_BIAS;
  const bool is_term = kind == ORR_FORCEFIELD && call && (call->plugin || call->module);
  if (is_term && call->reach == ORR_HALO_ATOMS) return steps->halo_source++;
  if (is_bias ? !steps->bias_source : is_term || context != steps->last_emitter) steps->source_count++;
  if (is_bias && !steps->bias_source) steps->bias_source = steps->source_count;
  if (is_term && call->reach == ORR_OWN_ATOMS && !steps->halo_source) steps->halo_source = steps->source_count;
  steps->last_emitter = is_term ? NULL : context;
  return is_bias ? steps->bias_source : steps->source_count;
}

bool leaves_out(orr_context *context, const orr_call *call) {
  const draft *steps = context->sim->drafting;
  if (!steps->kind.only_source || !steps->in_forces || context == sim_context(context->sim)) return false;
  if (source_of(context, call) != steps->kind.only_source) return true;
  context->sim->source_name = (call && call->plugin ? call->plugin : context->plugin)->name;
  return false;
}

/* By the names of its energies, which are those that a user sees. */
static void name_source(orr_sim *sim, bool has_energies, sim_culprit *culprit) {
  size_t length = 0;
  if (has_energies) host_potential(sim_context(sim));
  for (int k = 0; has_energies && k < sim->term_count && length < sizeof culprit->term; k++)
    if (sim->terms[k].value != 0)
      length += (size_t)snprintf(culprit->term + length, sizeof culprit->term - length, "%s%s", length ? " + " : "",
                                 sim->terms[k].name);
  if (!length || length >= sizeof culprit->term) snprintf(culprit->term, sizeof culprit->term, "%s", sim->source_name);
}

static sim_culprit strongest_two(const orr_sim *sim, const double (*forces)[3]) {
  sim_culprit found = {.atoms = {-1, -1}};
  for (int atom = 0; atom < sim->system.atom_count; atom++) {
    const double force = hypot(hypot(forces[atom][0], forces[atom][1]), forces[atom][2]);
    if (force > found.forces[0])
      found = (sim_culprit){{atom, found.atoms[0]}, {force, found.forces[0]}, ""};
    else if (force > found.forces[1])
      found.atoms[1] = atom, found.forces[1] = force;
  }
  return found;
}

orr_status sim_blame(orr_sim *sim, sim_culprit *culprit) {
  double(*forces)[3] = host_allocate(sim_context(sim), (size_t)sim->system.atom_count, sizeof *forces);
  *culprit = (sim_culprit){.atoms = {-1, -1}};
  sim->needs_refresh = true;
  for (int source = 1;; source++) {
    const step_kind kind = {.flags = ORR_FORCES | ORR_ENERGY, .keeps_forces = true, .only_source = source};
    orr_fault fault;
    sim->source_name = NULL;
    if (run_outside_time(sim, kind, &fault) != ORR_OK || !sim->source_name) break;
    if (fault.code > 0) continue; /* a plugin's own fault says nothing of its forces */
    read_vectors(sim, sim->pending, 3, all_atoms(sim), forces);
    sim_culprit found = fault.code ? (sim_culprit){{fault.atom, -1}, {INFINITY, 0}, ""} : strongest_two(sim, forces);
    if (!(found.forces[0] > culprit->forces[0]) || found.atoms[0] < 0) continue;
    name_source(sim, !fault.code, &found);
    *culprit = found;
  }
  host_release(sim_context(sim), forces);
  return sim->status;
}
