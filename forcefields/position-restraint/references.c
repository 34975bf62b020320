/* references.c: makes the references whole, and splits each into a centre and an offset. */
#include "references.h"

#include <orrery/bodies.h>

typedef struct {
  int count;
  double mean[3];
} running_mean;

typedef struct {
  running_mean own; /* of the references in a molecule */
  double centre[3]; /* that they follow, seen from where the whole molecule lies */
} molecule;

static void add_to_mean(running_mean *to, const double point[3], int weight) {
  to->count += weight;
  for (int k = 0; k < 3; k++) to->mean[k] += (point[k] - to->mean[k]) * weight / to->count;
}

reference_place place_alone(const orr_system *system, const double box[3][3], const double position[3]) {
  reference_place place = {.centre = {position[0], position[1], position[2]}};
  if (system->periodic) orr_cell_fractions(box, position, place.centre);
  return place;
}

/* Virtual sites are left out, as files need not give their places. */
static orr_bodies join_molecules(orr_context *context, const double box[3][3], const double (*position)[3]) {
  const orr_system *system = orr->system(context);
  const orr_bodies bodies = orr_lone_atoms(context, box, position);
  orr_join_constrained(&bodies, system);
  for (int64_t bond = 0; bond < system->bond_count; bond++) {
    const int32_t *ends = system->bonds[bond];
    if (system->mass[ends[0]] > 0 && system->mass[ends[1]] > 0) orr_join(&bodies, ends[0], ends[1]);
  }
  return bodies;
}

/* Each molecule in turn counts at its image nearest to the centre of those before it. */
static void share_centre(const double box[3][3], molecule *molecules, int count) {
  running_mean all = {0};
  for (molecule *each = molecules; each < molecules + count; each++) {
    if (!each->own.count) continue;
    double image[3];
    orr_cell_separation(box, each->own.mean, all.mean, image);
    for (int k = 0; k < 3; k++) image[k] += all.mean[k], each->centre[k] = each->own.mean[k] - image[k];
    add_to_mean(&all, image, each->own.count);
  }
  for (molecule *each = molecules; each < molecules + count; each++)
    for (int k = 0; k < 3; k++) each->centre[k] += all.mean[k];
}

void place_references(orr_context *context, const double box[3][3], const double (*position)[3], int scaling, int count,
                      const int32_t *atoms, reference_place *places) {
  const orr_system *system = orr->system(context);
  for (int n = 0; n < count; n++) places[n] = place_alone(system, box, position[atoms[n]]);
  if (!system->periodic || scaling == SCALES_ATOMS) return;

  const orr_bodies bodies = join_molecules(context, box, position);
  molecule *molecules = orr->allocate(context, (size_t)system->atom_count, sizeof *molecules); /* by first atom */
  double whole[3];
  for (int n = 0; n < count; n++) {
    const orr_member member = orr_body_of(&bodies, atoms[n]);
    orr_whole_position(&bodies, atoms[n], whole);
    if (!member.is_endless) add_to_mean(&molecules[member.parent].own, whole, 1);
  }
  if (scaling == SCALES_CENTRE) share_centre(box, molecules, system->atom_count);
  for (int n = 0; n < count; n++) {
    const molecule *of = molecules + orr_body_of(&bodies, atoms[n]).parent;
    if (!of->own.count) continue;
    const double *centre = scaling == SCALES_CENTRE ? of->centre : of->own.mean;
    places[n] = place_alone(system, box, centre);
    orr_whole_position(&bodies, atoms[n], whole);
    for (int k = 0; k < 3; k++) places[n].offset[k] = whole[k] - centre[k];
  }
  orr->release(context, molecules);
  orr->release(context, bodies.members);
}
