/* nets.c: finds the nets, and for each the atom that carries it. */
#include "nets.h"

#include <orrery/bodies.h>

/* Of one body, at its first atom. */
typedef struct {
  int atoms, groups, pivot;
  double centre[3], pivot_distance;
} body_summary;

static orr_bodies join_rigid_parts(orr_context *context, const double box[3][3], const double (*position)[3]) {
  const orr_bodies bodies = orr_lone_atoms(context, box, position);
  orr_join_constrained(&bodies, orr->system(context));
  return bodies;
}

static body_summary *summarize(orr_context *context, const orr_bodies *bodies) {
  const orr_system *system = orr->system(context);
  body_summary *summaries = orr->allocate(context, (size_t)system->atom_count, sizeof *summaries);
  for (int atom = 0; atom < system->atom_count; atom++) {
    body_summary *body = summaries + orr_body_of(bodies, atom).parent;
    double place[3];
    orr_whole_position(bodies, atom, place);
    body->atoms++;
    body->groups += system->mass[atom] > 0;
    body->pivot_distance = INFINITY;
    for (int k = 0; k < 3; k++) body->centre[k] += (place[k] - body->centre[k]) / body->atoms;
  }
  const int32_t *starts, *atoms;
  for (int group = orr->groups(context, &starts, &atoms) - 1; group >= 0; group--)
    for (int k = starts[group] + 1; k < starts[group + 1]; k++)
      summaries[orr_body_of(bodies, atoms[k]).parent].groups -= system->mass[atoms[k]] > 0;
  return summaries;
}

/* Any atom would give the right ensemble; a central one disturbs the surroundings least. */
static void choose_pivots(const orr_bodies *bodies, int atom_count, body_summary *summaries) {
  for (int atom = 0; atom < atom_count; atom++) {
    body_summary *body = summaries + orr_body_of(bodies, atom).parent;
    double place[3];
    orr_whole_position(bodies, atom, place);
    const double distance =
        hypot(hypot(place[0] - body->centre[0], place[1] - body->centre[1]), place[2] - body->centre[2]);
    if (distance < body->pivot_distance) body->pivot = atom, body->pivot_distance = distance;
  }
}

orr_status find_rigid_bodies(orr_context *context, rigid_bodies *found) {
  const orr_system *system = orr->system(context);
  const orr_bodies bodies = join_rigid_parts(context, system->box, system->position);
  body_summary *summaries = summarize(context, &bodies);
  choose_pivots(&bodies, system->atom_count, summaries);
  int32_t *pivots = orr->allocate(context, (size_t)system->atom_count, sizeof *pivots);
  *found = (rigid_bodies){0};
  for (int atom = 0; atom < system->atom_count; atom++) {
    const orr_member member = orr_body_of(&bodies, atom);
    if (member.is_endless)
      return orr->reject(context, "type",
                         "constraints join %s to its own periodic image, so no trial can change the box; constrain "
                         "fewer bonds (forcefield.constraints: h-bonds)",
                         orr->describe_atom(context, atom));
    found->body_count += member.parent == atom && system->mass[atom] > 0;
    pivots[atom] = summaries[member.parent].groups > 1 ? summaries[member.parent].pivot : -1;
    if (pivots[atom] < 0) continue;
    found->pivots = pivots;
    orr->tie(context, pivots[atom], atom);
  }
  if (!found->pivots) orr->release(context, pivots);
  orr->release(context, summaries);
  orr->release(context, bodies.members);
  return ORR_OK;
}

void write_net_members(orr_context *context, const rigid_bodies *of, orr_array *members) {
  const int count = orr->system(context)->atom_count;
  double box[3][3], (*position)[3] = orr->allocate(context, (size_t)count, sizeof *position);
  int32_t(*rows)[4] = orr->allocate(context, (size_t)count, sizeof *rows);
  orr->positions(context, position, box);
  const orr_bodies bodies = join_rigid_parts(context, box, position);
  for (int atom = 0; atom < count; atom++) {
    const int pivot = rows[atom][0] = of->pivots[atom];
    for (int k = 0; pivot >= 0 && k < 3; k++)
      rows[atom][k + 1] = orr_body_of(&bodies, atom).shift[k] - orr_body_of(&bodies, pivot).shift[k];
  }
  orr->write(context, members, rows);
  orr->release(context, bodies.members);
  orr->release(context, rows);
  orr->release(context, position);
}
