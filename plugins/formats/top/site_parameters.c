/* site_parameters.c: derives a virtual site's parameters from the rest lengths and angles of the terms around it.
 * A missing length or angle reads NaN, and so spoils the result. */
#include "top.h"

typedef struct {
  const topology *top;
  const molecule *molecule;
  map values_of_atoms;
} geometry;

typedef struct {
  int32_t atoms[3];
} chain;

static chain chain_of(int32_t first, int32_t middle, int32_t last) {
  return first < last ? (chain){{first, middle, last}} : (chain){{last, middle, first}};
}

static double angle_of(const geometry *rest, int32_t first, int32_t middle, int32_t last) {
  const chain key = chain_of(first, middle, last);
  const int32_t values = map_get(&rest->values_of_atoms, &key, sizeof key);
  return values == ABSENT ? NAN : rest->top->values.items[values];
}

static double length_of(const geometry *rest, int32_t first, int32_t last) {
  return angle_of(rest, first, ABSENT, last);
}

static void gather_geometry(geometry *rest) {
  EACH(term, rest->molecule->interactions) {
    if (!(term->function->flags & HAS_REST)) continue;
    const int32_t *atoms = term->atoms;
    const chain key = term->function->listing == ANGLES ? chain_of(atoms[0], atoms[1], atoms[2])
                                                        : chain_of(atoms[0], ABSENT, atoms[1]);
    int32_t *values = map_at(rest->top->context, &rest->values_of_atoms, &key, sizeof key);
    if (*values == ABSENT) *values = term->values;
  }
}

static bool is_dummy_mass(const geometry *rest, int32_t index) {
  const char *type = rest->top->atom_types.items[rest->molecule->atoms.items[index].type].name;
  return !strncasecmp(type, "MNH", 3) || !strncasecmp(type, "MCH3", 4);
}

/* A rotating CH3, NH3 or NH2 group is built from its anchor i and two dummy masses j and k, which its central atom
 * follows in the file. `turn` is the site's angle around the group's axis, from the side of j. */
static void derive_rotor(const geometry *rest, const int32_t *atoms, double turn, double *values) {
  const int32_t site = atoms[0], i = atoms[1], j = atoms[2], k = atoms[3], centre = (j > k ? j : k) + 1;
  const double arm = length_of(rest, i, j) == length_of(rest, i, k) ? length_of(rest, i, j) : NAN;
  const double mass_radius = length_of(rest, j, k) / 2, mass_height = sqrt(arm * arm - mass_radius * mass_radius);
  double height = length_of(rest, i, centre), radius = 0;
  if (site != centre) {
    const double bond = length_of(rest, centre, site), angle = angle_of(rest, i, centre, site);
    height -= bond * cos(angle);
    radius = bond * sin(angle);
  }
  values[0] = (height / mass_height + radius * cos(turn) / mass_radius) / 2;
  values[1] = (height / mass_height - radius * cos(turn) / mass_radius) / 2;
  values[2] = radius * sin(turn) / (2 * mass_height * mass_radius);
}

/* The length of the bond from i to a parent, along and across the bond from i to the site. */
static double along(const geometry *rest, const int32_t *atoms, int parent) {
  return length_of(rest, atoms[1], atoms[parent]) * cos(angle_of(rest, atoms[0], atoms[1], atoms[parent]));
}

static double across(const geometry *rest, const int32_t *atoms, int parent) {
  return length_of(rest, atoms[1], atoms[parent]) * sin(angle_of(rest, atoms[0], atoms[1], atoms[parent]));
}

/* Solves for a rij + b rik from the site's dot products with both, and puts the rest of its bond below that plane. */
static void derive_out_of_plane(const geometry *rest, const int32_t *atoms, double *values) {
  const double bond = length_of(rest, atoms[0], atoms[1]);
  const double ij = length_of(rest, atoms[1], atoms[2]), ik = length_of(rest, atoms[1], atoms[3]);
  const double overlap = ij * ik * cos(angle_of(rest, atoms[2], atoms[1], atoms[3]));
  const double area2 = ij * ij * ik * ik - overlap * overlap;
  const double on_j = bond * along(rest, atoms, 2), on_k = bond * along(rest, atoms, 3);
  values[0] = (on_j * ik * ik - on_k * overlap) / area2;
  values[1] = (on_k * ij * ij - on_j * overlap) / area2;
  values[2] = -sqrt((bond * bond - values[0] * on_j - values[1] * on_k) / area2);
}

static void derive(const geometry *rest, const interaction *site, double values[3]) {
  enum { LINEAR = 1, FIXED_DISTANCE = 2, FIXED_ANGLE = 3, OUT_OF_PLANE = 4 };
  const int32_t *atoms = site->atoms;
  const int number = site->function->listing == SITES_3 ? site->function->number : 0;
  const double bond = length_of(rest, atoms[0], atoms[1]), side = site->values == TO_DERIVE_MIRRORED ? -1 : 1;
  if (site->function->listing == SITES_4) {
    values[0] = along(rest, atoms, 2) / along(rest, atoms, 3);
    values[1] = along(rest, atoms, 2) / along(rest, atoms, 4);
    values[2] = bond;
  } else if (number == FIXED_DISTANCE) {
    values[0] = across(rest, atoms, 2) / (across(rest, atoms, 2) + across(rest, atoms, 3));
    values[1] = -bond;
  } else if (number == FIXED_ANGLE) {
    values[0] = side * angle_of(rest, atoms[0], atoms[1], atoms[2]);
    values[1] = bond;
  } else if (number && is_dummy_mass(rest, atoms[2]) && is_dummy_mass(rest, atoms[3])) {
    derive_rotor(rest, atoms, number == LINEAR ? 0 : side * 2 * ORR_PI / 3, values);
  } else if (number == OUT_OF_PLANE) {
    derive_out_of_plane(rest, atoms, values);
    values[2] *= side;
  } else {
    values[0] = NAN;
  }
}

orr_status derive_site_parameters(topology *top, molecule *of) {
  geometry rest = {.top = top, .molecule = of};
  EACH(term, of->interactions) {
    if (term->values >= 0) continue;
    if (!rest.values_of_atoms.count) gather_geometry(&rest);
    double values[3] = {0};
    derive(&rest, term, values);
    if (!isfinite(values[0] + values[1] + values[2]))
      return reject_at(
          &top->source, term->place,
          "this %s has no parameters, and the bonds, constraints and angles around atom %d do not determine them",
          term->function->name, term->atoms[0] + 1);
    term->values = store_values(top, values, 3);
  }
  map_release(top->context, &rest.values_of_atoms);
  return ORR_OK;
}
