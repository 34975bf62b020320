/* item_pairs.c: the table of an item on all pairs, from its values by atom, by type and by pair of types. */
#include "items.h"

#define MIXING_CHOICES "none | arithmetic | geometric | harmonic"

typedef struct {
  const item *of;
  int which;
} value_query;

static double sides_of(const void *user, int atom) {
  const item *of = user;
  return of->first.contains[atom] + 2 * of->second.contains[atom];
}

static double name_of(const void *user, int atom) {
  const item *of = user;
  return sides_of(of, atom) != 0 ? of->types->of_atom[atom] : -1;
}

static double value_of(const void *user, int atom) {
  const value_query *query = user;
  return sides_of(query->of, atom) != 0 ? own_value(query->of, atom, query->which) : 0;
}

orr_status refine_for_item(forcefield *self, const item *of) {
  atom_classes *classes = &self->classes;
  bool fits = refine_classes(classes, of->context, sides_of, of);
  if (fits && of->types) fits = refine_classes(classes, of->context, name_of, of);
  for (int k = of->begin; fits && k < of->end; k++)
    if (of->by_atom || of->declared[k]->atom_property)
      fits = refine_classes(classes, of->context, value_of, &(value_query){of, k});
  if (fits) return ORR_OK;
  return refuse_term(of->term, of->context, "per_atom",
                     "the types, selections and values by atom of all pair terms may make at most %d distinct kinds of "
                     "atom, and these make more; round the values to fewer digits",
                     classes->limit);
}

typedef struct {
  const item *of;
  const atom_classes *classes;
  inheritance inherited;
  int mixing[MAX_VALUES];
  bool mixes_anew[MAX_VALUES]; /* the item names a rule, which then serves for a replaced term's values too */
  double (*own)[MAX_VALUES], (*common)[MAX_VALUES]; /* by class; `common` for its pair with itself */
} pair_source;

static orr_status read_mixing(pair_source *source) {
  static const orr_parameter rule = {.name = "mixing", .type = ORR_CHOICE, .choices = MIXING_CHOICES};
  const item *of = source->of;
  orr_parameter keys[MAX_VALUES + 1] = {0};
  int count = 0;
  for (int k = of->begin; k < of->end; k++) {
    source->mixing[k] = (int)of->declared[k]->mixing;
    if (source->mixing[k] >= ORR_OF_FIRST || of->declared[k]->is_curve) continue;
    const orr_node *given = orr_child(of->keys.mixing, keys[count++].name = key_of(of->declared[k]));
    if (given) ORR_TRY(orr->read_value(of->context, given, &rule, source->mixing + k));
    source->mixes_anew[k] = given;
  }
  return of->keys.mixing ? orr->check_keys(of->context, of->keys.mixing, (const orr_parameter *const[]){keys, NULL})
                         : ORR_OK;
}

/* NAN where the rule gives nothing. */
static double mix(int rule, double a, double b) {
  if (rule == ORR_OF_FIRST || a == b) return a;
  if (rule == ORR_OF_SECOND) return b;
  if (rule == ORR_ARITHMETIC) return (a + b) / 2;
  if (rule == ORR_GEOMETRIC) return copysign(sqrt(a * b), a + b);
  return rule == ORR_HARMONIC && a * b >= 0 ? 2 * a * b / (a + b) : NAN;
}

static orr_status fill_row(const pair_source *source, int64_t first, int64_t second) {
  const item *of = source->of;
  const int64_t row = first * source->classes->count + second;
  const int32_t atoms[] = {source->classes->member[first], source->classes->member[second]};
  double values[MAX_VALUES], named[MAX_VALUES];
  common_values(of, &source->inherited, row, values);
  clear_values(of, named);
  apply_types(of, atoms, 2, named);
  for (int k = of->begin; k < of->end; k++) {
    double a = source->own[first][k], b = source->own[second][k];
    const int rule = source->mixing[k];
    if (!isnan(named[k]) || (isnan(a) && isnan(b) && !source->mixes_anew[k] && rule < ORR_OF_FIRST)) continue;
    if (isnan(a)) a = source->common[first][k];
    if (isnan(b)) b = source->common[second][k];
    values[k] = mix(rule, a, b);
    if (isnan(values[k]) && !isnan(a + b))
      return refuse_term(of->term, of->context, "mixing",
                         "the values of %s for %s %s. Give the pair its own under per_type%s", key_of(of->declared[k]),
                         describe_atoms(of, atoms, 2), rule ? "have opposite signs" : "differ",
                         of->declared[k]->is_curve ? "" : ", or name a rule under `mixing`");
  }
  overlay(of, named, values);
  return store_row(of, row, values, atoms, first == second ? 1 : 2);
}

static bool is_selected(const item *of, int a, int b) {
  return (of->first.contains[a] && of->second.contains[b]) || (of->first.contains[b] && of->second.contains[a]);
}

orr_status fill_pair_item(forcefield *self, const item *of) {
  const int64_t count = self->classes.count;
  const int32_t *member = self->classes.member;
  pair_source source = {.of = of,
                        .classes = &self->classes,
                        .own = orr->allocate(of->context, (size_t)count, sizeof *source.own),
                        .common = orr->allocate(of->context, (size_t)count, sizeof *source.common)};
  ORR_TRY(read_mixing(&source));
  give_table(of, count * count);
  bool *is_off = of->term->is_off = orr->allocate(of->context, (size_t)(count * count), sizeof *is_off);
  for (int64_t row = 0; row < count * count; row++)
    is_off[row] = !is_selected(of, member[row / count], member[row % count]);
  EACH_TERM(other, self->pairs) {
    if (!is_replaced(of, other)) continue;
    if (!source.inherited.any) ORR_TRY(find_inheritance(of, other, &source.inherited));
    if (!other->is_off) other->is_off = orr->allocate(of->context, (size_t)(count * count), sizeof *is_off);
    for (int64_t row = 0; row < count * count; row++) other->is_off[row] |= !is_off[row];
  }
  for (int64_t class = 0; class < count; class ++) {
    common_values(of, &source.inherited, class * count + class, source.common[class]);
    for (int k = of->begin; k < of->end; k++) source.own[class][k] = own_value(of, member[class], k);
  }
  for (int64_t row = 0; row < count * count; row++)
    if (!is_off[row]) ORR_TRY(fill_row(&source, row / count, row % count));
  orr->release(of->context, source.own);
  orr->release(of->context, source.common);
  return ORR_OK;
}
