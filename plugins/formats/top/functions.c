/* functions.c: the function numbers of each directive, their parameters, and the rows that they become. */
#include "top.h"

#include <orrery/restraints.h>

static void write_urey_bradley(writer *to, const interaction *term, const double *values) {
  put_row(to, HARMONIC_ANGLE_TABLE, term->atoms, (double[]){values[1], values[0]});
  if (values[3] != 0)
    put_row(to, UREY_BRADLEY_TABLE, (int32_t[]){term->atoms[0], term->atoms[2]}, (double[]){values[3], values[2]});
}

/* Half of f1 (1 + cos phi) + f2 (1 - cos 2 phi) + f3 (1 + cos 3 phi) + f4 (1 - cos 4 phi), in powers of -cos phi. */
static void write_fourier(writer *to, const interaction *term, const double *values) {
  const double f1 = values[0], f2 = values[1], f3 = values[2], f4 = values[3];
  put_row(to, RYCKAERT_BELLEMANS_TABLE, term->atoms,
          (double[]){f2 + (f1 + f3) / 2, (3 * f3 - f1) / 2, 4 * f4 - f2, -2 * f3, -4 * f4, 0});
}

static void write_bending_torsion(writer *to, const interaction *term, const double *values) {
  double row[5];
  for (int n = 0; n < 5; n++) row[n] = values[0] * values[n + 1];
  put_row(to, BENDING_TORSION_TABLE, term->atoms, row);
}

static void write_point_restraint(writer *to, const interaction *term, const double *values) {
  put_row(to, POSITION_RESTRAINT_TABLE, term->atoms, (double[ORR_RESTRAINT_COLUMNS]){values[0], values[1], values[2]});
}

static void write_flat_restraint(writer *to, const interaction *term, const double *values) {
  static const char *const axes_of_shape[] = {"", "xyz", "xy", "x", "y", "z", "yz", "xz", "xy"};
  double row[ORR_RESTRAINT_COLUMNS] = {[ORR_RESTRAINT_RADIUS] = values[1]};
  for (const char *axis = axes_of_shape[(int)values[0]]; *axis; axis++) row[*axis - 'x'] = values[2];
  put_row(to, POSITION_RESTRAINT_TABLE, term->atoms, row);
}

#define BOND (CONNECTS | HAS_REST | REMOVABLE)
#define ANGLE (HAS_REST | REMOVABLE)

/* The parameters of pairs are kept as c12, c6 and the charges' part, whatever the line gave. */
static const function functions[] = {
    {BONDS, 1, "harmonic bond", 2, BOND | HAS_B_STATE, .table = HARMONIC_BOND_TABLE, {1, 0}},
    {BONDS, 2, "GROMOS bond", 2, BOND | HAS_B_STATE, .table = QUARTIC_BOND_TABLE, {1, 0}},
    {BONDS, 3, "Morse bond", 3, BOND | HAS_B_STATE, .table = MORSE_BOND_TABLE, {1, 2, 0}},
    {BONDS, 4, "cubic bond", .flags = UNSUPPORTED},
    {BONDS, 5, "connection", .flags = CONNECTS},
    {BONDS, 6, "harmonic potential", 2, HAS_REST | REMOVABLE | HAS_B_STATE, .table = SPRING_TABLE, {1, 0}},
    {BONDS, 7, "FENE bond", 2, CONNECTS | REMOVABLE, .table = FENE_TABLE, {1, 0}},
    {BONDS, 8, "tabulated bond", .flags = UNSUPPORTED},
    {BONDS, 9, "tabulated bond", .flags = UNSUPPORTED},
    {BONDS, 10, "restraint potential", 4, HAS_B_STATE, .table = FLAT_BOND_TABLE, {3, 0, 1, 2}},
    {PAIRS, 1, "pair", 2, HAS_B_STATE, .table = PAIR_TABLE, {0, 1, 2}},
    {PAIRS, 2, "pair with its own charges", 5, .table = PAIR_TABLE, {0, 1, 2}},
    {PAIRS_NB, 1, "nonbonded pair", 4, .table = PAIR_TABLE, {0, 1, 2}},
    {ANGLES, 1, "harmonic angle", 2, ANGLE | HAS_B_STATE, .degrees = 1, HARMONIC_ANGLE_TABLE, {1, 0}},
    {ANGLES, 2, "cosine angle", 2, ANGLE | HAS_B_STATE, .degrees = 1, COSINE_ANGLE_TABLE, {1, 0}},
    {ANGLES, 3, "cross bond-bond", .flags = UNSUPPORTED},
    {ANGLES, 4, "cross bond-angle", .flags = UNSUPPORTED},
    {ANGLES, 5, "Urey-Bradley angle", 4, ANGLE | HAS_B_STATE, .degrees = 1, .write = write_urey_bradley},
    {ANGLES, 6, "quartic angle", 6, ANGLE, .degrees = 1, QUARTIC_ANGLE_TABLE, {1, 2, 3, 4, 5, 0}},
    {ANGLES, 8, "tabulated angle", .flags = UNSUPPORTED},
    {ANGLES, 9, "linear angle", .flags = UNSUPPORTED},
    {ANGLES, 10, "restricted bending", 2, ANGLE | HAS_B_STATE, .degrees = 1, RESTRICTED_ANGLE_TABLE, {1, 0}},
    {DIHEDRALS, 1, "proper dihedral", 3, REMOVABLE | HAS_B_STATE, .degrees = 1, PERIODIC_TORSION_TABLE, {1, 2, 0}},
    {DIHEDRALS, 2, "improper dihedral", 2, REMOVABLE | HAS_B_STATE, .degrees = 1, HARMONIC_TORSION_TABLE, {1, 0}},
    {DIHEDRALS,
     3,
     "Ryckaert-Bellemans dihedral",
     6,
     HAS_B_STATE,
     .table = RYCKAERT_BELLEMANS_TABLE,
     {0, 1, 2, 3, 4, 5}},
    {DIHEDRALS, 4, "periodic improper dihedral", 3, HAS_B_STATE, .degrees = 1, PERIODIC_TORSION_TABLE, {1, 2, 0}},
    {DIHEDRALS, 5, "Fourier dihedral", 4, HAS_B_STATE, .write = write_fourier},
    {DIHEDRALS, 8, "tabulated dihedral", .flags = UNSUPPORTED},
    {DIHEDRALS, 9, "proper dihedral", 3, REMOVABLE | HAS_B_STATE, .degrees = 1, PERIODIC_TORSION_TABLE, {1, 2, 0}},
    {DIHEDRALS, 10, "restricted dihedral", 2, HAS_B_STATE, .degrees = 1, RESTRICTED_TORSION_TABLE, {1, 0}},
    {DIHEDRALS, 11, "combined bending-torsion", 6, HAS_B_STATE, .write = write_bending_torsion},
    {CMAP, 1, "CMAP", 1, .write = write_cmap},
    {CONSTRAINTS, 1, "constraint", 1, BOND | HAS_B_STATE, .table = CONSTRAINT_TABLE},
    {CONSTRAINTS, 2, "constraint", 1, HAS_REST | REMOVABLE | HAS_B_STATE, .table = CONSTRAINT_TABLE},
    {SETTLES, 1, "rigid water", 2, .table = WATER_TABLE, {0, 1}},
    {SITES_1, 1, "virtual site 1", 0, .write = write_site},
    {SITES_2, 1, "virtual site 2", 1, .write = write_site},
    {SITES_2, 2, "virtual site 2fd", 1, .write = write_site},
    {SITES_3, 1, "virtual site 3", 2, .write = write_site},
    {SITES_3, 2, "virtual site 3fd", 2, .write = write_site},
    {SITES_3, 3, "virtual site 3fad", 2, .degrees = 1, .write = write_site},
    {SITES_3, 4, "virtual site 3out", 3, .write = write_site},
    {SITES_4, 1, "obsolete virtual site 4fd", .flags = UNSUPPORTED},
    {SITES_4, 2, "virtual site 4fdn", 3, .write = write_site},
    {SITES_N, 1, "virtual site n", 1, .write = write_site}, /* one for each parent, with its weight */
    {POSITION_RESTRAINTS, 1, "position restraint", 3, HAS_B_STATE, .write = write_point_restraint},
    {POSITION_RESTRAINTS, 2, "flat-bottomed position restraint", 3, .write = write_flat_restraint},
    {DIHEDRAL_RESTRAINTS, 1, "dihedral restraint", 3, HAS_B_STATE, .degrees = 3, TORSION_RESTRAINT_TABLE, {2, 0, 1}},
};

int atoms_in(listing kind) {
  static const int counts[] = {[BONDS] = 2,
                               [PAIRS] = 2,
                               [PAIRS_NB] = 2,
                               [ANGLES] = 3,
                               [DIHEDRALS] = 4,
                               [CMAP] = 5,
                               [CONSTRAINTS] = 2,
                               [SETTLES] = 3,
                               [SITES_1] = 2,
                               [SITES_2] = 3,
                               [SITES_3] = 4,
                               [SITES_4] = 5,
                               [SITES_N] = 2,
                               [POSITION_RESTRAINTS] = 1,
                               [DIHEDRAL_RESTRAINTS] = 4};
  return counts[kind];
}

const function *find_function(listing kind, int number) {
  for (size_t k = 0; k < sizeof functions / sizeof *functions; k++)
    if (functions[k].listing == kind && functions[k].number == number) return &functions[k];
  return NULL;
}

orr_status read_function(const topology *top, listing kind, int index, const function **found) {
  int32_t number = 1;
  if (index < top->source.words.count) ORR_TRY(word_integer(&top->source, index, "a function number", &number));
  const bool is_mirrored_site = kind == SITES_3 && (number == -3 || number == -4);
  *found = find_function(kind, is_mirrored_site ? -number : number);
  if (*found) return ORR_OK;
  reject_line(&top->source, "GROMACS has no function %d under this directive", number);
  return ORR_BAD_INPUT;
}

int32_t store_values(topology *top, const double *values, int count) {
  for (int k = 0; k < count; k++) *APPEND(top->context, top->values) = values[k];
  return (int32_t)top->values.count - count;
}

void note_b_state(topology *top) {
  note_once(top, &top->has_noted_b_state,
            "there is a B state for free energies. State A is simulated, as in GROMACS with free-energy = no");
}

static orr_status check_values(const source *text, const function *of, const double *values) {
  if (of->listing == DIHEDRALS && of->table == PERIODIC_TORSION_TABLE &&
      (values[2] != rint(values[2]) || fabs(values[2]) > 1000))
    return reject_line(text, "expected a whole multiplicity of at most 1000, but found %g", values[2]);
  if (of->listing == CONSTRAINTS && values[0] <= 0)
    return reject_line(text, "expected a positive length, but found %g; flexible constraints are not supported",
                       values[0]);
  if (of->listing == SETTLES && !(values[1] > 0 && values[1] < 2 * values[0]))
    return reject_line(text, "O-H and H-H distances of %g and %g nm make no triangle", values[0], values[1]);
  if (of->listing != POSITION_RESTRAINTS) return ORR_OK;
  if (of->number == 2 && (values[0] != rint(values[0]) || values[0] < 1 || values[0] > 8))
    return reject_line(text, "expected a geometry from 1 to 8, but found %g", values[0]);
  if (values[2] < 0 || (of->number == 1 && (values[0] < 0 || values[1] < 0)))
    return reject_line(text, "the force constant of a position restraint must not be negative");
  return ORR_OK;
}

/* The elastic networks of martinize end their lines with CONSTANT*FACTOR, of which grompp reads the constant. */
static bool parse_product(topology *top, const char *word, double *value) {
  char *rest;
  double factor;
  *value = strtod(word, &rest);
  if (rest == word || *rest != '*' || !isfinite(*value) || !parse_real(rest + 1, &factor)) return false;
  if (factor != 1) note_once(top, &top->has_noted_factor, "as in grompp, the factor after * is ignored");
  return true;
}

/* As in grompp, text may follow the parameters with no semicolon. Martini files put a force constant, meant for
 * [ bonds ], where a constraint has its B state. */
orr_status read_values(topology *top, const function *of, int first, int32_t *values) {
  const source *text = &top->source;
  const int wanted = of->value_count;
  double given[2 * MAX_VALUES + 1] = {0};
  int count = 0;
  while (count <= 2 * wanted && first + count < text->words.count &&
         parse_real(word_at(top, first + count), &given[count]))
    count++;
  if (count == wanted - 1 && first + count < text->words.count)
    count += parse_product(top, word_at(top, first + count), &given[count]);
  if (count < wanted && first + count < text->words.count) return word_real(text, first + count, "a parameter", given);
  if (count != wanted && (count != 2 * wanted || !(of->flags & HAS_B_STATE)))
    return reject_line(text, "expected %d parameters for function %d (%s), but found %d", wanted, of->number, of->name,
                       (int)text->words.count - first);
  ORR_TRY(check_values(text, of, given));
  for (int k = 0; k < wanted; k++) {
    if (count > wanted && given[wanted + k] != given[k] && of->listing != CONSTRAINTS) note_b_state(top);
    if (of->degrees >> k & 1) given[k] *= ORR_PI / 180;
  }
  *values = store_values(top, given, wanted);
  return ORR_OK;
}
