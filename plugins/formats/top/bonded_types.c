/* bonded_types.c: the parameters that a force field lists by bonded type, and finding those that fit some atoms. */
#include "top.h"

#include <orrery/cmap.h>

enum { MULTIPLE_DIHEDRAL = 9 };

typedef struct {
  int32_t listing, number, types[4];
} entry_key;

/* Dihedrals 1 and 9 share their entries. */
static entry_key key_of(const function *of) {
  return (entry_key){of->listing, of->listing == DIHEDRALS && of->number == MULTIPLE_DIHEDRAL ? 1 : of->number, {0}};
}

static orr_status find_bonded_type(const topology *top, const char *name, size_t length, int32_t *type) {
  *type = map_get(&top->bonded_type_of_name, name, length);
  if (*type != ABSENT) return ORR_OK;
  return reject_line(&top->source, "the bonded type %.*s is not in [ atomtypes ]", (int)length, name);
}

/* Two names in a dihedral type are its middle atoms, or the outer ones of function 2. */
static orr_status read_key(const topology *top, const function *of, int names, entry_key *key) {
  *key = key_of(of);
  for (int k = 0; k < atoms_in(of->listing); k++) key->types[k] = WILDCARD;
  for (int k = 0; k < names; k++) {
    const char *name = word_at(top, k);
    const int position = names == atoms_in(of->listing) ? k : of->number == 2 ? 3 * k : k + 1;
    if (of->listing != DIHEDRALS || strcmp(name, "X") != 0)
      ORR_TRY(find_bonded_type(top, name, strlen(name), &key->types[position]));
  }
  return ORR_OK;
}

static entry_key reversed(entry_key key) {
  entry_key result = key;
  const int count = atoms_in((listing)key.listing);
  for (int k = 0; k < count; k++) result.types[k] = key.types[count - 1 - k];
  return result;
}

static void set_entry(bonded_entry *entry, const entry_key *key, int32_t values) {
  *entry = (bonded_entry){.values = values, .next = ABSENT};
  memcpy(entry->types, key->types, sizeof entry->types);
}

static int32_t add_entry(topology *top, const entry_key *key, int32_t values) {
  set_entry(APPEND(top->context, top->entries), key, values);
  return (int32_t)top->entries.count - 1;
}

static bool has_term(const topology *top, const function *of, int32_t entry, int32_t values) {
  for (; entry != ABSENT; entry = top->entries.items[entry].next) {
    int same = 0;
    for (int k = 0; k < of->value_count; k++)
      same += top->values.items[top->entries.items[entry].values + k] == top->values.items[values + k];
    if (same == of->value_count) return true;
  }
  return false;
}

static orr_status add_term(topology *top, const entry_key *key, int32_t entry, int32_t values) {
  enum { MAX_TERMS = 100 };
  int terms = 1;
  for (; top->entries.items[entry].next != ABSENT; terms++) entry = top->entries.items[entry].next;
  if (terms == MAX_TERMS) return reject_line(&top->source, "a dihedral type may have %d terms at most", MAX_TERMS);
  const int32_t added = add_entry(top, key, values);
  top->entries.items[entry].next = added;
  return ORR_OK;
}

/* Each direction has its own entry, the one as written first. */
static orr_status store_entries(topology *top, const function *of, entry_key key, int32_t values) {
  const entry_key directions[2] = {key, reversed(key)};
  const bool is_multiple = of->listing == DIHEDRALS && of->number == MULTIPLE_DIHEDRAL;
  const int32_t earlier = map_get(&top->entry_of_types, &key, sizeof key);
  if (earlier != ABSENT && has_term(top, of, earlier, values)) return ORR_OK;
  if (earlier != ABSENT && is_multiple && earlier != top->last_dihedral_entry)
    return reject_line(&top->source, "these four types had other parameters before. The terms of a dihedral type of "
                                     "function 9 must stand on adjacent lines");
  if (earlier != ABSENT && !is_multiple) note_redefinition(top);
  for (int k = 0; k < (memcmp(&directions[0], &directions[1], sizeof key) ? 2 : 1); k++) {
    int32_t *entry = map_at(top->context, &top->entry_of_types, &directions[k], sizeof key);
    if (*entry == ABSENT)
      *entry = add_entry(top, &directions[k], values);
    else if (is_multiple)
      ORR_TRY(add_term(top, &directions[k], *entry, values));
    else
      set_entry(&top->entries.items[*entry], &directions[k], values);
  }
  if (key.listing == DIHEDRALS && key.number == 1)
    top->last_dihedral_entry = map_get(&top->entry_of_types, &key, sizeof key);
  return ORR_OK;
}

orr_status read_bonded_type(topology *top, listing kind) {
  ORR_TRY(expect_words(&top->source, 3, "types, a function number and parameters"));
  const bool has_two_names = kind == DIHEDRALS && parse_integer(word_at(top, 2), &(int32_t){0});
  const int names = has_two_names ? 2 : atoms_in(kind);
  ORR_TRY(expect_words(&top->source, names + 1, "types, a function number and parameters"));
  const function *of;
  ORR_TRY(read_function(top, kind, names, &of));
  if (!of->value_count) return ORR_OK; /* an unsupported function is refused where it is used */
  entry_key key;
  int32_t values;
  ORR_TRY(read_key(top, of, names, &key));
  ORR_TRY(read_values(top, of, names + 1, &values));
  return store_entries(top, of, key, values);
}

/* The first of the entries with the fewest wildcards. */
static int32_t best_dihedral_entry(const topology *top, entry_key key) {
  int32_t best = ABSENT;
  int fewest = 4;
  for (unsigned wild = 0; wild < 16; wild++) {
    entry_key pattern = key;
    for (int k = 0; k < 4; k++)
      if (wild >> k & 1) pattern.types[k] = WILDCARD;
    const int32_t entry = map_get(&top->entry_of_types, &pattern, sizeof pattern);
    const int count = __builtin_popcount(wild);
    if (entry == ABSENT || count > fewest || (count == fewest && best != ABSENT && entry > best)) continue;
    best = entry;
    fewest = count;
  }
  return best;
}

int32_t find_entry(topology *top, const interaction *term) {
  entry_key key = key_of(term->function);
  for (int k = 0; k < atoms_in(term->function->listing); k++) key.types[k] = bonded_type_of(top, term->atoms[k]);
  if (key.listing != DIHEDRALS) return map_get(&top->entry_of_types, &key, sizeof key);
  int32_t *best = map_at(top->context, &top->best_dihedral_entry, &key, sizeof key);
  if (*best == ABSENT) *best = best_dihedral_entry(top, key);
  return *best;
}

/* AMBER's ports write TYPE-RESIDUE, with * for any residue. */
static orr_status read_cmap_name(topology *top, const char *name, int32_t *type, const char **residue) {
  const char *dash = map_get_name(&top->bonded_type_of_name, name) == ABSENT ? strchr(name, '-') : NULL;
  *residue = dash && strcmp(dash, "-*") != 0 ? copy_of(top->context, dash + 1) : NULL;
  return find_bonded_type(top, name, dash ? (size_t)(dash - name) : strlen(name), type);
}

orr_status read_cmap_type(topology *top, listing unused) {
  (void)unused;
  enum { FIRST_ENERGY = 8 };
  const source *text = &top->source;
  ORR_TRY(expect_words(text, FIRST_ENERGY, "five types, the function 1 and the grid's two sizes"));
  cmap_type type = {.values = (int32_t)top->values.count};
  for (int k = 0; k < MAX_ATOMS; k++) ORR_TRY(read_cmap_name(top, word_at(top, k), &type.types[k], &type.residues[k]));
  const function *of;
  int32_t other_size;
  ORR_TRY(read_function(top, CMAP, 5, &of));
  ORR_TRY(word_integer(text, 6, "the grid's size", &type.size));
  ORR_TRY(word_integer(text, 7, "the grid's size", &other_size));
  if (type.size != other_size || type.size < ORR_CMAP_MIN_SIZE || type.size > ORR_CMAP_MAX_SIZE)
    return reject_line(text, "expected a square grid of %d to %d points a side, but found %d by %d", ORR_CMAP_MIN_SIZE,
                       ORR_CMAP_MAX_SIZE, type.size, other_size);
  const int points = type.size * type.size;
  if (text->words.count - FIRST_ENERGY != points)
    return reject_line(text, "expected %d energies in the grid that ends here, but found %d", points,
                       (int)text->words.count - FIRST_ENERGY);
  for (int k = 0; k < points; k++)
    ORR_TRY(word_real(text, FIRST_ENERGY + k, "an energy", APPEND(top->context, top->values)));
  *APPEND(top->context, top->cmap_types) = type;
  return ORR_OK;
}

static bool fits_cmap_type(const topology *top, const cmap_type *type, const interaction *term) {
  for (int k = 0; k < MAX_ATOMS; k++) {
    const char *residue = last_molecule(top)->atoms.items[term->atoms[k]].residue_name.text;
    if (type->types[k] != bonded_type_of(top, term->atoms[k])) return false;
    if (type->residues[k] && strcmp(type->residues[k], residue) != 0) return false;
  }
  return true;
}

int32_t find_cmap_type(const topology *top, const interaction *term) {
  for (int32_t k = 0; k < top->cmap_types.count; k++)
    if (fits_cmap_type(top, &top->cmap_types.items[k], term)) return k;
  return ABSENT;
}
