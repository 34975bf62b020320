/* interactions.c: the lines of a molecule that list atoms, with their parameters given or looked up. */
#include "top.h"

static orr_status word_atom(const topology *top, int64_t index, int32_t *found) {
  const molecule *in = last_molecule(top);
  ORR_TRY(word_integer(&top->source, index, "an atom number", found));
  if (*found < 1 || *found > in->atoms.count)
    return reject_line(&top->source,
                       "there is no atom %d in %s, which has %d; does this section stand under the right molecule?",
                       *found, in->name, (int)in->atoms.count);
  --*found;
  return ORR_OK;
}

/* A line of [ settles ] names only the oxygen. */
static orr_status read_atoms(const topology *top, listing kind, int given, int32_t *atoms) {
  for (int k = 0; k < given; k++) {
    ORR_TRY(word_atom(top, k, &atoms[k]));
    for (int earlier = 0; earlier < k; earlier++)
      if (atoms[earlier] == atoms[k]) return reject_line(&top->source, "atom %d is named twice", atoms[k] + 1);
  }
  if (kind != SETTLES) return ORR_OK;
  atoms[1] = atoms[0] + 1;
  atoms[2] = atoms[0] + 2;
  if (atoms[2] < last_molecule(top)->atoms.count) return ORR_OK;
  return reject_line(&top->source, "a rigid water needs two more atoms after its oxygen, atom %d", atoms[0] + 1);
}

static orr_status add(topology *top, const interaction *term) {
  molecule *in = last_molecule(top);
  *APPEND(top->context, in->interactions) = *term;
  return ORR_OK;
}

static orr_status reject_missing(const topology *top, const interaction *term, const char *directive) {
  char names[256] = "";
  for (int k = 0; k < atoms_in(term->function->listing); k++) {
    const atom_type *type = &top->atom_types.items[last_molecule(top)->atoms.items[term->atoms[k]].type];
    const char *name = term->function->listing == PAIRS ? type->name : top->bonded_types.items[type->bonded_type];
    snprintf(names + strlen(names), sizeof names - strlen(names), " %.40s", name);
  }
  return reject_line(&top->source, "this %s (function %d) has no parameters, and [ %s ] has none for the types%s",
                     term->function->name, term->function->number, directive, names);
}

/* Function 1 gives V and W; function 2 a Coulomb scale, two charges, V and W; [ pairs_nb ] the last four of those. */
static orr_status add_pair(topology *top, interaction *term, int first) {
  const function *of = term->function;
  const atom *a = &last_molecule(top)->atoms.items[term->atoms[0]],
             *b = &last_molecule(top)->atoms.items[term->atoms[1]];
  double scale = of->listing == PAIRS ? top->pair_coulomb_scale : 1, charges = a->charge * b->charge;
  lennard_jones dispersion;
  if (first < top->source.words.count || of->listing == PAIRS_NB) {
    ORR_TRY(read_values(top, of, first, &term->values));
    const double *v_w = top->values.items + term->values + of->value_count - 2;
    dispersion = convert_lennard_jones(top, v_w);
    if (of->value_count >= 4) charges = v_w[-2] * v_w[-1];
    if (of->value_count == 5) scale = v_w[-3];
  } else if (!pair_of(top, a->type, b->type, &dispersion)) {
    return reject_missing(top, term, "pairtypes");
  }
  term->values = store_values(top, (double[]){dispersion.c12, dispersion.c6, ORR_COULOMB * scale * charges}, 3);
  return add(top, term);
}

/* Its `values` is the number of its type, which the line may give. */
static orr_status add_cmap(topology *top, interaction *term, int first) {
  int32_t given = 0;
  if (first < top->source.words.count) ORR_TRY(word_integer(&top->source, first, "the number of a CMAP type", &given));
  if (given < 0 || given > top->cmap_types.count) return reject_line(&top->source, "there is no CMAP type %d", given);
  term->values = given ? given - 1 : find_cmap_type(top, term);
  return term->values == ABSENT ? reject_missing(top, term, "cmaptypes") : add(top, term);
}

static orr_status add_from_types(topology *top, interaction *term, const char *directive) {
  int32_t entry = find_entry(top, term);
  if (entry == ABSENT) return reject_missing(top, term, directive);
  for (; entry != ABSENT; entry = top->entries.items[entry].next) {
    term->values = top->entries.items[entry].values;
    ORR_TRY(add(top, term));
  }
  return ORR_OK;
}

/* Or NULL. */
static const char *types_directive(listing kind) {
  switch (kind) {
  case BONDS: return "bondtypes";
  case CONSTRAINTS: return "constrainttypes";
  case ANGLES: return "angletypes";
  case DIHEDRALS: return "dihedraltypes";
  default: return NULL;
  }
}

/* The parameters are those of the order in the file. */
static orr_status add_improper_like_leap(topology *top, interaction *term, int first) {
  const int32_t entry = find_entry(top, term);
  if (first < top->source.words.count)
    ORR_TRY(read_values(top, term->function, first, &term->values));
  else if (entry == ABSENT)
    return reject_missing(top, term, "dihedraltypes");
  else
    term->values = top->entries.items[entry].values;
  if (entry != ABSENT) order_like_leap(top, &top->entries.items[entry], term);
  return add(top, term);
}

/* `first` is the word at which the parameters begin. */
static orr_status add_with_values(topology *top, interaction *term, int first) {
  const function *of = term->function;
  if (of->listing == PAIRS || of->listing == PAIRS_NB) return add_pair(top, term, first);
  if (of->listing == CMAP) return add_cmap(top, term, first);
  if (of->listing == DIHEDRALS && (of->number == 2 || of->number == 4) &&
      is_defined(&top->source, "_FF_AMBER_LEAP_ATOM_REORDERING"))
    return add_improper_like_leap(top, term, first);
  if (!of->value_count) return add(top, term);
  const bool is_blank = first >= top->source.words.count;
  if (is_blank && types_directive(of->listing)) return add_from_types(top, term, types_directive(of->listing));
  if (is_blank && is_site(term))
    term->values =
        first == top->source.words.count && word_at(top, first - 1)[0] == '-' ? TO_DERIVE_MIRRORED : TO_DERIVE;
  else
    ORR_TRY(read_values(top, of, first, &term->values));
  return add(top, term);
}

static bool may_join_molecules(const interaction *term) {
  const listing kind = term->function->listing;
  return !(term->function->flags & CONNECTS) && !is_site(term) && kind != CONSTRAINTS && kind != SETTLES &&
         kind != POSITION_RESTRAINTS;
}

orr_status read_interaction(topology *top, listing kind) {
  const int given = kind == SETTLES ? 1 : atoms_in(kind);
  interaction term = {.place = top->source.here};
  ORR_TRY(read_atoms(top, kind, given, term.atoms));
  ORR_TRY(read_function(top, kind, given, &term.function));
  if (term.function->flags & UNSUPPORTED) {
    mark_unsupported(top, "function %d (%s)", term.function->number, term.function->name);
    return ORR_OK;
  }
  if (last_molecule(top)->is_whole_system && !may_join_molecules(&term))
    return reject_line(&top->source,
                       "[ intermolecular_interactions ] cannot hold a %s; for a spring, use function 6 of [ bonds ]",
                       term.function->name);
  return add_with_values(top, &term, given + 1);
}

orr_status read_exclusions(topology *top, listing unused) {
  (void)unused;
  molecule *in = last_molecule(top);
  atom_pair pair;
  ORR_TRY(word_atom(top, 0, &pair.atoms[0]));
  for (int64_t k = 1; k < top->source.words.count; k++) {
    ORR_TRY(word_atom(top, k, &pair.atoms[1]));
    *APPEND(top->context, in->exclusions) = pair;
  }
  return ORR_OK;
}

orr_status read_weighted_site(topology *top, listing unused) {
  (void)unused;
  enum { BY_GEOMETRY = 1, BY_MASS = 2, BY_WEIGHT = 3 };
  const source *text = &top->source;
  interaction term = {.function = find_function(SITES_N, 1), .place = text->here};
  int32_t weighting;
  ORR_TRY(expect_words(text, 3, "a site, a function number and the atoms that build it"));
  ORR_TRY(word_atom(top, 0, &term.atoms[0]));
  ORR_TRY(word_integer(text, 1, "a function number", &weighting));
  if (weighting < BY_GEOMETRY || weighting > BY_WEIGHT)
    return reject_line(text, "expected the function 1, 2 or 3 as the second number, but found %d", weighting);
  double total = 0;
  for (int64_t k = 2; k < text->words.count; k++) {
    ORR_TRY(word_atom(top, k, &term.atoms[1]));
    if (term.atoms[1] == term.atoms[0]) return reject_line(text, "atom %d is built from itself", term.atoms[0] + 1);
    double weight = weighting == BY_MASS ? last_molecule(top)->atoms.items[term.atoms[1]].mass : 1;
    if (weighting == BY_WEIGHT) ORR_TRY(word_real(text, ++k, "a weight after each atom", &weight));
    total += weight;
    term.values = store_values(top, &weight, 1);
    ORR_TRY(add(top, &term));
  }
  return total != 0 ? ORR_OK : reject_line(text, "the weights of this site's atoms add up to zero");
}
