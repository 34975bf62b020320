/* site_terms.c: checks a molecule's virtual sites, and drops the terms whose geometry they fix, as grompp does. */
#include "top.h"

typedef struct {
  interaction *site_of; /* by atom: a copy of what builds it, with no function if nothing does */
  map constrained;      /* pairs of atoms, in both orders */
} constructions;

static int parent_count(const interaction *site) {
  return atoms_in(site->function->listing) - 1;
}

/* From 1, or 0 if it is no parent. */
static int place_among_parents(const interaction *site, int32_t index) {
  for (int k = 1; k <= parent_count(site); k++)
    if (site->atoms[k] == index) return k;
  return 0;
}

static bool has_same_parents(const interaction *site, const interaction *other) {
  for (int k = 1; k <= parent_count(other); k++)
    if (!place_among_parents(site, other->atoms[k])) return false;
  return parent_count(site) == parent_count(other);
}

static bool is_kind(const interaction *site, listing kind, int number) {
  return site->function && site->function->listing == kind && site->function->number == number;
}

/* 3fd, 3fad and 4fdn. */
static bool keeps_distance(const interaction *site) {
  return is_kind(site, SITES_3, 2) || is_kind(site, SITES_3, 3) || is_kind(site, SITES_4, 2);
}

static bool has_rigid_parents(const constructions *built, const interaction *site) {
  for (int k = 0; k < parent_count(site); k++) {
    const atom_pair side = {{site->atoms[1 + k], site->atoms[1 + (k + 1) % parent_count(site)]}};
    if (map_get(&built->constrained, &side, sizeof side) == ABSENT) return false;
  }
  return true;
}

/* A bond from a site to its first parent, at a distance that the construction keeps. */
static bool is_fixed_arm(const constructions *built, const interaction *bond) {
  for (int end = 0; end < 2; end++) {
    const interaction *site = &built->site_of[bond->atoms[end]];
    const bool is_fixed = keeps_distance(site) || (is_kind(site, SITES_3, 4) && bond->function->listing == CONSTRAINTS);
    if (is_fixed && site->atoms[1] == bond->atoms[!end] && !built->site_of[site->atoms[1]].function) return true;
  }
  return false;
}

/* A term is fixed if it holds nothing but sites of the same parents and those parents, and for a bond or angle, if the
 * parents are constrained to each other or the construction keeps that very distance or angle. */
static bool is_fixed(const constructions *built, const interaction *term) {
  const int count = atoms_in(term->function->listing);
  if (count == 2 && is_fixed_arm(built, term)) return true;
  const interaction *frame = NULL;
  for (int k = count - 1; k >= 0; k--)
    if (built->site_of[term->atoms[k]].function) frame = &built->site_of[term->atoms[k]];
  if (!frame) return false;
  bool is_kept_by_construction = true;
  for (int k = 0; k < count; k++) {
    const interaction *site = &built->site_of[term->atoms[k]];
    if (!site->function) {
      const int position = place_among_parents(frame, term->atoms[k]);
      if (!position) return false;
      is_kept_by_construction &= position <= 2;
      continue;
    }
    const bool is_compared = count < 4 || parent_count(site) == parent_count(frame);
    if (site->function->listing == SITES_N || (is_compared && !has_same_parents(frame, site))) return false;
    is_kept_by_construction &= count == 2 ? keeps_distance(site) : is_kind(site, SITES_3, 3);
  }
  return count == 4 || is_kept_by_construction || has_rigid_parents(built, frame);
}

static orr_status gather_constructions(const topology *top, const molecule *of, constructions *built) {
  EACH(term, of->interactions) {
    for (int end = 0; end < 2 && term->function->listing == CONSTRAINTS; end++)
      *map_at(top->context, &built->constrained, &(atom_pair){{term->atoms[end], term->atoms[!end]}},
              sizeof(atom_pair)) = 1;
    if (!is_site(term)) continue;
    interaction *site = &built->site_of[term->atoms[0]];
    if (site->function && (site->place.line != term->place.line || site->place.file != term->place.file))
      return reject_at(&top->source, term->place, "atom %d is already a virtual site", term->atoms[0] + 1);
    *site = *term;
  }
  return ORR_OK;
}

static orr_status check_masses(const topology *top, const molecule *of, const constructions *built) {
  for (int k = 0; k < of->atoms.count; k++) {
    const atom *member = &of->atoms.items[k];
    if (built->site_of[k].function && member->mass != 0)
      return reject_at(&top->source, member->place, "atom %d of %s is a virtual site, so its mass must be 0, not %g",
                       k + 1, of->name, member->mass);
    if (!built->site_of[k].function && member->mass <= 0)
      return reject_at(&top->source, member->place, "atom %d of %s has the mass %g, but is no virtual site", k + 1,
                       of->name, member->mass);
  }
  return ORR_OK;
}

static orr_status drop_fixed_terms(const topology *top, molecule *of, const constructions *built) {
  int64_t kept = 0;
  EACH(term, of->interactions) {
    const listing kind = term->function->listing;
    if ((term->function->flags & REMOVABLE) && is_fixed(built, term)) continue;
    for (int k = 0; k < atoms_in(kind) && (kind == CONSTRAINTS || kind == SETTLES); k++)
      if (built->site_of[term->atoms[k]].function)
        return reject_at(&top->source, term->place, "atom %d is a virtual site and cannot be constrained",
                         term->atoms[k] + 1);
    of->interactions.items[kept++] = *term;
  }
  of->interactions.count = kept;
  return ORR_OK;
}

orr_status settle_sites(const topology *top, molecule *of) {
  constructions built = {.site_of = orr->allocate(top->context, (size_t)of->atoms.count, sizeof *built.site_of)};
  ORR_TRY(gather_constructions(top, of, &built));
  ORR_TRY(check_masses(top, of, &built));
  ORR_TRY(drop_fixed_terms(top, of, &built));
  orr->release(top->context, built.site_of);
  map_release(top->context, &built.constrained);
  return ORR_OK;
}
