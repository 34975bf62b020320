/* cell_lists.h: full neighbor lists for a box of any width, or for none. kernel/cell_lists.h describes them.
 *
 * The neighbor plugin `cells` keeps such lists for the "cutoff", publishes "list_room" and makes each atom's place its
 * slot, so a force field needs nothing from here but orr_row_call. Beside another neighbor plugin, a force keeps its
 * own by calling each function from the callback that its comment names.
 *
 * The device remakes the lists when an atom may have crossed the skin, and every ORR_CHECKPOINT_STEPS. Faults and
 * outputs have no say in that, so they change no bit of a run. */
#ifndef ORRERY_CELL_LISTS_H
#define ORRERY_CELL_LISTS_H

#include <inttypes.h>
#include <orrery/cell.h>
#include <orrery/plugin.h>

/* The codes of the lists' faults. A plugin's other faults take lower ones. */
enum { ORR_CELL_LIST_FULL = 2000, ORR_CELL_LIST_NARROW };

typedef struct {
  double cutoff, skin; /* nm */
  bool gives_slots;
  int32_t room;         /* entries in a list */
  int32_t cells[3];     /* along a, b and c */
  int32_t doublings[3]; /* of the box */
} orr_cell_lists;

/* A kernel operation of kernel/lanes.h. */
static inline orr_call orr_row_call(const char *op, const orr_binding *with, int count) {
  return (orr_call){op, with, count, .cpu_grain = 32, .gpu = {.threads = 256, .units_per_block = 8}};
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
  orr_publish(context, "list_room", lists->room);
  orr->array(context, "list_entries", ORR_INT32, (size_t)orr->system(context)->atom_count * (size_t)lists->room);
}

static inline orr_status orr_size_cell_grid(const orr_cell_lists *lists, orr_context *context) {
  const size_t columns = (size_t)lists->cells[0] * (size_t)lists->cells[1];
  const double sites =
      ldexp(orr->system(context)->atom_count, lists->doublings[0] + lists->doublings[1] + lists->doublings[2]);
  if (sites > 1 << 26)
    return orr->fail(context, "step %" PRId64 ": the box is too narrow for neighbor lists of %g nm", orr->step(context),
                     lists->cutoff + lists->skin);
  orr->array(context, "list_sites", ORR_FIXED, 4 * (size_t)sites);
  orr->sums(context, "list_column_count", columns);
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
    while (lists->doublings[axis] < 27 && ldexp(width, lists->doublings[axis]) < 2.02 * radius)
      lists->doublings[axis]++;
  }
  return memcmp(before.cells, lists->cells, sizeof before.cells) != 0 ||
         memcmp(before.doublings, lists->doublings, sizeof before.doublings) != 0;
}

/* `setup`, with the cutoff and skin filled in. The force field must provide the array "pair_type". */
static inline orr_status orr_create_cell_lists(orr_cell_lists *lists, orr_context *context) {
  const size_t atoms = (size_t)orr->system(context)->atom_count;
  orr->array(context, "list_origin", ORR_FLOAT64, 7);
  orr->array(context, "list_frame", ORR_REAL, 8);
  orr->array(context, "list_reference", ORR_FIXED, 4 * atoms);
  orr->sums(context, "list_alarm", 1);
  static const char *const by_atom[] = {"atom_of_place", "list_lengths", "list_arrival", "list_cell_atoms"};
  for (size_t k = 0; k < sizeof by_atom / sizeof *by_atom; k++) orr->array(context, by_atom[k], ORR_INT32, atoms);
  orr->keep(context, "list_cells", ORR_INT32, lists->cells, 3);
  if (!orr->keep(context, "list_doublings", ORR_INT32, lists->doublings, 3)) orr_choose_cell_grid(lists, context);
  ORR_TRY(orr_size_cell_grid(lists, context));
  lists->room = orr_row_room(orr_expected_neighbors(context, lists->cutoff + lists->skin));
  orr->keep(context, "list_room", ORR_INT32, &lists->room, 1);
  orr_size_cell_rows(lists, context);
  return ORR_OK;
}

/* `plan`, in ORR_SLOT_LISTS. */
static inline void orr_emit_cell_lists(const orr_cell_lists *lists, orr_context *context, const orr_step *step) {
  const int atoms = orr->system(context)->atom_count;
  const orr_binding *with =
      ORR_WITH({"cells_a", .number = lists->cells[0]}, {"cells_b", .number = lists->cells[1]},
               {"cells_c", .number = lists->cells[2]}, {"doublings_a", .number = lists->doublings[0]},
               {"doublings_b", .number = lists->doublings[1]}, {"doublings_c", .number = lists->doublings[2]},
               {"radius", .number = lists->cutoff + lists->skin}, {"skin", .number = lists->skin},
               {"is_anew", .number = (step->flags & ORR_ANEW) != 0}, {"lifetime", .number = ORR_CHECKPOINT_STEPS},
               {"full_code", .number = ORR_CELL_LIST_FULL}, {"narrow_code", .number = ORR_CELL_LIST_NARROW});
  orr_call calls[] = {{"watch_places", with, .count = atoms},
                      {"count_in_cells", with, .count = atoms},
                      orr_row_call("start_cells", with, lists->cells[0] * lists->cells[1]),
                      {"fill_cells", with, .count = atoms},
                      {"give_places", with, .count = atoms},
                      {lists->gives_slots ? "copy_sites_and_slots" : "copy_sites", with, .count = atoms},
                      orr_row_call("search_cells", with, atoms),
                      {.op = "approve_lists", .with = with}};
  for (size_t k = 0; k < sizeof calls / sizeof *calls; k++) {
    calls[k].plugin = orr->find_plugin(context, "cells");
    orr->emit(context, &calls[k]);
  }
}

/* `review`: follows the box. */
static inline orr_status orr_review_cell_lists(orr_cell_lists *lists, orr_context *context) {
  return orr_choose_cell_grid(lists, context) ? orr_size_cell_grid(lists, context) : ORR_OK;
}

/* `repair`, for the lists' two faults. */
static inline orr_status orr_repair_cell_lists(orr_cell_lists *lists, orr_context *context, const orr_fault *fault) {
  if (fault->code == ORR_CELL_LIST_NARROW) return orr_review_cell_lists(lists, context);
  lists->room = orr_grown_room(lists->room, fault->amount);
  orr_size_cell_rows(lists, context);
  return ORR_OK;
}

#endif
