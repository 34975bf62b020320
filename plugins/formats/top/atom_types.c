/* atom_types.c: [ defaults ], atom types, and the Lennard-Jones parameters of pairs of them. */
#include "top.h"

#include <ctype.h>

enum { RULE_C6_C12 = 1, RULE_MEAN_SIGMA = 2, RULE_GEOMETRIC_SIGMA = 3 };

/* GROMACS takes these names for the numbers 1, 2, 3. */
static orr_status read_choice(const topology *top, int index, const char *const *names, const char *what,
                              int32_t *number) {
  ORR_TRY(expect_words(&top->source, index + 1, what));
  for (*number = 1; names[*number - 1]; ++*number)
    if (!strcasecmp(word_at(top, index), names[*number - 1])) return ORR_OK;
  const int32_t end = *number;
  if (parse_integer(word_at(top, index), number) && *number >= 1 && *number < end) return ORR_OK;
  return reject_line(&top->source, "expected %s, but found '%s'", what, word_at(top, index));
}

orr_status read_defaults(topology *top, listing unused) {
  (void)unused;
  const source *text = &top->source;
  if (top->combination_rule) return reject_line(text, "[ defaults ] may hold only one line");
  int32_t form;
  ORR_TRY(read_choice(top, 0, (const char *[]){"LJ", "Buckingham", NULL}, "the nonbonded function, 1 or 2", &form));
  if (form == 2) return reject_line(text, "the Buckingham potential (nonbonded function 2) is not supported");
  ORR_TRY(read_choice(top, 1, (const char *[]){"Geometric", "Arithmetic", "GeomSigEps", NULL},
                      "a combination rule from 1 to 3", &top->combination_rule));
  const int generates = text->words.count > 2 ? tolower((unsigned char)word_at(top, 2)[0]) : 'n';
  if (generates != 'y' && generates != 'n')
    return reject_line(text, "expected yes or no for gen-pairs, but found '%s'", word_at(top, 2));
  top->generates_pairs = generates == 'y';
  top->pair_lj_scale = top->pair_coulomb_scale = 1;
  double power = 12;
  if (text->words.count > 3) ORR_TRY(word_real(text, 3, "fudgeLJ", &top->pair_lj_scale));
  if (text->words.count > 4) ORR_TRY(word_real(text, 4, "fudgeQQ", &top->pair_coulomb_scale));
  if (text->words.count > 5) ORR_TRY(word_real(text, 5, "the power of the repulsion", &power));
  return power == 12 ? ORR_OK : reject_line(text, "a repulsion of power %g is not supported, only 12", power);
}

void note_redefinition(topology *top) {
  note_once(top, &top->has_noted_redefinition, "a type gets other parameters than it had; the last definition counts");
}

static bool is_particle_type(const topology *top, int index) {
  return index < top->source.words.count && isalpha((unsigned char)word_at(top, index)[0]) && !word_at(top, index)[1];
}

static int32_t intern_bonded_type(topology *top, const char *name) {
  int32_t *index = map_at_name(top->context, &top->bonded_type_of_name, name);
  if (*index == ABSENT) {
    *index = (int32_t)top->bonded_types.count;
    *APPEND(top->context, top->bonded_types) = copy_of(top->context, name);
  }
  return *index;
}

static void store_atom_type(topology *top, atom_type type) {
  int32_t *index = map_at_name(top->context, &top->atom_type_of_name, type.name);
  if (*index == ABSENT) {
    *index = (int32_t)top->atom_types.count;
    *APPEND(top->context, top->atom_types) = type;
  }
  atom_type *stored = &top->atom_types.items[*index];
  if (stored->v != type.v || stored->w != type.w || stored->bonded_type != type.bonded_type) note_redefinition(top);
  *stored = type;
}

/* The bonded type and the atomic number are both optional, so the place of the particle type tells the layout. */
orr_status read_atom_type(topology *top, listing unused) {
  (void)unused;
  const source *text = &top->source;
  const int particle = is_particle_type(top, 5) ? 5 : is_particle_type(top, 3) ? 3 : 4;
  if (!is_particle_type(top, particle) || !strchr("ANSBVD", toupper((unsigned char)word_at(top, particle)[0])))
    return reject_line(text, "expected a name, perhaps a bonded type and an atomic number, then mass, charge, a "
                             "particle type (A, S, V or D) and two Lennard-Jones parameters");
  atom_type type = {.name = copy_of(top->context, word_at(top, 0)),
                    .is_shell = toupper((unsigned char)word_at(top, particle)[0]) == 'S'};
  const bool has_element = particle == 5 || (particle == 4 && parse_integer(word_at(top, 1), &(int32_t){0}));
  if (has_element) ORR_TRY(word_integer(text, particle - 3, "an atomic number", &type.element));
  type.bonded_type = intern_bonded_type(top, word_at(top, particle - has_element == 4 ? 1 : 0));
  ORR_TRY(word_real(text, particle - 2, "a mass", &type.mass));
  ORR_TRY(word_real(text, particle - 1, "a charge", &type.charge));
  ORR_TRY(word_real(text, particle + 1, "two Lennard-Jones parameters", &type.v));
  ORR_TRY(word_real(text, particle + 2, "two Lennard-Jones parameters", &type.w));
  if (type.w < 0 || (top->combination_rule == RULE_C6_C12 && type.v < 0))
    return reject_line(text, "an atom type's epsilon, C6 or C12 must not be negative, since its root is taken");
  store_atom_type(top, type);
  return ORR_OK;
}

orr_status word_atom_type(const topology *top, int index, int32_t *type) {
  *type = map_get_name(&top->atom_type_of_name, word_at(top, index));
  if (*type != ABSENT) return ORR_OK;
  return reject_line(&top->source, "the atom type %s is not in [ atomtypes ]", word_at(top, index));
}

static atom_pair ordered(int32_t first, int32_t second) {
  return first < second ? (atom_pair){{first, second}} : (atom_pair){{second, first}};
}

static orr_status read_type_pair(topology *top, map *values_of_types) {
  int32_t first, second, number, values;
  ORR_TRY(expect_words(&top->source, 3, "two atom types, a function number and two parameters"));
  ORR_TRY(word_atom_type(top, 0, &first));
  ORR_TRY(word_atom_type(top, 1, &second));
  ORR_TRY(word_integer(&top->source, 2, "a function number", &number));
  if (number != 1)
    return reject_line(&top->source, "function %d is not supported here, only 1 (Lennard-Jones)", number);
  ORR_TRY(read_values(top, find_function(PAIRS, 1), 3, &values));
  const atom_pair key = ordered(first, second);
  int32_t *stored = map_at(top->context, values_of_types, &key, sizeof key);
  const double *all = top->values.items;
  if (*stored != ABSENT && (all[*stored] != all[values] || all[*stored + 1] != all[values + 1])) note_redefinition(top);
  *stored = values;
  return ORR_OK;
}

orr_status read_nonbonded_type(topology *top, listing unused) {
  (void)unused;
  return read_type_pair(top, &top->nonbonded_values);
}

orr_status read_pair_type(topology *top, listing unused) {
  (void)unused;
  return read_type_pair(top, &top->pair_values);
}

/* A negative sigma stands for repulsion alone. */
lennard_jones convert_lennard_jones(const topology *top, const double v_w[2]) {
  if (top->combination_rule == RULE_C6_C12) return (lennard_jones){.c12 = v_w[1], .c6 = v_w[0]};
  const double sigma3 = v_w[0] * v_w[0] * v_w[0], c6 = 4 * v_w[1] * sigma3 * sigma3;
  return (lennard_jones){.c12 = c6 * sigma3 * sigma3, .c6 = v_w[0] < 0 ? 0 : c6};
}

static bool listed_in(const topology *top, const map *values_of_types, int32_t first, int32_t second,
                      lennard_jones *found) {
  const atom_pair key = ordered(first, second);
  const int32_t values = map_get(values_of_types, &key, sizeof key);
  if (values != ABSENT) *found = convert_lennard_jones(top, top->values.items + values);
  return values != ABSENT;
}

lennard_jones nonbonded_of(const topology *top, int32_t first, int32_t second) {
  lennard_jones listed;
  if (listed_in(top, &top->nonbonded_values, first, second, &listed)) return listed;
  const atom_type *a = &top->atom_types.items[first], *b = &top->atom_types.items[second];
  const double v = top->combination_rule == RULE_MEAN_SIGMA ? (fabs(a->v) + fabs(b->v)) / 2 : sqrt(fabs(a->v * b->v));
  return convert_lennard_jones(top, (double[]){a->v < 0 || b->v < 0 ? -v : v, sqrt(a->w * b->w)});
}

bool pair_of(const topology *top, int32_t first, int32_t second, lennard_jones *found) {
  if (listed_in(top, &top->pair_values, first, second, found)) return true;
  const lennard_jones full = nonbonded_of(top, first, second);
  *found = (lennard_jones){top->pair_lj_scale * full.c12, top->pair_lj_scale * full.c6};
  return top->generates_pairs;
}
