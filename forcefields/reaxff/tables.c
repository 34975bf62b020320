/* tables.c: combines a file's parameters, and converts them to nm and kJ/mol. */
#include "tables.h"

#include "functions.h"

#include <orrery/energy_units.h>
#include <strings.h>

static const double NM = 0.1; /* in 1 A */
static const double HEAVY_MASS = 21;
static const double LEAST_SWITCH = 0.001;

/* The places of an off-diagonal entry's numbers. */
enum { OFF_WELL, OFF_RADIUS, OFF_ALPHA, OFF_BOND_RADII, OFF_LG = OFF_BOND_RADII + BOND_PARTS, OFF_COUNT };

typedef struct {
  orr_context *context;
  const parameter_file *file;
  const table_settings *settings;
  term_tables *tables;
  int *type_of; /* by the file's number for an element; -1 if the system has none */
} maker;

static orr_status make_general(const maker *in) {
  const double *g = in->file->general, *first = in->file->elements.entries->numbers;
  in->tables->general = (general_terms){.boc1 = g[1],
                                        .boc2 = g[2],
                                        .order_cutoff = g[30] / 100,
                                        .trip2 = g[8],
                                        .trip3 = g[5],
                                        .trip4 = g[4],
                                        .lp1 = g[16],
                                        .ovun3 = g[33],
                                        .ovun4 = g[32],
                                        .ovun6 = g[7],
                                        .ovun7 = g[9],
                                        .ovun8 = g[10],
                                        .val6 = g[15],
                                        .val8 = g[34],
                                        .val9 = g[17],
                                        .val10 = g[18],
                                        .pen2 = g[20],
                                        .pen3 = g[21],
                                        .pen4 = g[22],
                                        .coa2 = g[3],
                                        .coa3 = g[39],
                                        .coa4 = g[31],
                                        .tor2 = g[24],
                                        .tor3 = g[25],
                                        .tor4 = g[26],
                                        .cot2 = g[28],
                                        .three_body_cutoff = in->settings->three_body_cutoff,
                                        .product_cutoff = in->settings->product_cutoff,
                                        .hbond_cutoff = in->settings->hbond_cutoff,
                                        .vdw1 = g[29],
                                        .taper_start = NM * g[12],
                                        .taper_end = NM * g[13],
                                        .has_wall = first[CORE_RADIUS] > 0.01 && first[CORE_ALPHA] > 0.01};
  const char *fault = NULL;
  if (!(g[2] > 0 && g[29] > 0)) fault = "general parameters 2 and 29 must be above 0";
  if (!(g[12] >= 0 && g[12] < g[13] && g[13] <= 50))
    fault = "the taper's radii, general parameters 12 and 13, must rise from 0 A or more to at most 50 A";
  return fault ? orr->reject(in->context, NULL, "%s:2: %s", in->file->path, fault) : ORR_OK;
}

static element_terms element_from(const double *own) {
  return (element_terms){.valency = own[VALENCY],
                         .electrons = own[ELECTRONS],
                         .angle_valency = own[ANGLE_VALENCY],
                         .boc_valency = own[own[MASS] < HEAVY_MASS ? ANGLE_VALENCY : BOC_VALENCY],
                         .is_light = own[MASS] <= HEAVY_MASS,
                         .lp2 = ORR_KCAL * own[LP2],
                         .ovun2 = own[OVUN2],
                         .ovun5 = ORR_KCAL * own[OVUN5],
                         .val3 = own[VAL3],
                         .val5 = own[VAL5],
                         .role = trunc(own[ROLE])};
}

static bool joins(const maker *in, const file_entry *entry, int first, int second) {
  const int a = in->type_of[entry->elements[0]], b = in->type_of[entry->elements[1]];
  return (a == first && b == second) || (a == second && b == first);
}

static double mean_of(const double *a, const double *b, int place) {
  return sqrt(a[place] * b[place]);
}

static const int own_radii[BOND_PARTS] = {SIGMA_RADIUS, PI_RADIUS, PI_PI_RADIUS};

/* The numbers of an off-diagonal entry, with means of the elements' own where the file has none. */
static void combine(const maker *in, int first, int second, double mixed[OFF_COUNT]) {
  const double *a = in->tables->element_of[first]->numbers, *b = in->tables->element_of[second]->numbers;
  mixed[OFF_WELL] = mean_of(a, b, VDW_WELL), mixed[OFF_RADIUS] = mean_of(a, b, VDW_RADIUS);
  mixed[OFF_ALPHA] = mean_of(a, b, ALPHA), mixed[OFF_LG] = mean_of(a, b, LG_STRENGTH);
  for (int part = 0; part < BOND_PARTS; part++)
    mixed[OFF_BOND_RADII + part] = (a[own_radii[part]] + b[own_radii[part]]) / 2;
  const file_block *block = &in->file->off_diagonals;
  for (const file_entry *entry = block->entries; entry < block->entries + block->count; entry++)
    for (int k = 0; k < OFF_COUNT && joins(in, entry, first, second); k++)
      if (k == OFF_LG ? entry->numbers[k] >= 0 : entry->numbers[k] > 0) mixed[k] = entry->numbers[k];
}

static bool is_carbon_monoxide(const double *a, const double *b) {
  return fmin(a[MASS], b[MASS]) == 12.0 && fmax(a[MASS], b[MASS]) == 15.999;
}

static bond_terms bond_from(const maker *in, const file_entry *first, const file_entry *second, const double *given,
                            const double *mixed) {
  const double *a = first->numbers, *b = second->numbers, *g = in->file->general;
  const bool is_carbon = !strcasecmp(first->symbol.text, "C") && !strcasecmp(second->symbol.text, "C");
  bond_terms terms = {.corrects_valency = given[VALENCY_SWITCH] >= LEAST_SWITCH,
                      .corrects_1_3 = given[SWITCH_1_3] >= LEAST_SWITCH,
                      .be1 = given[BE1],
                      .be2 = given[BE2],
                      .ovun1 = given[OVUN1],
                      .trip1 = trunc(g[38]) == 2 || is_carbon_monoxide(a, b) ? ORR_KCAL * g[11] : 0,
                      .c2 = is_carbon && g[6] > LEAST_SWITCH ? ORR_KCAL * g[6] : 0};
  if (terms.corrects_1_3)
    terms.boc3 = mean_of(a, b, BOC3), terms.boc4 = mean_of(a, b, BOC4), terms.boc5 = mean_of(a, b, BOC5);
  static const int scales[BOND_PARTS] = {BO1, BO3, BO5}, powers[BOND_PARTS] = {BO2, BO4, BO6};
  for (int part = 0; part < BOND_PARTS; part++) {
    terms.depth[part] = ORR_KCAL * given[SIGMA_DEPTH + part];
    if (a[own_radii[part]] > 0 && b[own_radii[part]] > 0)
      terms.parts[part] = (order_part){part == SIGMA ? 1 + in->tables->general.order_cutoff : 1, given[scales[part]],
                                       log(NM * mixed[OFF_BOND_RADII + part]), given[powers[part]]};
  }
  return terms;
}

/* A little beyond the last distance at which the pair is a bond. */
static double reach_of(const maker *in, const bond_terms *terms) {
  enum { STEPS = 500 };
  const double step = in->settings->bond_cutoff / STEPS;
  int last = STEPS;
  while (last > 1 && raw_bond_at(terms, in->tables->general.order_cutoff, step * last).total == 0) last--;
  return fmin(in->settings->bond_cutoff, step * (last + 1));
}

/* The file's first element decides on the form for all. */
static void fill_pair_rows(const maker *in, const double *a, const double *b, const double *mixed, double *values) {
  const general_terms *general = &in->tables->general;
  values[VDW_DEPTH] = ORR_KCAL * mixed[OFF_WELL], values[VDW_ALPHA] = mixed[OFF_ALPHA];
  values[VDW_INVERSE_RADIUS] = 1 / (2 * NM * mixed[OFF_RADIUS]);
  if (in->file->elements.entries->numbers[GAMMA_W] > 0.5)
    values[VDW_SHIELD] = pow(NM / mean_of(a, b, GAMMA_W), general->vdw1);
  if (general->has_wall && mean_of(a, b, CORE_RADIUS) != 0) {
    values[WALL_HEIGHT] = ORR_KCAL * mean_of(a, b, CORE_HEIGHT), values[WALL_ALPHA] = mean_of(a, b, CORE_ALPHA);
    values[WALL_DECAY] = values[WALL_ALPHA] / (NM * mean_of(a, b, CORE_RADIUS));
  }
  if (general->has_wall && in->settings->has_lg) {
    values[LG_C6] = ORR_KCAL * pow(NM, 6) * mixed[OFF_LG];
    values[LG_R6] = pow(2 * in->file->general[36] * NM * mean_of(a, b, LG_RADIUS), 6);
  }
}

static orr_status make_pair(const maker *in, int first, int second) {
  term_tables *tables = in->tables;
  const file_entry *a = tables->element_of[first], *b = tables->element_of[second], *given = NULL;
  for (int k = 0; k < in->file->bonds.count; k++)
    if (joins(in, in->file->bonds.entries + k, first, second)) given = in->file->bonds.entries + k;
  double mixed[OFF_COUNT], values[PAIR_ROWS] = {0};
  combine(in, first, second, mixed);
  const bond_terms terms = given ? bond_from(in, a, b, given->numbers, mixed) : (bond_terms){.is_missing = 1};
  fill_pair_rows(in, a->numbers, b->numbers, mixed, values);
  values[BOND_REACH] = given ? reach_of(in, &terms) : in->settings->bond_cutoff;
  if (!given)
    orr->note(in->context,
              "warning: the parameters have no bond entry for %s and %s, so the run stops if two such atoms meet",
              b->symbol.text, a->symbol.text);
  tables->bonds[first * tables->type_count + second] = tables->bonds[second * tables->type_count + first] = terms;
  bool is_finite = isfinite(terms.boc3 + terms.boc4 + terms.boc5);
  for (int row = 0; row < PAIR_ROWS; row++) {
    tables->pair_rows[first][row][second] = tables->pair_rows[second][row][first] = values[row];
    is_finite &= isfinite(values[row]);
  }
  if (is_finite) return ORR_OK;
  return orr->reject(
      in->context, NULL,
      "%s:%lld: the parameters of %s and %s cannot be combined: a radius or shielding is 0, or two signs differ",
      in->file->path, b->line, a->symbol.text, b->symbol.text);
}

/* Every entry for a triple counts, unless its force constant is next to nothing. */
static void make_angles(const maker *in) {
  term_tables *tables = in->tables;
  const file_block *block = &in->file->angles;
  const int types = tables->type_count, triples = types * types * types;
  tables->angle_starts = orr->allocate(in->context, (size_t)triples + 1, sizeof *tables->angle_starts);
  tables->angles = orr->allocate(in->context, 2 * (size_t)block->count + 1, sizeof *tables->angles);
  for (int triple = 0; triple < triples; tables->angle_starts[++triple] = tables->angle_count)
    for (const file_entry *entry = block->entries; entry < block->entries + block->count; entry++) {
      const int a = in->type_of[entry->elements[0]], middle = in->type_of[entry->elements[1]],
                b = in->type_of[entry->elements[2]];
      const double *given = entry->numbers;
      if (a < 0 || middle < 0 || b < 0 || fabs(given[1]) <= LEAST_SWITCH) continue;
      if (triple == (middle * types + a) * types + b || triple == (middle * types + b) * types + a)
        tables->angles[tables->angle_count++] = (angle_terms){
            given[0], ORR_KCAL * given[1], given[2], ORR_KCAL * given[3], given[4], ORR_KCAL * given[5], given[6]};
    }
}

static void index_torsion(const maker *in, const file_entry *entry, int index, bool is_wild) {
  const int types = in->tables->type_count, j = in->type_of[entry->elements[1]], k = in->type_of[entry->elements[2]];
  for (int i = 0; i < types && j >= 0 && k >= 0; i++)
    for (int l = 0; l < types; l++)
      if (is_wild || (i == in->type_of[entry->elements[0]] && l == in->type_of[entry->elements[3]]))
        in->tables->torsion_index[((j * types + k) * types + l) * types +
                                  i] = index,
                                  in->tables->torsion_index[((k * types + j) * types + i) * types + l] = index;
}

/* An entry that names its ends wins over one that does not, and otherwise the last wins. */
static void make_torsions(const maker *in) {
  term_tables *tables = in->tables;
  const file_block *block = &in->file->torsions;
  const size_t types = (size_t)tables->type_count, bytes = types * types * types * types * sizeof(int32_t);
  tables->torsion_index = memset(orr->allocate(in->context, bytes, 1), -1, bytes);
  tables->torsion_count = block->count;
  tables->torsions = orr->allocate(in->context, (size_t)block->count + 1, sizeof *tables->torsions);
  for (int wild = 1; wild >= 0; wild--)
    for (int index = 0; index < block->count; index++) {
      const file_entry *entry = block->entries + index;
      const double *given = entry->numbers;
      if ((!entry->elements[0] || !entry->elements[3]) != wild) continue;
      tables->torsions[index] =
          (torsion_terms){ORR_KCAL * given[0], ORR_KCAL * given[1], ORR_KCAL * given[2], given[3], ORR_KCAL * given[4]};
      index_torsion(in, entry, given[0] || given[1] || given[2] || given[4] ? index : -1, wild);
    }
}

static void make_hydrogen_bonds(const maker *in) {
  term_tables *tables = in->tables;
  const file_block *block = &in->file->hydrogen_bonds;
  for (const file_entry *entry = block->entries; entry && entry < block->entries + block->count; entry++) {
    const int donor = in->type_of[entry->elements[0]], hydrogen = in->type_of[entry->elements[1]],
              acceptor = in->type_of[entry->elements[2]];
    if (donor < 0 || hydrogen < 0 || acceptor < 0 || tables->elements[acceptor].role != DONOR_OR_ACCEPTOR) continue;
    const double *given = entry->numbers, values[HBOND_ROWS] = {NM * given[0], ORR_KCAL * given[1], given[2], given[3]};
    for (int row = 0; row < HBOND_ROWS; row++)
      tables->hbond_rows[hydrogen * tables->type_count + donor][row][acceptor] = values[row];
    tables->has_hbonds |= given[0] > 0 && in->settings->hbond_cutoff > 0;
  }
}

orr_status make_tables(orr_context *context, const parameter_file *file, const table_settings *settings,
                       term_tables *tables) {
  const size_t types = (size_t)tables->type_count, numbers = (size_t)file->elements.count + 1;
  const maker in = {context, file, settings, tables,
                    memset(orr->allocate(context, numbers, sizeof(int)), -1, numbers * sizeof(int))};
  tables->bonds = orr->allocate(context, types * types, sizeof *tables->bonds);
  tables->pair_rows = orr->allocate(context, types, sizeof *tables->pair_rows);
  tables->hbond_rows = orr->allocate(context, types * types, sizeof *tables->hbond_rows);
  ORR_TRY(make_general(&in));
  for (int type = 0; type < tables->type_count; type++) {
    in.type_of[tables->element_of[type] - file->elements.entries + 1] = type;
    tables->elements[type] = element_from(tables->element_of[type]->numbers);
  }
  for (int first = 0; first < tables->type_count; first++)
    for (int second = 0; second <= first; second++) ORR_TRY(make_pair(&in, first, second));
  make_angles(&in);
  make_torsions(&in);
  make_hydrogen_bonds(&in);
  return ORR_OK;
}
