/* cell_lists.h: full neighbor lists for a box of any width, or for none. kernel/cell_lists.h describes them.
 *
 * The neighbor plugin `cells` keeps such lists for the "cutoff", publishes "list_room" and makes each atom's place its
 * slot, so a force field needs nothing from here but orr_row_call. Beside another neighbor plugin, a force keeps its
 * own by calling each function from the callback that its comment names.
 *
 * The device remakes the lists when an atom may have crossed the skin, and every ORR_CHECKPOINT_STEPS. Faults and
 * outputs have no say in that, so they change no bit of a run.
 *
 * Only the lists of `cells` serve a divided system. There they are remade after each partition, and their expiry is a
 * fault. A force that needs short lists for the halo too calls orr_request_halo_lists. */
#ifndef ORRERY_CELL_LISTS_H
#define ORRERY_CELL_LISTS_H

#include <inttypes.h>
#include <orrery/cell.h>
#include <orrery/pairs.h>
#include <orrery/plugin.h>

/* The codes of the lists' faults. A plugin's other faults take lower ones. */
enum { ORR_CELL_LIST_FULL = 2000, ORR_CELL_LIST_NARROW, ORR_CELL_LIST_HALO_FULL, ORR_CELL_LIST_EXPIRED };

/* A box must be this many times the lists' radius wide, or it is repeated. */
#define ORR_CELL_LIST_WIDTH 2.02

typedef struct {
  double cutoff, skin; /* nm */
  bool gives_slots;
  int32_t room, halo_room; /* entries in a list */
  int32_t cells[3];        /* along a, b and c */
  int32_t doublings[3];    /* of the box */
} orr_cell_lists;

/* A kernel operation of kernel/lanes.h. */
static inline orr_call orr_row_call(const char *op, const orr_binding *with, int count) {
  return (orr_call){op, with, count, .cpu_grain = 32, .gpu = {.threads = 256, .units_per_block = 8}};
}

/* A call whose items or units are the places of own atoms. */
static inline orr_call orr_on_own_places(orr_context *context, orr_call call) {
  call.count = orr->domain(context)->own_room, call.live = orr->domain(context)->own_atoms;
  return call;
}

static inline void orr_emit_on_own_places(orr_context *context, orr_call call) {
  call = orr_on_own_places(context, call);
  orr->emit(context, &call);
}

/* The length of an array by place. */
static inline int orr_place_room(orr_context *context) {
  return orr->domain(context)->own_room + orr->domain(context)->halo_room;
}

/* `prepare`: each halo atom within `cutoff` of an own one is to list all atoms within that. */
static inline void orr_request_halo_lists(orr_context *context, double cutoff) {
  orr_publish(context, "halo_list_cutoff", fmax(cutoff, orr->number(context, "halo_list_cutoff", 0)));
}

static inline double orr_halo_list_radius(const orr_cell_lists *lists, orr_context *context) {
  return orr->number(context, "halo_list_cutoff", 0) + lists->skin;
}

/* Room for `count` words and some more, in a row of kernel/lanes.h. */
static inline int orr_row_room(double count) {
  return ((int)(1.125 * count) / 32 + 1) * 32;
}

/* A GPU stops at the first full row that it meets, so fault amounts vary. Growing by fixed steps ends at the same room.
 */
static inline int orr_grown_room(int room, int needed) {
  while (room < needed) room = orr_row_room(room);
  return room;
}

/* How many atoms lie within `radius` of one, at the system's mean density. */
static inline double orr_expected_neighbors(orr_context *context, double radius) {
  const orr_system *system = orr->system(context);
  const double density = system->periodic ? system->atom_count / orr_cell_volume(system->box) : 0;
  return fmin(4 * ORR_PI / 3 * radius * radius * radius * density, 4096);
}

/* `start`, and whenever else the lists must not be trusted. */
static inline void orr_expire_cell_lists(orr_context *context) {
  orr->write(context, orr->find_array(context, "list_origin"), (const double[7]){0});
}

static inline void orr_size_cell_rows(const orr_cell_lists *lists, orr_context *context) {
  const orr_domain *domain = orr->domain(context);
  orr_publish(context, "list_room", lists->room);
  orr_publish(context, "halo_list_room", lists->halo_room);
  orr->array(context, "list_entries", ORR_INT32,
             (size_t)domain->own_room * (size_t)lists->room + (size_t)domain->halo_room * (size_t)lists->halo_room);
}

/* Of cells along c. The halo has a layer of its own. */
static inline int orr_cell_columns(const orr_cell_lists *lists, orr_context *context) {
  return (orr->domain(context)->network ? 2 : 1) * lists->cells[0] * lists->cells[1];
}

static inline orr_status orr_size_cell_grid(const orr_cell_lists *lists, orr_context *context) {
  const size_t columns = (size_t)orr_cell_columns(lists, context);
  const int copy_bits = lists->doublings[0] + lists->doublings[1] + lists->doublings[2];
  const double sites = ldexp(orr_place_room(context), copy_bits);
  if (copy_bits && orr->domain(context)->network)
    return orr->fail(context,
                     "step %" PRId64 ": the cell has become too small to split among ranks; resume with one process",
                     orr->step(context));
  if (sites > 1 << 26)
    return orr->fail(context, "step %" PRId64 ": the box is too narrow for neighbor lists of %g nm", orr->step(context),
                     lists->cutoff + lists->skin);
  orr->array(context, "list_sites", ORR_FIXED, 4 * (size_t)sites);
  orr->own_sums(context, "list_column_count", columns);
  orr->array(context, "list_cell_count", ORR_INT32, columns * (size_t)lists->cells[2]);
  orr->array(context, "list_cell_start", ORR_INT32, columns * (size_t)lists->cells[2] + 1);
  orr_expire_cell_lists(context);
  return ORR_OK;
}

/* Cells are half the radius wide, unless that makes many more of them than atoms. The box is repeated with some margin,
 * and never less than before. Returns whether anything has changed. */
static inline bool orr_choose_cell_grid(orr_cell_lists *lists, orr_context *context) {
  const double radius = lists->cutoff + lists->skin, most = fmax(32768, 2.0 * orr->system(context)->atom_count);
  const orr_cell_lists before = *lists;
  double words[32], box[3][3];
  orr->read(context, orr->find_array(context, "box"), words); /* which is there even if the system has no box */
  orr_cell_of_edges(words, box);
  double edge = fmax(radius / 2, cbrt(orr_cell_volume(box) / most));
  for (int axis = 0; axis < 3; axis++) edge = fmax(edge, orr_cell_width(box, axis) / 1024);
  for (int axis = 0; axis < 3; axis++) {
    const double width = orr_cell_width(box, axis);
    lists->cells[axis] = (int32_t)fmax(1, width / edge);
    while (lists->doublings[axis] < 27 && ldexp(width, lists->doublings[axis]) < ORR_CELL_LIST_WIDTH * radius)
      lists->doublings[axis]++;
  }
  return memcmp(before.cells, lists->cells, sizeof before.cells) != 0 ||
         memcmp(before.doublings, lists->doublings, sizeof before.doublings) != 0;
}

/* `resize`. */
static inline orr_status orr_size_cell_lists(const orr_cell_lists *lists, orr_context *context) {
  const size_t places = (size_t)orr_place_room(context);
  static const char *const by_place[] = {"atom_of_place", "id_of_place", "list_lengths", "list_arrival",
                                         "list_cell_atoms"};
  for (size_t k = 0; k < sizeof by_place / sizeof *by_place; k++) orr->array(context, by_place[k], ORR_INT32, places);
  orr->array(context, "list_reference", ORR_FIXED, 4 * places);
  ORR_TRY(orr_size_cell_grid(lists, context));
  orr_size_cell_rows(lists, context);
  return ORR_OK;
}

/* `setup`, with the cutoff and skin filled in. The force field must provide the array "pair_type". */
static inline orr_status orr_create_cell_lists(orr_cell_lists *lists, orr_context *context) {
  orr->array(context, "list_origin", ORR_FLOAT64, 7);
  orr->array(context, "list_frame", ORR_REAL, 8);
  orr->sums(context, "list_alarm", 1);
  orr->keep(context, "list_cells", ORR_INT32, lists->cells, 3);
  if (!orr->keep(context, "list_doublings", ORR_INT32, lists->doublings, 3)) orr_choose_cell_grid(lists, context);
  lists->room = orr_row_room(orr_expected_neighbors(context, lists->cutoff + lists->skin));
  lists->halo_room = orr_row_room(orr_expected_neighbors(context, orr_halo_list_radius(lists, context)));
  orr->keep(context, "list_room", ORR_INT32, &lists->room, 1);
  orr->keep(context, "halo_list_room", ORR_INT32, &lists->halo_room, 1);
  return orr_size_cell_lists(lists, context);
}

/* `plan`, in ORR_SLOT_LISTS. */
static inline void orr_emit_cell_lists(const orr_cell_lists *lists, orr_context *context, const orr_step *step) {
  const int places = orr_place_room(context);
  const bool is_divided = orr->domain(context)->network;
  const bool follows_partition = is_divided && (step->due || step->flags & ORR_REFRESH);
  const bool may_remake = !is_divided || follows_partition;
  const double radius = lists->cutoff + lists->skin;
  const orr_binding *with =
      ORR_WITH({"cells_a", .number = lists->cells[0]}, {"cells_b", .number = lists->cells[1]},
               {"cells_c", .number = lists->cells[2]}, {"doublings_a", .number = lists->doublings[0]},
               {"doublings_b", .number = lists->doublings[1]}, {"doublings_c", .number = lists->doublings[2]},
               {"radius", .number = radius}, {"skin", .number = lists->skin},
               {"watched_radius", .number = is_divided ? orr->number(context, "halo_radius", radius) : radius},
               {"halo_list_radius", .number = orr_halo_list_radius(lists, context)},
               {"follows_partition", .number = follows_partition}, {"is_anew", .number = (step->flags & ORR_ANEW) != 0},
               {"lifetime", .number = ORR_CHECKPOINT_STEPS}, {"full_code", .number = ORR_CELL_LIST_FULL},
               {"narrow_code", .number = ORR_CELL_LIST_NARROW}, {"halo_full_code", .number = ORR_CELL_LIST_HALO_FULL},
               {"expired_code", .number = ORR_CELL_LIST_EXPIRED});
  struct {
    bool is_needed;
    orr_call call;
  } calls[] = {{!follows_partition, orr_on_own_places(context, (orr_call){.op = "watch_places", .with = with})},
               {may_remake, {"count_in_cells", with, .count = places}},
               {may_remake, orr_row_call("start_cells", with, orr_cell_columns(lists, context))},
               {may_remake, {"fill_cells", with, .count = places}},
               {may_remake, {"give_places", with, .count = places}},
               {true, {lists->gives_slots ? "copy_sites_and_slots" : "copy_sites", with, .count = places}},
               {may_remake, orr_row_call("search_cells", with, places)},
               {may_remake, {.op = "approve_lists", .with = with}}};
  for (size_t k = 0; k < sizeof calls / sizeof *calls; k++) {
    calls[k].call.plugin = orr->find_plugin(context, "cells");
    if (calls[k].is_needed) orr->emit(context, &calls[k].call);
  }
}

/* `review`: follows the box. A failure leaves the grid as it was, since the run's last steps may be replayed. */
static inline orr_status orr_review_cell_lists(orr_cell_lists *lists, orr_context *context) {
  orr_cell_lists chosen = *lists;
  if (!orr_choose_cell_grid(&chosen, context)) return ORR_OK;
  ORR_TRY(orr_size_cell_grid(&chosen, context));
  *lists = chosen;
  return ORR_OK;
}

/* `repair`, for the lists' faults. */
static inline orr_status orr_repair_cell_lists(orr_cell_lists *lists, orr_context *context, const orr_fault *fault) {
  if (fault->code == ORR_CELL_LIST_NARROW) return orr_review_cell_lists(lists, context);
  if (fault->code == ORR_CELL_LIST_EXPIRED) return ORR_OK;
  int32_t *room = fault->code == ORR_CELL_LIST_FULL ? &lists->room : &lists->halo_room;
  *room = orr_grown_room(*room, fault->amount);
  orr_size_cell_rows(lists, context);
  return ORR_OK;
}

#endif
