/* plugin.c: a larger periodic system made of copies of the input. Copies follow one another, counting fastest along a.
 */
#include "molecules.h"

#include <orrery/cell.h>
#include <orrery/plugin.h>
#include <string.h>

typedef struct {
  int64_t counts[3];
} replicate;

static const orr_parameter parameters[] = {{"replicate", ORR_INTEGER_TRIPLE, offsetof(replicate, counts),
                                            .at_least = "1",
                                            .help = "Copies of the system along box vectors a, b and c"},
                                           {0}};

typedef struct {
  orr_context *context;
  orr_system *system; /* its atom count, positions and box are the input's until the end */
  const int64_t *counts;
  int64_t copies;
  int32_t *molecule; /* see make_molecules_whole */
} tiling;

/* Replaces an array, which may be NULL, by its copies end to end. */
static void *repeat(const tiling *tiles, void *values, int64_t count, size_t size) {
  if (!values) return NULL;
  const size_t bytes = (size_t)count * size;
  char *copies = orr->allocate(tiles->context, (size_t)tiles->copies, bytes);
  for (int64_t copy = 0; copy < tiles->copies; copy++) memcpy(copies + (size_t)copy * bytes, values, bytes);
  orr->release(tiles->context, values);
  return copies;
}

static void cell_of_copy(const tiling *tiles, int64_t copy, int64_t cell[3]) {
  cell[0] = copy % tiles->counts[0];
  cell[1] = copy / tiles->counts[0] % tiles->counts[1];
  cell[2] = copy / tiles->counts[0] / tiles->counts[1];
}

static int64_t shifted_copy(const tiling *tiles, int64_t copy, const int64_t shift[3]) {
  int64_t cell[3], shifted = 0;
  cell_of_copy(tiles, copy, cell);
  for (int k = 2; k >= 0; k--) {
    const int64_t count = tiles->counts[k];
    shifted = shifted * count + ((cell[k] + shift[k]) % count + count) % count;
  }
  return shifted;
}

/* A row within one whole molecule stays in its copy, however long it is. In any other, each atom is taken from the copy
 * where it is nearest to the atom before it. */
static void link_across_copies(const tiling *tiles, const int32_t *row, int arity, int32_t *first_copy,
                               int64_t stride) {
  int64_t shift[3] = {0}, step[3];
  for (int place = 1; place < arity; place++) {
    const int32_t atom = row[place], previous = row[place - 1];
    if (tiles->molecule[atom] < 0 || tiles->molecule[atom] != tiles->molecule[previous]) {
      nearest_image(tiles->system, atom, previous, step);
      for (int k = 0; k < 3; k++) shift[k] += step[k];
    }
    if (!shift[0] && !shift[1] && !shift[2]) continue;
    for (int64_t copy = 0; copy < tiles->copies; copy++)
      first_copy[copy * stride + place] =
          (int32_t)(atom + shifted_copy(tiles, copy, shift) * tiles->system->atom_count);
  }
}

/* Replaces rows of atom indices, which may be NULL, by those of all the copies. */
static void *repeat_rows(const tiling *tiles, int32_t *rows, int64_t count, int arity) {
  if (!rows) return NULL;
  const int64_t stride = count * arity;
  int32_t *copies = orr->allocate(tiles->context, (size_t)(tiles->copies * stride), sizeof *copies);
  for (int64_t copy = 0; copy < tiles->copies; copy++)
    for (int64_t k = 0; k < stride; k++)
      copies[copy * stride + k] = (int32_t)(rows[k] + copy * tiles->system->atom_count);
  for (int64_t start = 0; start < stride; start += arity)
    link_across_copies(tiles, rows + start, arity, copies + start, stride);
  orr->release(tiles->context, rows);
  return copies;
}

static void put_lower_index_first(orr_table *table) {
  for (int32_t *pair = table->atoms; pair < table->atoms + 2 * table->count; pair += 2) {
    const int32_t first = pair[0], second = pair[1];
    if (first > second) pair[0] = second, pair[1] = first;
  }
}

static void repeat_interactions(const tiling *tiles) {
  orr_system *system = tiles->system;
  system->bonds = repeat_rows(tiles, (int32_t *)system->bonds, system->bond_count, 2);
  system->bond_count *= tiles->copies;
  for (orr_table *table = system->tables; table; table = table->next) {
    if (!table->arity) continue;
    table->atoms = repeat_rows(tiles, table->atoms, table->count, table->arity);
    table->parameters = repeat(tiles, table->parameters, table->count * table->columns, sizeof *table->parameters);
    table->count *= tiles->copies;
    if (!strcmp(table->form, "exclusion")) put_lower_index_first(table);
  }
}

static void place_copy(const tiling *tiles, int64_t copy) {
  orr_system *system = tiles->system;
  const int64_t first = copy * system->atom_count, end = first + system->atom_count;
  int64_t cell[3];
  double offset[3];
  cell_of_copy(tiles, copy, cell);
  orr_cell_position(system->box, (double[]){(double)cell[0], (double)cell[1], (double)cell[2]}, offset);
  for (int64_t atom = first; atom < end; atom++) {
    for (int k = 0; k < 3; k++) system->position[atom][k] += offset[k];
    if (system->residue) system->residue[atom] += system->residue[first - 1] + 1;
  }
}

static void repeat_atoms(const tiling *tiles) {
  orr_system *system = tiles->system;
#define REPEAT(column) system->column = repeat(tiles, system->column, system->atom_count, sizeof *system->column)
  REPEAT(position);
  REPEAT(velocity);
  REPEAT(mass);
  REPEAT(charge);
  REPEAT(element);
  REPEAT(type);
  REPEAT(residue);
  REPEAT(atom_name);
  REPEAT(residue_name);
  REPEAT(type_name);
  REPEAT(segment_name);
  REPEAT(residue_number);
#undef REPEAT
  for (orr_column *column = system->columns; column; column = column->next)
    column->values = repeat(tiles, column->values, system->atom_count, sizeof *column->values);
  for (int64_t copy = 1; copy < tiles->copies; copy++) place_copy(tiles, copy);
}

/* On one rank, for each atom of the whole system, within about a fifth. */
typedef struct {
  double device, host; /* bytes */
} footprint;

/* The device has an atom's own arrays and its share of two lists of clusters. Every rank keeps the topology, and
 * has a halo, with lists of its own. */
static footprint bytes_per_atom(orr_context *context) {
  static const double of_arrays[] = {350, 600}, of_topology = 300, of_whole_tables = 50, with_halo = 2.5;
  const orr_system *system = orr->system(context);
  const orr_network *network = orr->domain(context)->network;
  const double reach = fmin(orr->number(context, "cutoff", 0), 10) + 0.45;
  const double alone = of_arrays[orr->number(context, "is_double", 0) != 0] +
                       2.6 * system->atom_count / orr_cell_volume(system->box) * reach * reach * reach;
  return (footprint){network ? of_whole_tables + with_halo * alone / network->size : alone, of_topology};
}

static orr_status check_room(orr_context *context, double atoms, double bytes, const char *place, double room) {
  if (!room || atoms * bytes <= room) return ORR_OK;
  return orr->reject(context, "replicate",
                     "%.15g atoms would need about %.3g GB of the %s's memory, and this process has %.3g", atoms,
                     1e-9 * atoms * bytes, place, 1e-9 * room);
}

/* Set-up counts the memory exactly, but only after seconds of tiling. */
static orr_status check_size(orr_context *context, double copies) {
  const double atoms = copies * orr->system(context)->atom_count,
               on_device = orr->number(context, "device_memory", NAN);
  const footprint each = bytes_per_atom(context);
  if (atoms > ORR_MAX_ATOMS)
    return orr->reject(context, "replicate",
                       "%.15g copies would have %.15g atoms, more than the limit of %d, and need about %.3g GB", copies,
                       atoms, ORR_MAX_ATOMS, 1e-9 * atoms * each.device);
  if (!isnan(on_device)) ORR_TRY(check_room(context, atoms, each.device, "device", on_device));
  return check_room(context, atoms, each.host + (isnan(on_device) ? each.device : 0), "host",
                    orr->number(context, "host_memory", 0));
}

static orr_status prepare(void *instance, orr_context *context) {
  const int64_t *counts = ((const replicate *)instance)->counts;
  orr_system *system = orr->system(context);
  if (!system->periodic) return orr->reject(context, "replicate", "the system has no box to replicate");
  const double copies = (double)counts[0] * (double)counts[1] * (double)counts[2];
  if (copies == 1) return ORR_OK;
  ORR_TRY(check_size(context, copies));

  const tiling tiles = {context, system, counts, (int64_t)copies, make_molecules_whole(context, system)};
  repeat_interactions(&tiles);
  repeat_atoms(&tiles);
  orr->release(context, tiles.molecule);
  system->atom_count *= (int32_t)tiles.copies;
  for (int row = 0; row < 3; row++)
    for (int k = 0; k < 3; k++) system->box[row][k] *= (double)counts[row];
  return ORR_OK;
}

ORR_PLUGIN(.kind = ORR_TRANSFORM, .name = "replicate", .summary = "Tiles a periodic system into a larger one",
           .parameters = parameters, .size = sizeof(replicate), .prepare = prepare);
