/* probe.c: measures the force error of a setting on the system at hand. The bare Coulomb force of a pair is the same
 * in every setting, so only the mesh and the pair polynomial are compared, and exclusions do not matter. */
#include "pme.h"

#include <orrery/cell.h>
#include <orrery/kernel/images.h>

enum { MOST_SAMPLES = 3000 };

/* Errors cancel on a lattice but not in the run that follows, so atoms are first moved this far, RMS, in nm. */
static const double disturbance = 0.02;

struct pme_sample {
  orr_site site;
  orr_vec moment[PME_MAX_TERMS - 1]; /* sums over neighbors of q r^(2 k) times the separation */
  double squared_charges;            /* of the neighbors and the site itself */
  orr_vec reference;
};

/* Cells at least a cutoff wide; the sites of cell c are those from starts[c] up to starts[c + 1]. */
typedef struct {
  int size[3];
  int *starts;
} cell_grid;

/* Uniform in [0, 1), from a linear congruential generator, so that every platform draws the same. */
static double draw(uint64_t *state) {
  *state = *state * 6364136223846793005U + 1442695040888963407U;
  return (double)(*state >> 11) * 0x1p-53;
}

static orr_unsigned ticks_of(double fraction) {
  return (orr_unsigned)llrint((fraction - rint(fraction)) * 0x1p63) << 1;
}

static orr_site disturbed_site(const double box[3][3], const double position[3], double charge, uint64_t *random) {
  double moved[3], fraction[3];
  for (int k = 0; k < 3; k++) moved[k] = position[k] + disturbance * (2 * draw(random) - 1);
  orr_cell_fractions(box, moved, fraction);
  return (orr_site){ticks_of(fraction[0]), ticks_of(fraction[1]), ticks_of(fraction[2]), charge};
}

/* Fills in the probe's box and its count of sites, which are returned in input order. */
static orr_site *copy_charges(pme_probe *probe, uint64_t *random) {
  const orr_system *system = orr->system(probe->context);
  double(*position)[3] = orr->allocate(probe->context, (size_t)system->atom_count, sizeof *position), box[3][3];
  orr_site *sites = orr->allocate(probe->context, (size_t)system->atom_count, sizeof *sites);
  orr->positions(probe->context, position, box);
  for (int atom = 0; atom < system->atom_count; atom++)
    if (system->charge[atom] != 0)
      sites[probe->site_count++] = disturbed_site(box, position[atom], system->charge[atom], random);
  orr->release(probe->context, position);
  probe->box = (orr_box){.edges = {box[0][0], box[1][1], box[2][2], box[1][0], box[2][0], box[2][1]}};
  orr_refresh_box(&probe->box);
  return sites;
}

/* The cell that lies a step of -1, 0 or 1 along each axis from the site's. */
static int cell_near(const cell_grid *grid, orr_site site, int step_x, int step_y, int step_z) {
  const int *size = grid->size;
  const int x = (mesh_first(site.x, size[0]) + step_x + size[0]) % size[0];
  const int y = (mesh_first(site.y, size[1]) + step_y + size[1]) % size[1];
  const int z = (mesh_first(site.z, size[2]) + step_z + size[2]) % size[2];
  return (x * size[1] + y) * size[2] + z;
}

static cell_grid sort_into_cells(pme_probe *probe, const orr_site *unsorted) {
  const double width[3] = {probe->box.width.x, probe->box.width.y, probe->box.width.z};
  cell_grid grid;
  for (int k = 0; k < 3; k++) grid.size[k] = (int)fmax(1, fmin(width[k] / probe->cutoff, cbrt(probe->site_count)));
  const size_t cells = pme_point_count(grid.size);
  grid.starts = orr->allocate(probe->context, cells + 2, sizeof *grid.starts);
  probe->sites = orr->allocate(probe->context, (size_t)probe->site_count, sizeof *probe->sites);
  for (int k = 0; k < probe->site_count; k++) grid.starts[cell_near(&grid, unsorted[k], 0, 0, 0) + 2]++;
  for (size_t cell = 0; cell < cells; cell++) grid.starts[cell + 2] += grid.starts[cell + 1];
  for (int k = 0; k < probe->site_count; k++)
    probe->sites[grid.starts[cell_near(&grid, unsorted[k], 0, 0, 0) + 1]++] = unsorted[k];
  return grid;
}

static void add_neighbors(const pme_probe *probe, int begin, int end, orr_vec shift, pme_sample *sample) {
  for (int other = begin; other < end; other++) {
    const orr_vec separation = orr_plus(orr_separation(probe->box.tick, sample->site, probe->sites[other]), shift);
    const double r2 = orr_dot(separation, separation);
    if (r2 >= probe->cutoff * probe->cutoff) continue;
    double factor = probe->sites[other].charge;
    sample->squared_charges += factor * factor;
    for (int k = 0; k < PME_MAX_TERMS - 1; k++, factor *= r2)
      sample->moment[k] = orr_plus_times(sample->moment[k], factor, separation);
  }
}

static void sum_moments(const pme_probe *probe, const cell_grid *grid, pme_sample *sample) {
  const orr_images images = orr_images_within(&probe->box, probe->cutoff);
  for (int x = 0; x < orr_min_int(3, grid->size[0]); x++)
    for (int y = 0; y < orr_min_int(3, grid->size[1]); y++)
      for (int z = 0; z < orr_min_int(3, grid->size[2]); z++) {
        const int cell = cell_near(grid, sample->site, x - 1, y - 1, z - 1);
        for (int image = -images.last; image <= images.last; image++)
          add_neighbors(probe, grid->starts[cell], grid->starts[cell + 1], orr_image_shift(&probe->box, images, image),
                        sample);
      }
}

/* One site is drawn from each equal stretch of the sorted ones, which covers the box evenly. */
static void take_samples(pme_probe *probe, const cell_grid *grid, uint64_t *random) {
  const int count = probe->sample_count = orr_min_int(probe->site_count, MOST_SAMPLES);
  probe->samples = orr->allocate(probe->context, (size_t)count, sizeof *probe->samples);
  for (int64_t k = 0; k < count; k++) {
    const int64_t begin = k * probe->site_count / count, end = (k + 1) * probe->site_count / count;
    probe->samples[k].site = probe->sites[begin + (int64_t)(draw(random) * (double)(end - begin))];
  }
#pragma omp parallel for num_threads(orr->target(probe->context)->threads)
  for (int k = 0; k < count; k++) sum_moments(probe, grid, &probe->samples[k]);
}

/* The RMS force from the charges within the cutoff, if they all sat at that distance in random directions. */
static double typical_force(const pme_probe *probe) {
  double sum = 0;
  for (const pme_sample *sample = probe->samples; sample < probe->samples + probe->sample_count; sample++)
    sum += sample->site.charge * sample->site.charge * sample->squared_charges;
  return ORR_COULOMB * sqrt(sum / probe->sample_count) / (probe->cutoff * probe->cutoff);
}

pme_probe pme_create_probe(orr_context *context, double cutoff) {
  pme_probe probe = {.context = context, .cutoff = cutoff};
  uint64_t random = 1;
  orr_site *unsorted = copy_charges(&probe, &random);
  const cell_grid grid = sort_into_cells(&probe, unsorted);
  orr->release(context, unsorted);
  take_samples(&probe, &grid, &random);
  orr->release(context, grid.starts);
  probe.force_scale = typical_force(&probe);
  return probe;
}

void pme_destroy_probe(pme_probe *probe) {
  orr->release(probe->context, probe->sites);
  orr->release(probe->context, probe->samples);
}

/* The force on each sample, less the bare force of its neighbors. The caller releases it. */
static orr_vec *sample_forces(const pme_probe *probe, const pme_setting *setting) {
  const pme_polynomials polynomials = pme_pair_polynomials(&setting->split, probe->cutoff);
  double *potential = pme_solve_potential(probe, setting);
  orr_vec *forces = orr->allocate(probe->context, (size_t)probe->sample_count, sizeof *forces);
  for (int k = 0; k < probe->sample_count; k++) {
    const pme_sample *sample = &probe->samples[k];
    forces[k] = pme_gather_force(probe, setting, potential, sample->site);
    for (int power = 0; power < setting->split.terms - 1; power++)
      forces[k] = orr_plus_times(forces[k], -ORR_COULOMB * sample->site.charge * polynomials.force[power],
                                 sample->moment[power]);
  }
  orr->release(probe->context, potential);
  return forces;
}

void pme_set_reference(pme_probe *probe, const pme_setting *setting) {
  orr_vec *forces = sample_forces(probe, setting);
  for (int k = 0; k < probe->sample_count; k++) probe->samples[k].reference = forces[k];
  orr->release(probe->context, forces);
}

double pme_measure_error(const pme_probe *probe, const pme_setting *setting) {
  orr_vec *forces = sample_forces(probe, setting);
  double sum = 0;
  for (int k = 0; k < probe->sample_count; k++) {
    const orr_vec error = orr_minus(forces[k], probe->samples[k].reference);
    sum += orr_dot(error, error);
  }
  orr->release(probe->context, forces);
  return sqrt(sum / probe->sample_count);
}
