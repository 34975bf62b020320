/* view.h: what an output shows of a frame: some of its atoms, perhaps with a group at the middle of the box. */
#ifndef OUTPUTS_VIEW_H
#define OUTPUTS_VIEW_H

#include <complex.h>
#include <orrery/plugin.h>
#include <string.h>

/* A group of atoms, and the molecules that they belong to. */
typedef struct {
  orr_selection atoms;
  const orr_molecules *molecules;
  int32_t *members, member_count;
} atom_group;

static inline orr_status group_select(atom_group *group, orr_context *context, const char *text) {
  ORR_TRY(orr->select(context, text, &group->atoms));
  const orr_molecules *molecules = group->molecules = orr->molecules(context);
  group->members = orr->allocate(context, (size_t)group->atoms.count, sizeof *group->members);
  for (int32_t m = 0; m < molecules->count; m++) {
    int32_t n = molecules->starts[m];
    while (n < molecules->starts[m + 1] && !group->atoms.contains[molecules->atoms[n]]) n++;
    if (n < molecules->starts[m + 1]) group->members[group->member_count++] = m;
  }
  return ORR_OK;
}

/* Roughly where the group's molecules lie, in fractions of the box, as a mean on a circle. Along a box vector that they
 * fill evenly, as a membrane fills its plane, they have no place. */
static inline void group_locate(const atom_group *group, const double box[3][3], const double (*position)[3],
                                double place[3], bool has_place[3]) {
  enum { BINS = 64 };
  static const double least_contrast = 0.1;
  const orr_molecules *molecules = group->molecules;
  int32_t counts[3][BINS] = {{0}}, total = 0;
  for (const int32_t *m = group->members; m < group->members + group->member_count; m++)
    for (int32_t n = molecules->starts[*m]; n < molecules->starts[*m + 1]; n++, total++) {
      double fraction[3];
      orr_cell_fractions(box, position[molecules->atoms[n]], fraction);
      for (int k = 0; k < 3; k++) counts[k][(int64_t)floor(BINS * fraction[k]) & (BINS - 1)]++;
    }
  for (int k = 0; k < 3; k++) {
    double complex sum = 0;
    for (int bin = 0; bin < BINS; bin++)
      sum += counts[k][bin] * cexp((double complex)I * (2 * ORR_PI * (bin + 0.5) / BINS));
    place[k] = carg(sum) / (2 * ORR_PI);
    has_place[k] = group->member_count == 1 || cabs(sum) > least_contrast * total;
  }
}

/* Given whole molecules, brings those of the group together, and moves everything so that the mean position of the
 * group's atoms is the middle of the box. */
static inline void group_centre(const atom_group *group, const double box[3][3], double (*position)[3]) {
  const orr_molecules *molecules = group->molecules;
  double place[3], middle[3] = {0}, shift[3];
  bool has_place[3];
  group_locate(group, box, position, place, has_place);
  for (const int32_t *m = group->members; m < group->members + group->member_count; m++) {
    double sum[3] = {0}, chosen_sum[3] = {0}, fraction[3], chosen_fraction[3];
    int32_t chosen = 0;
    for (int32_t n = molecules->starts[*m]; n < molecules->starts[*m + 1]; n++) {
      const int32_t atom = molecules->atoms[n];
      const bool is_chosen = group->atoms.contains[atom];
      chosen += is_chosen;
      for (int k = 0; k < 3; k++) sum[k] += position[atom][k], chosen_sum[k] += is_chosen * position[atom][k];
    }
    orr_cell_fractions(box, sum, fraction);
    orr_cell_fractions(box, chosen_sum, chosen_fraction);
    for (int k = 0; k < 3; k++) {
      const double cells = rint(fraction[k] / (molecules->starts[*m + 1] - molecules->starts[*m]) - place[k]);
      middle[k] += (chosen_fraction[k] - chosen * cells) / group->atoms.count;
    }
  }
  for (int k = 0; k < 3; k++) middle[k] = has_place[k] ? 0.5 - middle[k] : 0;
  orr_cell_position(box, middle, shift);
  orr_wrap_molecules(molecules, box, shift, position);
}

/* The positions of a coordinate file, or with no `path` those of the input, with the group whole and together. */
static inline orr_status group_read_reference(const atom_group *group, orr_context *context, const char *path,
                                              double (*position)[3]) {
  const orr_system *system = orr->system(context);
  double box[3][3];
  memcpy(box, system->box, sizeof box);
  memcpy(position, system->position, (size_t)system->atom_count * sizeof *position);
  if (path) ORR_TRY(orr->read_coordinates(context, path, position, box));
  if (!system->periodic) return ORR_OK;
  orr_make_whole(group->molecules, box, position);
  group_centre(group, box, position);
  return ORR_OK;
}

typedef struct {
  const char *atoms_text, *centre_text; /* the keys */
  orr_selection atoms;
  bool has_seen_frame;
  int32_t first, count; /* of the chosen atoms, those that frames hold */
  atom_group centre;
  double (*position)[3], (*velocity)[3], (*force)[3]; /* made when first needed */
} frame_view;

/* The rows of a parameter table, for a `type` with the member `view`. */
#define VIEW_PARAMETERS(type)                                                                                  \
  {"atoms", ORR_SELECTION, offsetof(type, view.atoms_text), .fallback = "all", .help = "The atoms to take"}, { \
    "centre", ORR_SELECTION, offsetof(type, view.centre_text),                                                 \
        .optional = true, .help = "Atoms to keep at the middle of the box, such as a protein or a membrane"    \
  }

/* For `verify`. */
static inline orr_status view_select(frame_view *view, orr_context *context) {
  ORR_TRY(orr->select(context, view->atoms_text, &view->atoms));
  if (!view->centre_text) return ORR_OK;
  if (!orr->system(context)->periodic) return orr->reject(context, "centre", "centring needs a periodic box");
  return group_select(&view->centre, context, view->centre_text);
}

static inline int32_t chosen_below(const frame_view *view, int32_t atom) {
  int32_t count = 0;
  while (count < view->atoms.count && view->atoms.atoms[count] < atom) count++;
  return count;
}

/* `vectors`, which are the frame's, may be `*room` itself. */
static inline const double (*view_pick(const frame_view *view, orr_context *context, const orr_frame *frame,
                                       const double (*vectors)[3], double (**room)[3]))[3] {
  if (view->count == frame->atom_count) return vectors;
  if (!*room) *room = orr->allocate(context, (size_t)view->count, sizeof **room);
  for (int32_t n = 0; n < view->count; n++)
    memmove((*room)[n], vectors[view->atoms.atoms[view->first + n] - frame->first_atom], sizeof **room);
  return *room;
}

/* The frame with only the chosen atoms, counted among those, and lent until the next call. Every frame must hold the
 * same atoms. */
static inline orr_frame view_of(frame_view *view, orr_context *context, const orr_frame *frame) {
  if (!view->has_seen_frame) {
    view->first = chosen_below(view, frame->first_atom);
    view->count = chosen_below(view, frame->first_atom + frame->atom_count) - view->first;
    view->has_seen_frame = true;
  }
  orr_frame seen = *frame;
  seen.first_atom = view->first, seen.atom_count = view->count;
  if (view->centre_text) {
    const size_t count = (size_t)orr->system(context)->atom_count;
    if (!view->position) view->position = orr->allocate(context, count, sizeof *view->position);
    seen.position = memcpy(view->position, frame->position, count * sizeof *view->position);
    group_centre(&view->centre, frame->box, view->position);
  }
  seen.position = view_pick(view, context, frame, seen.position, &view->position);
  if (seen.velocity) seen.velocity = view_pick(view, context, frame, seen.velocity, &view->velocity);
  if (seen.force) seen.force = view_pick(view, context, frame, seen.force, &view->force);
  return seen;
}

#endif
