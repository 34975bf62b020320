/* read.c: reads funcfl, setfl and Finnis-Sinclair files. */
#include "../../plugins/formats/commented.h"
#include "tables.h"

#include <orrery/elements.h>

enum { MIN_POINTS = 6, MAX_POINTS = 1000000, SETFL_COMMENTS = 3 };

/* A hartree times a bohr, in eV A, as funcfl files were fitted with. */
#define HARTREE_BOHR (27.2 * 0.529)

/* Densities are summed as integers, so a wall such as 1e12 near r = 0 would leave the usual ones no digits. One atom
 * gives at most this many times the range of the embedding table. */
#define HIGHEST_WALL 1000

/* What a funcfl file holds. */
typedef struct {
  grid densities, distances;
  double *embedding, *charge, *density;
} lone_element;

static orr_status shift_grid(word_reader *reader, grid *found) {
  ORR_TRY(shift_integer(reader, "a count of points", MIN_POINTS, MAX_POINTS, &found->count));
  ORR_TRY(shift_real(reader, "a spacing", &found->spacing));
  return found->spacing > 1e-12 ? ORR_OK : orr_text_reject(&reader->text, "a spacing must be above 0");
}

static orr_status read_grids(word_reader *reader, grid *densities, grid *distances, double *longest_cutoff) {
  double cutoff = 0;
  next_record(reader);
  ORR_TRY(shift_grid(reader, densities));
  ORR_TRY(shift_grid(reader, distances));
  ORR_TRY(shift_real(reader, "the cutoff", &cutoff));
  if (!(cutoff > 0 && cutoff < 100)) return orr_text_reject(&reader->text, "the cutoff must lie between 0 and 100 A");
  *longest_cutoff = fmax(*longest_cutoff, cutoff);
  if (!word_as_real(reader, &(double){0})) return ORR_OK;
  return orr_text_reject(&reader->text, "a number follows the cutoff, as in the format eam/he, which is not supported");
}

/* A table begins on a new line, and the rest of its last line is passed over. */
static orr_status read_values(word_reader *reader, grid points, double **values) {
  if (points.count > reader->text.end - reader->text.next)
    return orr_text_reject(&reader->text, "the file is cut short: a table of %d values should follow", points.count);
  *values = orr->allocate(reader->text.context, (size_t)points.count, sizeof **values);
  for (int point = 0; point < points.count; point++) {
    if (!point || !reader->length) next_record(reader);
    ORR_TRY(shift_real(reader, "a table's value", *values + point));
  }
  return ORR_OK;
}

static orr_status read_densities(word_reader *reader, grid densities, grid distances, double **values) {
  const double most = HIGHEST_WALL * densities.count * densities.spacing;
  ORR_TRY(read_values(reader, distances, values));
  for (double *value = *values; value < *values + distances.count; value++) *value = fmax(-most, fmin(*value, most));
  return ORR_OK;
}

/* The lattice that may follow is not used. */
static orr_status read_element_line(word_reader *reader, int32_t *number) {
  double mass = 0;
  next_record(reader);
  ORR_TRY(shift_integer(reader, "an atomic number", 0, 1000, number));
  return shift_real(reader, "a mass", &mass);
}

/* Further tables would be those of another model, such as an angle-dependent one. */
static orr_status expect_file_end(word_reader *reader) {
  double value;
  if (!next_record(reader) || !word_as_real(reader, &value)) return ORR_OK;
  return orr_text_reject(&reader->text, "more numbers follow the last table. Is the file of another format?");
}

static orr_status read_funcfl(word_reader *reader, eam_tables *tables, lone_element *elements) {
  lone_element *own = &elements[tables->element_count];
  int32_t number = 0;
  ORR_TRY(read_element_line(reader, &number));
  if (number < 1 || number > ORR_LAST_ELEMENT)
    return orr_text_reject(&reader->text, "no element has the atomic number %d", number);
  snprintf(tables->names[tables->element_count++].text, sizeof(orr_name), "%s", orr_element_of(number)->symbol);
  ORR_TRY(read_grids(reader, &own->densities, &own->distances, &tables->cutoff));
  ORR_TRY(read_values(reader, own->densities, &own->embedding));
  ORR_TRY(read_values(reader, own->distances, &own->charge));
  ORR_TRY(read_densities(reader, own->densities, own->distances, &own->density));
  return expect_file_end(reader);
}

static orr_status read_names(word_reader *reader, eam_tables *tables) {
  int32_t count = 0;
  for (int line = 1; line < SETFL_COMMENTS; line++) next_line(reader);
  next_record(reader);
  ORR_TRY(shift_integer(reader, "a count of elements", 1, MAX_ELEMENTS, &count));
  for (tables->element_count = 0; tables->element_count < count; next_word(reader))
    ORR_TRY(take_symbol(reader, &tables->names[tables->element_count++]));
  return expect_line_end(reader);
}

/* A Finnis-Sinclair file is longer, by its densities for each receiver. */
static bool has_room_for_receivers(word_reader reader, const eam_tables *tables) {
  const int64_t count = tables->element_count;
  int64_t words = 0;
  while (next_record(&reader)) words += count_words(reader);
  return words >= count * tables->densities.count + (count * count + count * (count + 1) / 2) * tables->distances.count;
}

static orr_status read_setfl(word_reader *reader, table_format format, eam_tables *tables) {
  ORR_TRY(read_names(reader, tables));
  ORR_TRY(read_grids(reader, &tables->densities, &tables->distances, &tables->cutoff));
  const bool by_receiver = format == ANY_FORMAT ? has_room_for_receivers(*reader, tables) : format == FINNIS_SINCLAIR;
  double *values = NULL;
  for (int source = 0; source < tables->element_count; source++) {
    ORR_TRY(read_element_line(reader, &(int32_t){0}));
    ORR_TRY(read_values(reader, tables->densities, &values));
    tables->embedding[source] = values;
    for (int receiver = 0; receiver < tables->element_count; receiver++) {
      if (by_receiver || !receiver) ORR_TRY(read_densities(reader, tables->densities, tables->distances, &values));
      tables->density[source][receiver] = values;
    }
  }
  for (int first = 0; first < tables->element_count; first++)
    for (int second = 0; second <= first; second++) {
      ORR_TRY(read_values(reader, tables->distances, &values));
      tables->pair[first][second] = tables->pair[second][first] = values;
    }
  return expect_file_end(reader);
}

/* The fourth line of a setfl file is a count and names, where a funcfl file has only numbers. */
static bool names_elements(word_reader reader) {
  double value;
  for (int line = 1; line < SETFL_COMMENTS; line++) next_line(&reader);
  return next_record(&reader) && word_as_integer(&reader, &(int32_t){0}) && next_word(&reader) &&
         !word_as_real(&reader, &value);
}

static orr_status read_title(word_reader *reader) {
  if (!next_line(reader)) return orr_text_reject(&reader->text, "the file is empty");
  while (next_word(reader))
    if (word_is(reader, "UNITS:") && next_word(reader) && strstr(reader->word, "METAL") != reader->word)
      return orr_text_reject(&reader->text, "only tables in metal units (eV and A) are supported");
  return ORR_OK;
}

static orr_status read_file(word_reader *reader, table_format format, bool is_alone, eam_tables *tables,
                            lone_element *elements) {
  ORR_TRY(read_title(reader));
  const bool is_funcfl = !names_elements(*reader);
  if (format == FUNCFL && !is_funcfl)
    return orr_text_reject(&reader->text, "the file lists its elements, so its format is setfl or fs, not funcfl");
  if (format == FUNCFL || (format == ANY_FORMAT && is_funcfl)) return read_funcfl(reader, tables, elements);
  if (!is_alone) return orr_text_reject(&reader->text, "only funcfl files can be combined");
  return read_setfl(reader, format, tables);
}

/* As in LAMMPS, it has the widest spacing, and ends a point before the longest table. */
static grid common_grid(const grid *first, int count) {
  double spacing = 0, end = 0;
  for (const grid *own = first; own < first + count; own++)
    spacing = fmax(spacing, own->spacing), end = fmax(end, (own->count - 1) * own->spacing);
  return (grid){(int32_t)lround(end / spacing), spacing};
}

static void combine_elements(orr_context *context, const lone_element *elements, eam_tables *tables) {
  const int count = tables->element_count;
  grid densities[MAX_ELEMENTS], distances[MAX_ELEMENTS];
  for (int k = 0; k < count; k++) densities[k] = elements[k].densities, distances[k] = elements[k].distances;
  tables->densities = common_grid(densities, count);
  const grid points = tables->distances = common_grid(distances, count);
  const double *charges[MAX_ELEMENTS];
  for (int first = 0; first < count; first++) {
    const lone_element *own = &elements[first];
    const double *density = resample(context, own->density, own->distances, points);
    tables->embedding[first] = resample(context, own->embedding, own->densities, tables->densities);
    charges[first] = resample(context, own->charge, own->distances, points);
    for (int receiver = 0; receiver < count; receiver++) tables->density[first][receiver] = density;
    for (int second = 0; second <= first; second++) {
      double *pair = orr->allocate(context, (size_t)points.count, sizeof *pair);
      for (int k = 0; k < points.count; k++) pair[k] = HARTREE_BOHR * charges[first][k] * charges[second][k];
      tables->pair[first][second] = tables->pair[second][first] = pair;
    }
  }
}

orr_status read_tables(orr_context *context, orr_texts paths, table_format format, eam_tables *tables) {
  if (paths.count < 1 || paths.count > MAX_ELEMENTS)
    return orr->reject(context, "parameters", "expected 1 to %d files", MAX_ELEMENTS);
  lone_element elements[MAX_ELEMENTS] = {0};
  for (int k = 0; k < paths.count; k++) {
    word_reader reader = {0};
    orr_status status = orr_text_open(&reader.text, context, paths.items[k]);
    if (status == ORR_OK) status = read_file(&reader, format, paths.count == 1, tables, elements);
    orr_text_close(&reader.text);
    ORR_TRY(status);
  }
  if (elements->embedding) combine_elements(context, elements, tables);
  for (int first = 0; first < tables->element_count; first++)
    for (int second = 0; second < first; second++)
      if (!strcmp(tables->names[first].text, tables->names[second].text))
        return orr->reject(context, "parameters", "there are two tables for %s", tables->names[first].text);
  return ORR_OK;
}
