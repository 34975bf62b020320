/* pme.h: the host side of mesh Ewald. It computes in double precision with the kernels' own formulas. */
#ifndef PME_PME_H
#define PME_PME_H

#define ORR_DOUBLE 1
#include "influence.h"

#include <orrery/plugin.h>

enum { PME_MAX_TERMS = 20 }; /* as many as a polynomial of the pair loop holds */

/* Coulomb's law is split by a function chi of x = r / cutoff: the sum of legendre[n] L_2n(x), with legendre[0] = 1.
 * The mesh carries the potential (integral of chi from 0 to x) / r. chi(1) = 0 keeps the force continuous. */
typedef struct {
  int terms;
  double legendre[PME_MAX_TERMS];
} pme_split;

typedef struct {
  int support, degree;
  mesh_window pieces;
} pme_window;

typedef struct {
  pme_split split;
  pme_window window;
  int size[3];
} pme_setting;

static inline size_t pme_point_count(const int size[3]) {
  return (size_t)size[0] * (size_t)size[1] * (size_t)size[2];
}

static inline size_t pme_axis_points(const int size[3]) {
  return (size_t)size[0] + (size_t)size[1] + (size_t)size[2];
}

/* Fills in the first `count` Legendre polynomials at x; `count` is at least 2. */
static inline void pme_legendre(double x, int count, double *values) {
  values[0] = 1, values[1] = x;
  for (int n = 2; n < count; n++) values[n] = ((2 * n - 1) * x * values[n - 1] - (n - 1) * values[n - 2]) / n;
}

/* A link of the mesh's chain of short launches. */
static inline void pme_emit_items(orr_context *context, const char *op, int count, const orr_binding *with) {
  orr->emit(context, &(orr_call){op, with, count, .harmless = true, .urgent = true});
}

/* shapes.c: splits and windows. A prolate's bandwidth is its usual parameter c. */
extern const pme_split pme_split_a, pme_split_b;
extern const pme_window pme_window_a, pme_window_b;
pme_split pme_prolate_split(double bandwidth);
pme_window pme_prolate_window(int support, double bandwidth);

/* methods.c: the families of settings, from the cheapest to the most exact. */
enum { PME_METHODS = 6 };
#define PME_LEAST_RESOLUTION 3.5
#define PME_MOST_RESOLUTION 14.0

typedef struct {
  int size[3];
  double resolution; /* mesh spacings in a cutoff, along the coarsest axis */
} pme_mesh;

int pme_method_support(int method);
/* The force error in a watery system, as a fraction of the probe's force scale. */
double pme_expected_error(int method, double resolution);
pme_setting pme_make_setting(int method, pme_mesh mesh);

/* tables.c: what kernels need of a setting. */
typedef struct {
  double energy[PME_MAX_TERMS], force[PME_MAX_TERMS]; /* by power of r^2, as in orrery/kernel/pair.h */
} pme_polynomials;

pme_polynomials pme_pair_polynomials(const pme_split *split, double cutoff);
/* The energy of the background that cancels a net charge, times the volume. */
double pme_background(const pme_split *split, double cutoff, double net_charge);
void pme_tabulate_transform(const pme_split *split, mesh_cubic table[MESH_TRANSFORM_STEPS]);
/* Fills pme_axis_points values; see mesh_spectrum. */
void pme_tabulate_deconvolution(const pme_setting *setting, double *table);
/* Counts of the charge mesh in 1 e. */
double pme_charge_scale(const pme_window *window, double largest_charge, bool is_double);

/* probe.c: a disturbed copy of the charges, on which settings are tried. */
typedef struct pme_sample pme_sample;
typedef struct {
  orr_context *context;
  double cutoff;
  orr_box box;
  int site_count, sample_count;
  orr_site *sites; /* the charged atoms, sorted by cell */
  pme_sample *samples;
  double force_scale; /* kJ/mol/nm: errors are about proportional to this */
} pme_probe;

/* The system must have a charge. */
pme_probe pme_create_probe(orr_context *context, double cutoff);
void pme_destroy_probe(pme_probe *probe);
/* Takes a setting's forces as the true ones. */
void pme_set_reference(pme_probe *probe, const pme_setting *setting);
/* The RMS length of the error in a charged atom's force, in kJ/mol/nm. */
double pme_measure_error(const pme_probe *probe, const pme_setting *setting);

/* potential.c: the probe's potential on a setting's mesh, which the caller releases, and the force that it exerts. */
double *pme_solve_potential(const pme_probe *probe, const pme_setting *setting);
orr_vec pme_gather_force(const pme_probe *probe, const pme_setting *setting, const double *potential, orr_site site);

/* choose.c: the cheapest setting whose error at the present positions is within `force_error`. */
typedef struct {
  int method; /* checkpoints store it, so the methods keep their numbers */
  pme_mesh mesh;
  double error; /* as measured, kJ/mol/nm */
} pme_choice;

orr_status pme_choose(orr_context *context, double cutoff, double force_error, pme_choice *choice);
void pme_edge_lengths(orr_context *context, double lengths[3]);

/* exclusions.c: makes the array "far_exclusions" of the excluded pairs that might part beyond the cutoff, if there are
 * any, and fills in `rows`, which must last. */
void pme_list_far_exclusions(orr_context *context, double cutoff, orr_rows *rows);

/* slabs.c: the transform of a mesh that is distributed over the ranks of a divided system. */
typedef struct pme_slabs pme_slabs;
typedef struct {
  int first_y, count_y; /* as in mesh_spectrum */
} pme_own_modes;

/* Makes "spectrum", and fills in `modes`. */
pme_slabs *pme_create_slabs(orr_context *context, const int size[3], pme_own_modes *modes);
void pme_destroy_slabs(pme_slabs *slabs); /* accepts NULL */
/* Tells all ranks each one's part of the mesh. The transforms of a step need it. */
void pme_emit_parts(orr_context *context, pme_slabs *slabs);
/* From "charge_mesh", which it clears, to "spectrum"; and from that to this rank's part of "potential_mesh". */
void pme_emit_slabs_forward(orr_context *context, pme_slabs *slabs);
void pme_emit_slabs_back(orr_context *context, pme_slabs *slabs);

/* convolution.c */
typedef struct {
  int size[3];
  pme_own_modes modes;
  pme_slabs *slabs; /* NULL if each rank transforms the whole mesh */
} pme_convolution;

/* It replaces any earlier one in `made`. */
void pme_create_convolution(orr_context *context, const int size[3], bool is_distributed, pme_convolution *made);
void pme_emit_influence(orr_context *context, const pme_convolution *convolution);
/* With `sums`, it also adds the mesh's energy and virial. */
void pme_emit_convolution(orr_context *context, const pme_convolution *convolution, bool sums);

#endif
