/* state.c: positions, velocities and the box, between the host's doubles and the device's fixed point. */
#include "domains/domains.h"

#include <math.h>
#include <orrery/cell.h>
#include <orrery/dynamics.h>
#include <string.h>

enum { BOX_WORDS = 32 }; /* room for an orr_box, which begins with its six edges as doubles */

/* orr_site in the two precisions. */
typedef struct {
  uint32_t ticks[3];
  float charge;
} narrow_site;
typedef struct {
  uint64_t ticks[3];
  double charge;
} wide_site;

void write_box(orr_sim *sim, const double box[3][3]) {
  const double words[BOX_WORDS] = {box[0][0], box[1][1], box[2][2], box[1][0], box[2][0], box[2][1]};
  upload_bytes(sim, sim->box, words);
  memmove(sim->known_box, box, sizeof sim->known_box);
}

void read_box(orr_sim *sim, double box[3][3]) {
  double edges[BOX_WORDS];
  download_bytes(sim, sim->box, edges);
  orr_cell_of_edges(edges, box);
}

static double largest_extent(const orr_sim *sim, const double (*position)[3]) {
  double extent = 0;
  for (int k = 0; k < 3; k++) {
    double low = INFINITY, high = -INFINITY;
    for (int atom = 0; atom < sim->system.atom_count; atom++)
      low = fmin(low, position[atom][k]), high = fmax(high, position[atom][k]);
    extent = fmax(extent, high - low);
  }
  return extent;
}

/* Without a box, positions are fractions of a cube so large that no two atoms are ever half of it apart. */
static void open_space(const orr_sim *sim, const double (*position)[3], double box[3][3]) {
  const double edge = exp2(ceil(log2(fmax(64, 8 * largest_extent(sim, position)))));
  const double cube[3][3] = {{edge, 0, 0}, {0, edge, 0}, {0, 0, edge}};
  memcpy(box, cube, sizeof cube);
}

static void set_site(const orr_sim *sim, void *sites, int atom, const uint64_t ticks[3]) {
  const double charge = sim->system.charge ? sim->system.charge[atom] : 0;
  if (sim->target.is_double)
    ((wide_site *)sites)[atom] = (wide_site){{ticks[0], ticks[1], ticks[2]}, charge};
  else
    ((narrow_site *)sites)[atom] = (narrow_site){{ticks[0] >> 32, ticks[1] >> 32, ticks[2] >> 32}, (float)charge};
}

static void upload_positions(orr_sim *sim, const double box[3][3], const void *sites, const void *image) {
  write_box(sim, box);
  upload_bytes(sim, sim->position, sites);
  upload_bytes(sim, sim->image, image);
  sim->needs_refresh = sim->wants_all_anew = sim->needs_placing = true;
  sim->replacements++;
}

static void write_positions(orr_sim *sim, const double box[3][3], const double (*position)[3]) {
  orr_context *core = sim_context(sim);
  const orr_system *system = &sim->system;
  void *sites = host_allocate(core, whole_bytes(sim, sim->position), 1);
  int32_t(*image)[3] = host_allocate(core, (size_t)system->atom_count, sizeof *image);
  for (int atom = 0; atom < system->atom_count && sim->status == ORR_OK; atom++) {
    double fraction[3];
    uint64_t ticks[3] = {0};
    orr_cell_fractions(box, position[atom], fraction);
    for (int k = 0; k < 3; k++) {
      if (!(fabs(fraction[k]) < 1e9)) {
        host_reject(core, NULL, "the position of %s is not a usable number", host_describe_atom(core, atom));
        break;
      }
      /* Rounding to a whole tick first keeps the remainder below 1, even for a tiny negative fraction. */
      const double grain = sim->target.is_double ? 0x1p53 : 0x1p32, rounded = rint(fraction[k] * grain) / grain;
      image[atom][k] = (int32_t)floor(rounded);
      ticks[k] = (uint64_t)((rounded - image[atom][k]) * 0x1p64);
    }
    set_site(sim, sites, atom, ticks);
  }
  upload_positions(sim, box, sites, image);
  host_release(core, sites);
  host_release(core, image);
}

void host_set_positions(orr_context *context, const double (*position)[3]) {
  orr_sim *sim = context->sim;
  double box[3][3];
  if (sim->system.periodic)
    read_box(sim, box);
  else
    open_space(sim, position, box);
  write_positions(sim, box, position);
  sim->dynamics_started = false;
}

/* The caller releases them. */
static void *collected(orr_sim *sim, const orr_array *array, id_range ids) {
  void *bytes = host_allocate(sim_context(sim), range_size(ids), bytes_per_atom(sim, (const owned_array *)array));
  collect_atoms(sim, array, 0, ids, bytes);
  return bytes;
}

void read_positions(orr_sim *sim, id_range ids, double (*position)[3]) {
  double box[3][3];
  read_box(sim, box);
  void *sites = collected(sim, sim->position, ids);
  int32_t(*image)[3] = collected(sim, sim->image, ids);
  for (size_t atom = 0; atom < range_size(ids); atom++) {
    double fraction[3];
    for (int k = 0; k < 3; k++)
      fraction[k] = image[atom][k] + (sim->target.is_double ? (double)((wide_site *)sites)[atom].ticks[k] * 0x1p-64
                                                            : ((narrow_site *)sites)[atom].ticks[k] * 0x1p-32);
    orr_cell_position(box, fraction, position[atom]);
  }
  host_release(sim_context(sim), sites);
  host_release(sim_context(sim), image);
}

void host_positions(orr_context *context, double (*position)[3], double box[3][3]) {
  orr_sim *sim = context->sim;
  if (box && sim->system.periodic) read_box(sim, box);
  if (box && !sim->system.periodic) memcpy(box, sim->system.box, sizeof sim->system.box);
  if (!position) return;
  check_all_ranks_ask(context);
  read_positions(sim, all_atoms(sim), position);
}

void keep_open_space_large(orr_sim *sim) {
  if (sim->system.periodic) return;
  orr_context *core = sim_context(sim);
  double(*position)[3] = host_allocate(core, (size_t)sim->system.atom_count, sizeof *position);
  double box[3][3];
  host_positions(core, position, NULL);
  read_box(sim, box);
  if (largest_extent(sim, position) > box[0][0] / 4) {
    open_space(sim, position, box);
    write_positions(sim, box, position);
  }
  host_release(core, position);
}

/* Takes three words from each atom's words of a real array. */
void read_vectors(orr_sim *sim, const orr_array *array, int offset, id_range ids, double (*vectors)[3]) {
  const size_t width = (size_t)((const owned_array *)array)->by_atom.width;
  void *words = collected(sim, array, ids);
  for (size_t atom = 0; atom < range_size(ids); atom++)
    for (size_t k = 0, word = atom * width + (size_t)offset; k < 3; k++, word++)
      vectors[atom][k] = sim->target.is_double ? ((const double *)words)[word] : ((const float *)words)[word];
  host_release(sim_context(sim), words);
}

void write_velocities(orr_sim *sim) {
  const orr_system *system = &sim->system;
  double(*words)[4] = host_allocate(sim_context(sim), (size_t)system->atom_count, sizeof *words);
  for (int atom = 0; atom < system->atom_count; atom++) {
    if (system->velocity && system->frozen && system->frozen[atom])
      memset(system->velocity[atom], 0, sizeof(double[3]));
    if (!orr_is_mobile(system, atom)) continue;
    if (system->velocity) memcpy(words[atom], system->velocity[atom], sizeof system->velocity[atom]);
    words[atom][3] = 1 / system->mass[atom];
  }
  host_write(sim_context(sim), sim->velocity, words);
  host_release(sim_context(sim), words);
}

/* Takes the first three of each atom's words. */
static void save_triples(orr_sim *sim, const orr_array *array, checkpoint *to) {
  const size_t triple = 3 * word_bytes(sim, array->word), each = bytes_per_atom(sim, (const owned_array *)array);
  const checkpoint_field *field = checkpoint_find(to, array->name);
  char *words = collected(sim, array, even_block(sim));
  for (size_t atom = 0; atom < field->count / 3; atom++)
    memcpy((char *)field->values + triple * atom, words + each * atom, triple);
  host_release(sim_context(sim), words);
  if (sim->division) checkpoint_mark_block(to, array->name, 1, 3 * (size_t)sim->system.atom_count);
}

void save_state(orr_sim *sim, checkpoint *to) {
  const saved_state shape = {(int)range_size(even_block(sim)), sim->system.periodic, .is_wide = sim->target.is_double};
  /* New positions make dynamics start again, but with the velocities that it had. */
  const bool has_run = (double)sim->step > host_number(sim_context(sim), "first_step", 0);
  const saved_state state = saved_state_add(to, shape, sim->dynamics_started || sim->system.velocity || has_run);
  double edges[BOX_WORDS];
  download_bytes(sim, sim->box, edges);
  memcpy(state.edges, edges, 6 * sizeof *edges);
  save_triples(sim, sim->position, to);
  save_triples(sim, sim->image, to);
  if (state.velocity) save_triples(sim, sim->velocity, to);
}

orr_status find_own_state(orr_sim *sim, const checkpoint *from, saved_state *state) {
  if (saved_state_find(from, state) && state->atom_count == sim->system.atom_count &&
      state->is_periodic == sim->system.periodic)
    return sim->status;
  return host_reject(sim_context(sim), NULL, "the checkpoint is of another system");
}

void load_state(orr_sim *sim, const saved_state *state, double velocity_scale) {
  orr_context *core = sim_context(sim);
  orr_system *system = &sim->system;
  void *sites = host_allocate(core, whole_bytes(sim, sim->position), 1);
  for (size_t atom = 0; atom < (size_t)system->atom_count; atom++) {
    uint64_t ticks[3];
    for (size_t k = 0; k < 3; k++) ticks[k] = saved_ticks(state, 3 * atom + k);
    set_site(sim, sites, (int)atom, ticks);
  }
  double box[3][3];
  orr_cell_of_edges(state->edges, box);
  upload_positions(sim, box, sites, state->image);
  host_release(core, sites);
  host_release(core, system->velocity);
  system->velocity = state->velocity ? host_allocate(core, (size_t)system->atom_count, sizeof *system->velocity) : NULL;
  if (state->velocity) saved_velocities(state, system->velocity);
  for (int atom = 0; state->velocity && atom < system->atom_count; atom++)
    for (int k = 0; k < 3; k++) system->velocity[atom][k] *= velocity_scale;
  write_velocities(sim);
}

void create_state(orr_sim *sim) {
  orr_context *core = sim_context(sim);
  sim->run_status = host_array(core, "run_status", ORR_INT64, sizeof(orr_run_status) / sizeof(int64_t));
  sim->box = host_array(core, "box", ORR_FLOAT64, BOX_WORDS);
  sim->position = host_atom_array(core, "position", (orr_atom_layout){ORR_FIXED, 4, .use = ORR_SHOWN});
  sim->image = host_atom_array(core, "image", (orr_atom_layout){ORR_INT32, 3, .use = ORR_TRAVELS});
  sim->velocity = host_atom_array(core, "velocity", (orr_atom_layout){ORR_REAL, 4, .use = ORR_TRAVELS});
  sim->pending = host_atom_array(core, "pending", (orr_atom_layout){ORR_REAL, 9, .use = ORR_SCRATCH});
  sim->velocity_factor = host_array(core, "velocity_factor", ORR_REAL, 1);
  sim->energy = host_sums(core, "energy", MAX_ENERGIES);
  sim->virial = host_sums(core, "virial", 6);
  if (sim->status != ORR_OK) return;
  write_box(sim, sim->system.box);
  host_set_positions(core, sim->system.position);
  write_velocities(sim);
  upload_groups(sim);
}
