/* plugin.c: cluster pair lists for a periodic box.
 *
 * The device checks displacements at every step. It prunes by itself, and stops the run if the wide list expires. A
 * stop costs a round trip to the host, so the wide list is also remade at a period that is kept just short of its life.
 */
#include "grid.h"
#include "shared.h"

#include <inttypes.h>
#include <orrery/cell.h>
#include <orrery/pairs.h>
#include <orrery/plugin.h>

/* Each is the shortest that cuts ORR_CHECKPOINT_STEPS into some number of parts. */
static const int periods[] = {1, 2, 4, 5, 8, 10, 13, 17, 20, 25, 29, 34, 40, 50, 67, 100, 200};
enum {
  PERIOD_COUNT = sizeof periods / sizeof *periods,
  FIRST_PERIOD = 8,
  EPOCHS_OF_DOUBT = 10,
  PRUNE_WARPS_PER_MULTIPROCESSOR = 100
};

typedef struct {
  double skin, inner_skin, caution;
  sort_grid grid;
  int zones, own_slots, sorted_slots; /* see axes.h */
  int row_stride, cluster_exclusions;
  int32_t in_dynamics;
  int period;          /* an index into `periods` */
  int64_t trusts_from; /* the period does not grow before this step */
  orr_array *risk, *total_risk, *peak_risk;
} clusters;

static const orr_parameter parameters[] = {
    {"skin", ORR_NUMBER, offsetof(clusters, skin), "nm", "0.25 nm", .at_least = "0.01 nm", .at_most = "2 nm",
     .help = "How far the wide list reaches past the cutoff. It changes speed, not accuracy"},
    {"inner_skin", ORR_NUMBER, offsetof(clusters, inner_skin), "nm", "0.07 nm", .at_least = "0.01 nm",
     .at_most = "2 nm", .help = "The same for the list that is pruned from it; at most `skin`"},
    {"caution", ORR_NUMBER, offsetof(clusters, caution), NULL, "2", .at_least = "1", .at_most = "20",
     .help = "A list is renewed when this many times the 8-norm mean displacement exceeds its skin"},
    {0}};

static orr_status verify(void *instance, orr_context *context) {
  const clusters *self = instance;
  if (!orr->system(context)->periodic || !isfinite(orr_list_cutoff(context)))
    return orr->reject(context, "", "cluster lists need a periodic box and a cutoff; use neighbors: {type: all-pairs}");
  if (self->inner_skin > self->skin)
    return orr->reject(context, "skin", "skin (%g nm) is less than inner_skin (%g nm)", self->skin, self->inner_skin);
  orr_claim_exclusions(context);
  orr_publish(context, "listed_radius", orr_list_cutoff(context));
  orr_publish(context, "halo_radius",
              fmax(orr->number(context, "halo_radius", 0), orr_list_cutoff(context) + self->skin));
  return ORR_OK;
}

/* The arrays of each zone's lists. */
enum { WIDE_ROWS, ROWS, WIDE_ENTRIES, ENTRIES, LIST_ARRAYS };
static const char *const list_names[2][LIST_ARRAYS] = {
    {"wide_rows", "rows", "wide_entries", "entries"},
    {"halo_wide_rows", "halo_rows", "halo_wide_entries", "halo_entries"}};

static void create_rows(clusters *self, orr_context *context, int length) {
  self->row_stride = (length + 31) / 32 * 32;
  const size_t count = (size_t)self->own_slots / ORR_CLUSTER_ATOMS;
  orr_publish(context, "row_stride", self->row_stride);
  for (int zone = 0; zone < self->zones; zone++)
    for (int k = 0; k < LIST_ARRAYS; k++)
      orr->array(context, list_names[zone][k], ORR_INT32,
                 k < WIDE_ENTRIES ? 4 * count : count * (size_t)self->row_stride + ORR_ENTRY_PADDING);
}

static orr_status create_grid(clusters *self, orr_context *context) {
  const sort_grid *grid = &self->grid;
  const slot_counts slots = count_slots(grid, context);
  if (slots.sorted > SLOT_LIMIT)
    return orr->fail(context, "a rank's atoms and halo need more than %d slots; use more ranks", SLOT_LIMIT);
  self->own_slots = slots.own, self->sorted_slots = slots.sorted;
  const size_t columns = (size_t)self->zones * (size_t)grid->columns_a * (size_t)grid->columns_b;
  orr_create_slots(context, slots.all);
  orr_publish(context, "own_slot_count", slots.own);
  orr_publish(context, "sorted_slot_count", slots.sorted);
  orr->array(context, "column_count", ORR_INT32, columns);
  orr->array(context, "cell_count", ORR_INT32, columns * ((size_t)grid->layers + 1));
  orr->array(context, "cell_start", ORR_INT32, columns * ((size_t)grid->layers + 1));
  orr->array(context, "cell_keys", ORR_INT64, (size_t)slots.sorted);
  orr->array(context, "by_height", ORR_INT32, (size_t)slots.sorted);
  orr->array(context, "brick_bounds", ORR_INT32, 8 * (size_t)slots.sorted / BRICK);
  const int expected = expected_row_length(grid, orr->system(context)->box, orr_list_cutoff(context) + self->skin);
  /* At a domain's corner, most of a cluster's neighbors are in the halo. */
  create_rows(self, context, self->zones > 1 ? (int)fmax(1.25 * expected, self->row_stride) : expected);
  return ORR_OK;
}

static orr_status resize(void *self, orr_context *context) {
  return create_grid(self, context);
}

/* All that decides the order of atoms and the steps at which lists are made. Returns whether it has been restored. */
static bool keep_choices(clusters *self, orr_context *context) {
  sort_grid *grid = &self->grid;
  orr->keep(context, "columns_a", ORR_INT32, &grid->columns_a, 1);
  orr->keep(context, "columns_b", ORR_INT32, &grid->columns_b, 1);
  orr->keep(context, "layers", ORR_INT32, &grid->layers, 1);
  orr->keep(context, "slot_count", ORR_INT32, &grid->slot_count, 1);
  orr->keep(context, "volume", ORR_FLOAT64, &grid->volume, 1);
  orr->keep(context, "density", ORR_FLOAT64, &grid->density, 1);
  orr->keep(context, "in_dynamics", ORR_INT32, &self->in_dynamics, 1);
  orr->keep(context, "trusts_from", ORR_INT64, &self->trusts_from, 1);
  return orr->keep(context, "period", ORR_INT32, &self->period, 1);
}

static void upload_exclusions(clusters *self, orr_context *context) {
  const int atoms = orr->system(context)->atom_count;
  const orr_exclusions exclusions = orr_list_exclusions(context);
  int most = 0;
  for (int atom = 0; atom < atoms; atom++)
    if (exclusions.starts[atom + 1] - exclusions.starts[atom] > most)
      most = exclusions.starts[atom + 1] - exclusions.starts[atom];
  self->cluster_exclusions = ORR_CLUSTER_ATOMS * (most + 1);
  orr_array_of(context, "exclusion_starts", ORR_INT32, (size_t)atoms + 1, exclusions.starts);
  orr_array_of(context, "exclusion_partners", ORR_INT32, (size_t)exclusions.starts[atoms], exclusions.partners);
  orr->release(context, exclusions.starts);
  orr->release(context, exclusions.partners);
}

static orr_status setup(void *instance, orr_context *context) {
  clusters *self = instance;
  self->zones = orr_list_part_count(context);
  orr->atom_array(context, "arrival", (orr_atom_layout){ORR_INT32, 1, .use = ORR_SCRATCH});
  orr->array(context, "zone_axes", ORR_INT32, ZONE_AXES_WORDS);
  orr->array(context, "slots_used", ORR_INT32, 2);
  self->risk = orr->array(context, "risk", ORR_INT64, 4);
  self->total_risk = self->zones > 1 ? orr->array(context, "total_risk", ORR_INT64, 4) : self->risk;
  orr->keep_array(context, self->total_risk);
  orr->array(context, "list_origins", ORR_REAL, 8);
  orr->atom_array(context, "reference", (orr_atom_layout){ORR_FIXED, 4, ORR_SCRATCH, .planes = 2});
  self->peak_risk = orr->array(context, "peak_risk", ORR_INT64, 1);
  orr->keep_array(context, self->peak_risk);
  upload_exclusions(self, context);
  if (!keep_choices(self, context)) self->grid = choose_grid(context);
  if (self->in_dynamics) orr->set_period(context, periods[self->period], 0);
  return create_grid(self, context);
}

static void use_period(clusters *self, orr_context *context, int period) {
  self->period = period;
  orr->set_period(context, periods[period], 0);
  orr->write(context, self->peak_risk, &(int64_t){0});
}

static orr_status start(void *instance, orr_context *context, bool dynamics) {
  clusters *self = instance;
  self->in_dynamics = dynamics;
  use_period(self, context, FIRST_PERIOD);
  return ORR_OK;
}

static void emit_sorting(const clusters *self, orr_context *context, const orr_binding *with) {
  const orr_domain *domain = orr->domain(context);
  const int atoms = domain->own_room + domain->halo_room,
            columns = self->zones * self->grid.columns_a * self->grid.columns_b;
  const orr_call calls[] = {
      {"restart_watch", with, .count = 1},
      {"lay_zones", with, .count = domain->network ? columns : 0},
      {"count_atoms", with, .count = atoms},
      {"find_cell_starts", with, columns, .cpu_grain = 64, .gpu = {.threads = 64, .units_per_block = 2}},
      {"scatter_atoms", with, .count = atoms},
      {"rank_atoms", with, .count = atoms},
      {"seat_unpaired", with, domain->halo_room, .live = domain->halo_atoms},
      {"shape_bricks", with, self->sorted_slots / BRICK, .cpu_grain = 16, .gpu = {.threads = 32, .units_per_block = 1}},
  };
  for (size_t k = 0; k < sizeof calls / sizeof *calls; k++) orr->emit(context, &calls[k]);
}

static int clusters_per_pruning_warp(const orr_target *target, int count) {
  return target->is_gpu
             ? 1 + (int)((int64_t)count * target->replicas / PRUNE_WARPS_PER_MULTIPROCESSOR / target->multiprocessors)
             : 1;
}

static void emit_lists(const clusters *self, orr_context *context, int zone, bool rebuilds) {
  const double cutoff = orr_list_cutoff(context);
  const int count = self->own_slots / ORR_CLUSTER_ATOMS;
  const int per_block = PRUNE_WARPS * clusters_per_pruning_warp(orr->target(context), count);
  const int prune_blocks = (count + per_block - 1) / per_block;
  const int search_bytes = SEARCH_WARPS * (SEARCH_WORDS + self->cluster_exclusions) * (int)sizeof(int32_t);
  orr_binding with[] = {[LIST_ARRAYS] = {"zone", .number = zone},
                        {"columns_a", .number = self->grid.columns_a},
                        {"columns_b", .number = self->grid.columns_b},
                        {"layers", .number = self->grid.layers},
                        {"most_own_columns", .number = most_own_columns(&self->grid, context)},
                        {"total_risk", .array = self->total_risk},
                        {"present_risk", .array = rebuilds ? self->risk : self->total_risk},
                        {"cluster_exclusions", .number = self->cluster_exclusions},
                        {"wide_radius", .number = cutoff + self->skin},
                        {"tight_radius", .number = cutoff + self->inner_skin},
                        {"cutoff", .number = cutoff},
                        {"prune_warps", .number = PRUNE_WARPS * prune_blocks},
                        {0}};
  for (int k = 0; k < LIST_ARRAYS; k++)
    with[k] = (orr_binding){list_names[0][k], .array = orr->find_array(context, list_names[zone][k])};
  const orr_reach reach = zone ? ORR_HALO_ATOMS : ORR_OWN_ATOMS;
  if (!rebuilds && zone == 0 && self->zones > 1) {
    orr->emit(context, &(orr_call){"copy_risk", .count = 2, .harmless = true, .urgent = true});
    orr->emit_total(context, self->total_risk);
  }
  if (rebuilds && zone == 0) emit_sorting(self, context, with);
  if (rebuilds)
    orr->emit(context, &(orr_call){"search", with, count, .cpu_grain = 16, .reach = reach,
                                   .gpu = {32 * SEARCH_WARPS, SEARCH_WARPS, .shared_bytes = search_bytes}});
  orr->emit(context, &(orr_call){"prune", with, count, .harmless = true, .cpu_grain = 32, .reach = reach,
                                 .urgent = zone, .gpu = {32 * PRUNE_WARPS, .units_per_block = per_block}});
}

static void emit_watch(const clusters *self, orr_context *context, const orr_step *step) {
  const double cutoff = orr_list_cutoff(context);
  const orr_binding *with =
      ORR_WITH({"wide_radius", .number = cutoff + self->skin}, {"tight_radius", .number = cutoff + self->inner_skin},
               {"cutoff", .number = cutoff}, {"caution", .number = self->caution});
  orr->emit(context, &(orr_call){.op = "watch", .with = with});
  if (!(step->flags & ORR_ADVANCES)) orr->emit(context, &(orr_call){.op = "keep_risk"});
}

static void plan(void *instance, orr_context *context, orr_slot slot, const orr_step *step) {
  const clusters *self = instance;
  for (int zone = 0; slot == ORR_SLOT_LISTS && zone < self->zones; zone++)
    emit_lists(self, context, zone, step->due || step->flags & ORR_REFRESH);
  if (slot == ORR_SLOT_MOVED) emit_watch(self, context, step);
}

/* Replicas that share a GPU's launches all get the shortest of their periods. */
static void follow_host(clusters *self, orr_context *context) {
  while (self->period > 0 && periods[self->period] > orr->period(context)) self->period--;
}

static orr_status review(void *instance, orr_context *context) {
  clusters *self = instance;
  if (self->in_dynamics) follow_host(self, context);
  int64_t peak;
  double box[3][3];
  orr->read(context, self->peak_risk, &peak);
  orr->positions(context, NULL, box);
  /* The part of its skin that the wide list used, which grows a little slower than the list's age. */
  const double used = pow((double)peak / RISK_SCALE / orr->system(context)->atom_count, 1.0 / 8);
  /* An expiry holds up all of a GPU's replicas, and the more there are the likelier it is. */
  const orr_target *target = orr->target(context);
  const double usable = target->is_gpu && target->replicas > 1 ? 0.9 : 0.97;
  /* A divided system's last total is from a step before the list ends. */
  const double age = fmax(1, periods[self->period] - (self->zones > 1));
  int period = self->period;
  while (period + 1 < PERIOD_COUNT && orr->step(context) >= self->trusts_from &&
         used * pow(periods[period + 1] / age, 0.8) < usable)
    period++;
  use_period(self, context, period);
  if (fabs(orr_cell_volume(box) / self->grid.volume - 1) <= 0.08) return ORR_OK;
  self->grid = choose_grid(context);
  return create_grid(self, context);
}

static orr_status repair(void *instance, orr_context *context, const orr_fault *fault) {
  clusters *self = instance;
  if (fault->code == BOX_TOO_SMALL)
    return orr->fail(context,
                     "step %" PRId64 ": the box has shrunk to less than twice the cutoff (%g nm) across; use more "
                     "solvent or a shorter cutoff",
                     fault->step, orr_list_cutoff(context));
  if (fault->code == LIST_FULL) create_rows(self, context, fault->amount + fault->amount / 8);
  if (fault->code == LIST_EXPIRED && self->in_dynamics) {
    follow_host(self, context);
    int period = self->period;
    const int64_t age = fault->step % ORR_CHECKPOINT_STEPS % periods[self->period];
    while (period > 0 && periods[period] > age) period--;
    use_period(self, context, period);
    self->trusts_from = fault->step + (int64_t)EPOCHS_OF_DOUBT * ORR_EPOCH;
  }
  return ORR_OK;
}

ORR_PLUGIN(.kind = ORR_NEIGHBORS, .name = "clusters", .summary = "Pair lists of 8-atom clusters, for a periodic box",
           .parameters = parameters, .size = sizeof(clusters), .verify = verify, .setup = setup, .start = start,
           .plan = plan, .review = review, .repair = repair, .divides = true, .trades = true, .resize = resize);
