/* cuts.c: where the box is cut. The cuts follow counts and never timings, so that a run repeats bit for bit. */
#include "domains.h"

#include <orrery/cell.h>
#include <string.h>

enum { BIN_BITS = 12, BINS = 1 << BIN_BITS, VACUUM_BINS = 32 };
/* The share of an imbalance that one move of a cut takes away, and the most of a domain's width that it may take. */
static const double gain = 0.7, longest_move = 0.25;
/* The least share of a domain's width that counts as filled, so that a few atoms do not seem dense. */
static const double least_filled = 1.0 / 32;

size_t cuts_words(int ranks) {
  return 3 * ((size_t)ranks + 1);
}

static uint32_t *low_of(const domain_cuts *cuts, int rank, int axis) {
  return (uint32_t *)cuts + 3 * ((ptrdiff_t)rank + 1) + axis;
}

/* Between the ranks of neighboring parts along an axis. */
static int stride_of(const domain_cuts *cuts, int axis) {
  return axis == 0 ? cuts->parts[1] * cuts->parts[2] : axis == 1 ? cuts->parts[2] : 1;
}

static int part_of(const domain_cuts *cuts, int rank, int axis) {
  return rank / stride_of(cuts, axis) % cuts->parts[axis];
}

/* For all the ranks that share this one's part, which must be the first of them. */
static void set_low(domain_cuts *cuts, int rank, int axis, uint32_t low) {
  for (int k = 0; k < stride_of(cuts, axis); k++) *low_of(cuts, rank + k, axis) = low;
}

orr_region region_of(const domain_cuts *cuts, int rank) {
  orr_region region;
  for (int axis = 0; axis < 3; axis++) {
    const bool is_last = part_of(cuts, rank, axis) == cuts->parts[axis] - 1;
    region.low[axis] = *low_of(cuts, rank, axis);
    region.extent[axis] = (is_last ? UINT32_MAX : *low_of(cuts, rank + stride_of(cuts, axis), axis)) - region.low[axis];
  }
  return region;
}

/* The nearer way round decides. Where both are as near, the ranks take turns, as on a chequerboard. */
bool takes_pairs(const domain_cuts *cuts, int rank, int other) {
  int axis = 0;
  while (axis < 2 && part_of(cuts, rank, axis) == part_of(cuts, other, axis)) axis++;
  const int parts = cuts->parts[axis], ahead = (part_of(cuts, other, axis) - part_of(cuts, rank, axis) + parts) % parts;
  if (2 * ahead != parts) return rank != other && 2 * ahead < parts;
  int turn = axis;
  for (int k = 0; k < 3; k++) turn += part_of(cuts, SMALLER(rank, other), k);
  return (turn % 2 == 0) == (rank < other);
}

/* The area that a cut across each axis adds to the halos, up to a common factor. Empty stretches do not count, and one
 * cut can go through them for nothing. */
static void choose_parts(orr_sim *sim, const double box[3][3], const uint32_t (*coarse)[3], int32_t parts[3]) {
  double filled[3];
  bool has_gap[3];
  for (int axis = 0; axis < 3; axis++) {
    uint32_t occupied = 0;
    for (int atom = 0; atom < sim->system.atom_count; atom++)
      occupied |= 1U << orr_cell_of(coarse[atom][axis], VACUUM_BINS);
    filled[axis] = orr_cell_width(box, axis) * __builtin_popcount(occupied) / VACUUM_BINS;
    has_gap[axis] = orr_cell_width(box, axis) - filled[axis] > host_number(sim_context(sim), "halo_radius", 0);
  }
  const int ranks = sim->domain.network->size;
  double least = INFINITY;
  for (int a = ranks; a > 0; a--)
    for (int rest = ranks / a, b = rest; b > 0; b--) {
      const int32_t tried[3] = {a, b, rest / b};
      double area = 0;
      for (int axis = 0; axis < 3; axis++) area += tried[axis] > 1 ? (tried[axis] - has_gap[axis]) / filled[axis] : 0;
      if (a * b * tried[2] == ranks && area < 0.999 * least) least = area, memcpy(parts, tried, sizeof tried);
    }
}

static void cut_at_quantiles(domain_cuts *cuts, int first_rank, int axis, const int32_t *histogram) {
  int64_t total = 0, below = 0;
  for (int bin = 0; bin < BINS; bin++) total += histogram[bin];
  for (int part = 1, bin = 0; part < cuts->parts[axis]; part++) {
    while (bin < BINS - 1 && (2 * below + histogram[bin]) * cuts->parts[axis] < 2 * total * part)
      below += histogram[bin++];
    set_low(cuts, first_rank + part * stride_of(cuts, axis), axis, (uint32_t)bin << (32 - BIN_BITS));
  }
}

void choose_cuts(orr_sim *sim, const double box[3][3], const uint32_t (*coarse)[3]) {
  orr_context *core = sim_context(sim);
  const int ranks = sim->domain.network->size;
  domain_cuts *cuts = sim->division->cuts = host_allocate(core, cuts_words(ranks), sizeof(int32_t));
  choose_parts(sim, box, coarse, cuts->parts);
  for (int axis = 0; axis < 3; axis++) {
    const int span = cuts->parts[axis] * stride_of(cuts, axis); /* of the ranks that one set of cuts parts */
    int32_t(*histograms)[BINS] = host_allocate(core, (size_t)(ranks / span), sizeof *histograms);
    for (const uint32_t(*at)[3] = coarse; at < coarse + sim->system.atom_count; at++)
      histograms[home_of(cuts, (*at)[0], (*at)[1], (*at)[2]) / span][(*at)[axis] >> (32 - BIN_BITS)]++;
    for (int first = 0; first < ranks; first += span) cut_at_quantiles(cuts, first, axis, histograms[first / span]);
    host_release(core, histograms);
  }
}

static double load_of_part(const domain_cuts *cuts, const int64_t *loads, int rank, int axis) {
  double load = 0;
  for (int k = 0; k < stride_of(cuts, axis); k++) load += (double)loads[rank + k];
  return load;
}

/* Load per tick where the part has atoms. Counting its empty space would make the cuts overshoot, and swing. */
static double density_of_part(const division *parts, const int64_t *loads, int rank, int axis, double width) {
  double filled = least_filled * width;
  for (int k = 0; k < stride_of(parts->cuts, axis); k++) filled = fmax(filled, parts->bounds[rank + k].extent[axis]);
  return (load_of_part(parts->cuts, loads, rank, axis) + 1) / (fmin(filled, width) + 1);
}

/* A cut moves as if both sides were as dense as the denser. */
static void move_cuts(const division *divided, const int64_t *loads, int first_rank, int axis) {
  domain_cuts *cuts = divided->cuts;
  const int stride = stride_of(cuts, axis), parts = cuts->parts[axis];
  double total = 0, below = 0, width_before = region_of(cuts, first_rank).extent[axis];
  for (int part = 0; part < parts; part++) total += load_of_part(cuts, loads, first_rank + part * stride, axis);
  for (int part = 1; part < parts; part++) {
    const int rank = first_rank + part * stride;
    const double width_after = region_of(cuts, rank).extent[axis];
    below += load_of_part(cuts, loads, rank - stride, axis);
    const double density = fmax(density_of_part(divided, loads, rank - stride, axis, width_before),
                                density_of_part(divided, loads, rank, axis, width_after));
    const double move = gain * (total * part / parts - below) / density;
    set_low(cuts, rank, axis,
            (uint32_t)(*low_of(cuts, rank, axis) +
                       fmax(-longest_move * width_before, fmin(move, longest_move * width_after))));
    width_before = width_after;
  }
}

void balance_domains(orr_sim *sim) {
  const orr_network *network = sim->domain.network;
  domain_cuts *cuts = sim->division->cuts;
  int64_t own = 0, *loads = host_allocate(sim_context(sim), (size_t)network->size, sizeof *loads);
  download_bytes(sim, sim->division->load, &own);
  own += sim->division->frame.public.own_atoms;
  network->gather(&own, sizeof own, loads);
  double total = 0, most = 1;
  for (int rank = 0; rank < network->size; rank++) total += (double)loads[rank], most = fmax(most, (double)loads[rank]);
  sim->division->balance = total / network->size / most;
  for (int axis = 0; axis < 3; axis++)
    for (int first = 0; first < network->size; first += cuts->parts[axis] * stride_of(cuts, axis))
      move_cuts(sim->division, loads, first, axis);
  host_release(sim_context(sim), loads);
}

void sim_describe_domains(const orr_sim *sim, char *text, size_t size) {
  const division *parts = sim->division;
  const orr_domain_frame *frame = &parts->frame.public;
  const int length =
      snprintf(text, size, "%d x %d x %d; the first has %d atoms and a halo of %d", parts->cuts->parts[0],
               parts->cuts->parts[1], parts->cuts->parts[2], frame->own_atoms, frame->halo_atoms);
  if (parts->balance > 0 && (size_t)length < size)
    snprintf(text + length, size - (size_t)length, "; the mean load is %.0f %% of the largest", 100 * parts->balance);
}
