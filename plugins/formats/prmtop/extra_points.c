/* extra_points.c: makes virtual sites of a prmtop's extra points. The file gives each only a bond to its host; the
 * frame follows from what else the host is bonded to. */
#include "prmtop.h"

#include <orrery/sites.h>

#define HALF_TETRAHEDRAL (54.735 * ORR_PI / 180) /* as AMBER rounds it */

typedef struct {
  int count;
  int32_t atoms[2];  /* the first two that are not extra points */
  double lengths[2]; /* nm. An extra point has its one bond here */
} neighbors;

static orr_status reject_point(prmtop *file, const orr_system *system, int32_t point, const char *cause) {
  return prmtop_reject(file, "MASS", point, "atom %d (%s, of type %s) is an extra point, %s", point + 1,
                       system->atom_name[point].text, system->type_name[point].text, cause);
}

static orr_status add_neighbor(prmtop *file, const orr_system *system, neighbors *all, int32_t atom, int32_t other,
                               double length) {
  neighbors *own = &all[atom];
  if (is_extra_point(system, atom)) {
    if (own->count || is_extra_point(system, other))
      return reject_point(file, system, atom, "so it must have just one bond, to an atom with mass");
    if (add_rider(file->next_rider, other, atom) > 2)
      return reject_point(file, system, atom, "and the third on its atom; AMBER has frames for one or two");
  } else if (is_extra_point(system, other)) {
    return ORR_OK;
  }
  if (own->count < 2) own->atoms[own->count] = other, own->lengths[own->count] = length;
  own->count++;
  return ORR_OK;
}

static bool is_water(const orr_system *system, const neighbors *host) {
  return host->count == 2 && system->element[host->atoms[0]] == 1 && system->element[host->atoms[1]] == 1;
}

/* From the oxygen to the middle of the hydrogens, at rest. 0 unless three bonds give an isosceles triangle. */
static double water_height(const neighbors *all, const neighbors *oxygen) {
  const neighbors *hydrogen = &all[oxygen->atoms[0]];
  const double arm = oxygen->lengths[0];
  for (int k = 0; k < 2 && k < hydrogen->count; k++)
    if (hydrogen->atoms[k] == oxygen->atoms[1] && arm == oxygen->lengths[1])
      return sqrt(fmax(0, arm * arm - hydrogen->lengths[k] * hydrogen->lengths[k] / 4));
  return 0;
}

static bool is_sulfur(const orr_name *type) {
  return !strcmp(type->text, "S") || !strcmp(type->text, "SH");
}

static void add_site(prmtop *file, const orr_system *system, const neighbors *all, int32_t point,
                     orr_site_tables *tables) {
  const int32_t host = all[point].atoms[0], first_point = file->next_rider[host];
  const neighbors *frame = &all[host];
  /* AMBER takes a heavy neighbor before a hydrogen, which decides the side that each of two points is on. */
  const int first = system->element[frame->atoms[0]] == 1 && system->element[frame->atoms[1]] != 1;
  const int32_t atoms[4] = {point, host, frame->atoms[first], frame->atoms[!first]};
  const double distance = all[point].lengths[0];
  if (file->next_rider[first_point] >= 0) {
    const double tilt = is_sulfur(&system->type_name[host]) ? ORR_PI / 2 : HALF_TETRAHEDRAL;
    const double side = point == first_point ? -1 : 1;
    orr_add_site(file->context, tables, ORR_SITE_SYMMETRIC, 3, atoms, -distance * cos(tilt), 0,
                 side * distance * sin(tilt));
  } else if (is_water(system, frame) && water_height(all, frame) > 0) {
    const double weight = distance / (2 * water_height(all, frame));
    orr_add_site(file->context, tables, ORR_SITE_LINEAR, 3, atoms, weight, weight, 0);
  } else {
    orr_add_site(file->context, tables, ORR_SITE_SYMMETRIC, 3, atoms, is_water(system, frame) ? distance : -distance, 0,
                 0);
  }
}

static orr_status check_frame(prmtop *file, const orr_system *system, const neighbors *all, int32_t point) {
  if (!all[point].count) return reject_point(file, system, point, "as it has no mass, but no bond gives its place");
  const neighbors *frame = &all[all[point].atoms[0]];
  if (!has_extra_point_type(system, point) && !is_water(system, frame))
    return reject_point(file, system, point, "as it has no mass, but outside water AMBER places only those of type EP");
  if (frame->count == 1)
    return reject_point(file, system, point, "on an atom with one bond: AMBER's carbonyl frame is not supported");
  if (frame->count != 2 || frame->atoms[0] == frame->atoms[1])
    return reject_point(file, system, point, "so its atom must be bonded to just two others, which give its frame");
  return ORR_OK;
}

static orr_status add_sites(prmtop *file, const orr_system *system, neighbors *all) {
  for (int64_t bond = 0; bond < file->bond_count; bond++)
    for (int end = 0; end < 2; end++)
      ORR_TRY(add_neighbor(file, system, all, file->bonds[bond].atoms[end], file->bonds[bond].atoms[!end],
                           file->bonds[bond].length));
  orr_site_tables tables = {0};
  for (int32_t atom = 0; atom < system->atom_count; atom++) {
    if (!is_extra_point(system, atom)) continue;
    ORR_TRY(check_frame(file, system, all, atom));
    add_site(file, system, all, atom, &tables);
  }
  return ORR_OK;
}

orr_status prmtop_read_extra_points(prmtop *file, const orr_system *system) {
  file->next_rider = no_riders(file->context, system->atom_count);
  neighbors *all = orr->allocate(file->context, (size_t)system->atom_count, sizeof *all);
  const orr_status status = add_sites(file, system, all);
  orr->release(file->context, all);
  return status;
}
