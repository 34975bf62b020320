/* plugin.c: XYZ and extended XYZ files, as coordinates for a topology, a system of bare atoms or a trajectory. */
#include "../atom_types.h"
#include "xyz.h"

#include <orrery/plugin.h>

static bool recognizes(const char *path, const char *head, size_t length) {
  (void)length;
  return orr_has_extension(path, ".xyz") || orr_has_extension(path, ".extxyz") || strstr(head, "Properties=species:");
}

/* Moves from a frame's first line to its second. */
static orr_status read_count(orr_text *text, const orr_system *system, int32_t *count) {
  char *line = text->line ? cut_line(text) : "", *rest;
  const long long number = strtoll(line, &rest, 10);
  if (*rest || number < 1 || number > ORR_MAX_ATOMS)
    return orr_text_reject(text, "expected an atom count from 1 to %d, but found '%.40s'", ORR_MAX_ATOMS, line);
  if (system->atom_count && number != system->atom_count)
    return orr_text_reject(text, "the file has %lld atoms, but the topology has %d", number, system->atom_count);
  *count = (int32_t)number;
  orr_text ahead = *text;
  while (ahead.number <= text->number + number)
    if (!orr_text_next(&ahead))
      return orr_text_reject(&ahead, "the file is cut short: %lld atoms need %lld lines", number, number + 2);
  orr_text_next(text);
  return ORR_OK;
}

static orr_status split_line(const orr_text *text, const xyz_heading *heading, const char *words[MAX_COLUMNS + 1]) {
  int count = 0;
  char *rest;
  for (char *word = strtok_r(cut_line(text), BLANKS, &rest); word && count <= MAX_COLUMNS;
       word = strtok_r(NULL, BLANKS, &rest))
    words[count++] = word;
  if (heading->column_count ? count == heading->column_count : count >= 4) return ORR_OK;
  if (!heading->column_count) return orr_text_reject(text, "expected a species and three coordinates");
  return orr_text_reject(text, "expected the %d columns that Properties lists, but found %d", heading->column_count,
                         count);
}

static orr_status describe_atom(const orr_text *text, const int *columns, const char **words, int32_t atom,
                                orr_system *system) {
  const char *species = words[columns[SPECIES]];
  if (strlen(species) >= sizeof(orr_name))
    return orr_text_reject(text, "a species' name can have at most %zu characters", sizeof(orr_name) - 1);
  name_lone_atom(system, atom, species, orr_element_number(species));
  if (columns[CHARGE] >= 0) ORR_TRY(read_number(text, words[columns[CHARGE]], &system->charge[atom]));
  if (columns[MASS] < 0) return ORR_OK;
  ORR_TRY(read_number(text, words[columns[MASS]], &system->mass[atom]));
  return system->mass[atom] > 0 ? ORR_OK : orr_text_reject(text, "a mass must be above 0");
}

static orr_status read_vector(const orr_text *text, const char **words, double unit, double vector[3]) {
  for (int k = 0; k < 3; k++) {
    ORR_TRY(read_number(text, words[k], &vector[k]));
    vector[k] *= unit;
  }
  return ORR_OK;
}

static orr_status read_atoms(orr_text *text, const xyz_heading *heading, int32_t count, orr_system *system) {
  orr_context *context = text->context;
  const bool names_atoms = !system->atom_count;
  if (names_atoms) allocate_bare_atoms(context, system, count);
  if (names_atoms && heading->columns[MASS] >= 0) system->mass = orr->allocate(context, (size_t)count, sizeof(double));
  if (names_atoms && heading->columns[CHARGE] >= 0)
    system->charge = orr->allocate(context, (size_t)count, sizeof(double));
  if (!system->position) system->position = orr->allocate(context, (size_t)count, sizeof *system->position);
  orr->release(context, system->velocity); /* an earlier frame's */
  system->velocity =
      heading->columns[VELOCITY] < 0 ? NULL : orr->allocate(context, (size_t)count, sizeof *system->velocity);
  const char *words[MAX_COLUMNS + 1] = {0};
  for (int32_t atom = 0; atom < count && orr_text_next(text); atom++) {
    ORR_TRY(split_line(text, heading, words));
    ORR_TRY(read_vector(text, words + heading->columns[POSITION], NM_PER_ANGSTROM, system->position[atom]));
    if (system->velocity)
      ORR_TRY(read_vector(text, words + heading->columns[VELOCITY], VELOCITY_UNIT, system->velocity[atom]));
    if (names_atoms) ORR_TRY(describe_atom(text, heading->columns, words, atom, system));
  }
  return ORR_OK;
}

static orr_status check_ending(orr_text *text) {
  if (!orr_text_next_filled(text)) return ORR_OK;
  const char *line = cut_line(text);
  if (line[strspn(line, BLANKS "0123456789")])
    return orr_text_reject(text, "expected the file to end, or another frame: is the count on line 1 too small?");
  orr->note(text->context, "%s: using the first frame", text->path);
  return ORR_OK;
}

static double dot(const double a[3], const double b[3]) {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

static void normalize(double vector[3]) {
  const double length = sqrt(dot(vector, vector));
  for (int k = 0; k < 3; k++) vector[k] /= length;
}

static void cross(const double a[3], const double b[3], double product[3]) {
  for (int k = 0; k < 3; k++) product[k] = a[(k + 1) % 3] * b[(k + 2) % 3] - a[(k + 2) % 3] * b[(k + 1) % 3];
}

static void rotate(const double axes[3][3], double vector[3]) {
  const double turned[3] = {dot(axes[0], vector), dot(axes[1], vector), dot(axes[2], vector)};
  memcpy(vector, turned, sizeof turned);
}

/* Turns the system so that a lies along x and b in the xy plane. To reverse c leaves the lattice as it is. */
static orr_status set_box(const orr_text *text, const double lattice[3][3], orr_system *system) {
  double axes[3][3], (*box)[3] = memcpy(system->box, lattice, sizeof system->box);
  memcpy(axes[0], box[0], sizeof axes[0]);
  cross(box[0], box[1], axes[2]);
  normalize(axes[0]);
  normalize(axes[2]);
  cross(axes[2], axes[0], axes[1]);
  for (int row = 0; row < 3; row++) rotate(axes, box[row]);
  box[0][1] = box[0][2] = box[1][2] = 0;
  const double sign = copysign(1, box[2][2]);
  for (int k = 0; k < 3; k++) box[2][k] *= sign;
  if (!(box[0][0] > 1e-9 && box[1][1] > 1e-9 && box[2][2] > 1e-9))
    return orr_text_reject(text, "the vectors of Lattice enclose no volume");
  system->periodic = true;
  if (axes[0][0] == 1 && axes[2][2] == 1) return ORR_OK;
  for (int atom = 0; atom < system->atom_count; atom++) rotate(axes, system->position[atom]);
  for (int atom = 0; system->velocity && atom < system->atom_count; atom++) rotate(axes, system->velocity[atom]);
  if (text->number > 2) return ORR_OK;
  orr->note(text->context,
            "%s: turning the system so that its first box vector lies along x and its second in the xy "
            "plane; all outputs use these axes",
            text->path);
  return ORR_OK;
}

/* The text stands on its first line. */
static orr_status read_frame(orr_text *text, orr_system *system, double *time) {
  int32_t count = 0;
  xyz_heading heading;
  ORR_TRY(read_count(text, system, &count));
  const orr_text second_line = *text;
  ORR_TRY(read_heading(text, &heading));
  ORR_TRY(read_atoms(text, &heading, count, system));
  *time = heading.time;
  return heading.periodic ? set_box(&second_line, heading.lattice, system) : ORR_OK;
}

static orr_status read_file(void *self, orr_context *context, const char *path, orr_system *system) {
  (void)self;
  orr_text text;
  orr_status status = orr_text_open(&text, context, path);
  if (status == ORR_OK) orr_text_next(&text);
  if (status == ORR_OK) status = read_frame(&text, system, &(double){0});
  if (status == ORR_OK) status = check_ending(&text);
  orr_text_close(&text);
  return status;
}

static bool starts_with_count(const unsigned char *head) {
  char line[ORR_TRAJECTORY_HEAD_BYTES + 1] = "", *rest;
  memcpy(line, head, ORR_TRAJECTORY_HEAD_BYTES);
  return strtol(orr_text_start(line), &rest, 10) > 0 && strchr("\r\n", rest[strspn(rest, BLANKS)]);
}

static orr_status take_frames(orr_text *text, orr_frame_source *source) {
  orr_system frame = {.atom_count = source->atom_count, .position = source->position};
  while (orr_text_next_filled(text)) {
    double time = NAN;
    memset(frame.box, 0, sizeof frame.box);
    ORR_TRY(read_frame(text, &frame, &time));
    ORR_TRY(source->take(source, isnan(time) ? (double)source->frame_count : time, frame.box));
  }
  return ORR_OK;
}

static orr_status read_frames(orr_frame_source *source) {
  orr_text text;
  orr_status status = orr_text_open(&text, source->context, source->path);
  if (status == ORR_OK) status = take_frames(&text, source);
  orr_text_close(&text);
  return status;
}

static const orr_trajectory_format frames = {.can_hold = ORR_WANTS_VELOCITIES | ORR_WANTS_FORCES,
                                             .append = append_frame,
                                             .recognizes = starts_with_count,
                                             .read = read_frames};
static const orr_format format = {.role = ORR_COORDINATE_FILE,
                                  .recognizes = recognizes,
                                  .read = read_file,
                                  .names_atoms = true,
                                  .trajectory = &frames};

ORR_PLUGIN(.kind = ORR_FORMAT, .name = "xyz",
           .summary = "Reads XYZ and extended XYZ (.xyz), with or without a topology, and writes extended XYZ",
           .interface = &format);
