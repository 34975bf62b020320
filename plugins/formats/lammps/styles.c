/* styles.c: the styles of LAMMPS, as rows of Orrery's terms. Its springs have no factor of a half. */
#include "lammps.h"

#include <orrery/constants.h>

#define DEGREE (ORR_PI / 180)

static void add_row(data_file *file, const char *form, int arity, const int32_t *atoms, int columns,
                    const double *row) {
  static const char *const energies[] = {[2] = "bond", [3] = "angle", [4] = "torsion"};
  table_rows *rows = file->forms;
  while (rows->form && strcmp(rows->form, form) != 0) rows++;
  if (!rows->form)
    *rows = rows_of(file->context, form, strcmp(form, "urey-bradley") ? energies[arity] : "angle", arity, columns);
  append_row(rows, atoms, row);
}

#define ADD_ROW(file, form, arity, atoms, ...) \
  add_row(file, form, arity, atoms, sizeof((double[]){__VA_ARGS__}) / sizeof(double), (double[]){__VA_ARGS__})

static void add_spring(data_file *file, const char *form, const int32_t *atoms, const double *c) {
  const double length = file->units.length;
  ADD_ROW(file, form, 2, atoms, 2 * file->units.energy / (length * length) * c[0], length * c[1]);
}

static void harmonic_bond(data_file *file, const int32_t *atoms, const double *c) {
  add_spring(file, "harmonic-bond", atoms, c);
}

/* It has no energy, but a constraint can take its rest length. */
static void zero_bond(data_file *file, const int32_t *atoms, const double *c) {
  harmonic_bond(file, atoms, (double[]){0, c[0]});
}

static void morse_bond(data_file *file, const int32_t *atoms, const double *c) {
  const unit_system units = file->units;
  ADD_ROW(file, "morse-bond", 2, atoms, units.energy * c[0], c[1] / units.length, units.length * c[2]);
}

static void fene_bond(data_file *file, const int32_t *atoms, const double *c) {
  add_spring(file, "fene", atoms, (double[]){c[0] / 2, c[1]});
  ADD_ROW(file, "wca-bond", 2, atoms, file->units.length * c[3], file->units.energy * c[2]);
}

static const char *fene_fault(const coefficients *given) {
  return given->values[1] > 0 ? NULL : "the greatest length must be above 0";
}

static void harmonic_angle(data_file *file, const int32_t *atoms, const double *c) {
  ADD_ROW(file, "harmonic-angle", 3, atoms, 2 * file->units.energy * c[0], DEGREE * c[1]);
}

static void zero_angle(data_file *file, const int32_t *atoms, const double *c) {
  harmonic_angle(file, atoms, (double[]){0, c[0]});
}

static void charmm_angle(data_file *file, const int32_t *atoms, const double *c) {
  harmonic_angle(file, atoms, c);
  if (c[2] != 0) add_spring(file, "urey-bradley", (int32_t[]){atoms[0], atoms[2]}, c + 2);
}

static void cosine_squared_angle(data_file *file, const int32_t *atoms, const double *c) {
  ADD_ROW(file, "cosine-angle", 3, atoms, 2 * file->units.energy * c[0], DEGREE * c[1]);
}

/* K, n and a phase in degrees. */
static void one_cosine(data_file *file, const int32_t *atoms, const double *c) {
  ADD_ROW(file, "periodic-torsion", 4, atoms, file->units.energy * c[0], c[1], DEGREE * c[2]);
}

static const char *multiplicity_fault(double n) {
  return n >= 0 && n == rint(n) ? NULL : "the multiplicity must be a whole number, and not negative";
}

/* K, a sign and n. */
static void signed_cosine(data_file *file, const int32_t *atoms, const double *c) {
  one_cosine(file, atoms, (double[]){c[0], c[2], c[1] > 0 ? 0 : 180});
}

static const char *sign_fault(const coefficients *given) {
  return fabs(given->values[1]) == 1 ? multiplicity_fault(given->values[2]) : "the sign must be 1 or -1";
}

static const char *charmm_fault(const coefficients *given) {
  if (given->values[3] == 0) return multiplicity_fault(given->values[1]);
  return "a dihedral's weight for its 1-4 pair is not supported; it must be 0, with system.special_bonds for the pairs";
}

static void opls_dihedral(data_file *file, const int32_t *atoms, const double *c) {
  for (int n = 1; n <= 4; n++)
    if (c[n - 1] != 0) one_cosine(file, atoms, (double[]){c[n - 1] / 2, n, n % 2 ? 0 : 180});
}

static void fourier_dihedral(data_file *file, const int32_t *atoms, const double *c) {
  for (ptrdiff_t term = 0; term < (int)c[0]; term++) one_cosine(file, atoms, c + 1 + 3 * term);
}

static const char *fourier_fault(const coefficients *given) {
  const int terms = given->count / 3;
  if (given->count % 3 != 1 || given->values[0] != terms) return "expected a count, then that many times K, n and d";
  const char *fault = NULL;
  for (int term = 0; term < terms && !fault; term++) fault = multiplicity_fault(given->values[2 + 3 * term]);
  return fault;
}

static void multi_harmonic_dihedral(data_file *file, const int32_t *atoms, const double *c) {
  const double unit = file->units.energy;
  ADD_ROW(file, "ryckaert-bellemans", 4, atoms, unit * c[0], -unit * c[1], unit * c[2], -unit * c[3], unit * c[4], 0);
}

static void harmonic_improper(data_file *file, const int32_t *atoms, const double *c) {
  ADD_ROW(file, "harmonic-torsion", 4, atoms, 2 * file->units.energy * c[0], DEGREE * c[1]);
}

/* LAMMPS takes the angle without its sign. */
static const char *improper_fault(const coefficients *given) {
  return given->values[1] == 0 || given->values[1] == 180 ? NULL : "only a rest angle of 0 or 180 is supported";
}

static const char *well_fault(const coefficients *given) {
  return given->values[0] >= 0 && given->values[1] >= 0 ? NULL : "epsilon and sigma cannot be negative";
}

const style styles[] = {{ATOM, "lj/cut", 2, 3, NULL, well_fault},
                        {ATOM, "lj/cut/coul/long", 2, 3, NULL, well_fault},
                        {ATOM, "zero", 0, 0, NULL, NULL},
                        {BOND, "harmonic", 2, 2, harmonic_bond, NULL},
                        {BOND, "morse", 3, 3, morse_bond, NULL},
                        {BOND, "fene", 4, 4, fene_bond, fene_fault},
                        {BOND, "zero", 0, 1, zero_bond, NULL},
                        {ANGLE, "harmonic", 2, 2, harmonic_angle, NULL},
                        {ANGLE, "charmm", 4, 4, charmm_angle, NULL},
                        {ANGLE, "cosine/squared", 2, 2, cosine_squared_angle, NULL},
                        {ANGLE, "zero", 0, 1, zero_angle, NULL},
                        {DIHEDRAL, "harmonic", 3, 3, signed_cosine, sign_fault},
                        {DIHEDRAL, "charmm", 4, 4, one_cosine, charmm_fault},
                        {DIHEDRAL, "opls", 4, 4, opls_dihedral, NULL},
                        {DIHEDRAL, "fourier", 4, MAX_COEFFICIENTS, fourier_dihedral, fourier_fault},
                        {DIHEDRAL, "multi/harmonic", 5, 5, multi_harmonic_dihedral, NULL},
                        {DIHEDRAL, "zero", 0, 0, NULL, NULL},
                        {IMPROPER, "harmonic", 2, 2, harmonic_improper, improper_fault},
                        {IMPROPER, "cvff", 3, 3, signed_cosine, sign_fault},
                        {IMPROPER, "zero", 0, 0, NULL, NULL},
                        {0}};
