/* coefficients.c: finds each kind's style and coefficients, in the file or the run file, and reads the bonded lists. */
#include "lammps.h"

/* An accelerator's suffix changes no physics. */
static bool names_style(const char *name, const style *candidate) {
  static const char *const suffixes[] = {"", "/omp", "/opt", "/gpu", "/kk", "/intel"};
  const size_t length = strlen(candidate->name);
  for (size_t k = 0; k < sizeof suffixes / sizeof *suffixes; k++)
    if (!strncmp(name, candidate->name, length) && !strcmp(name + length, suffixes[k])) return true;
  return false;
}

static const section *coefficient_section(const data_file *file, item_kind kind) {
  return &file->sections[kind == ATOM && file->sections[PAIR_IJ].is_present ? PAIR_IJ : COEFFICIENTS + kind];
}

orr_status choose_style(const data_file *file, item_kind kind, const style **chosen) {
  const section *stated = coefficient_section(file, kind);
  const char *given = file->given->styles[kind], *name = given ? given : stated->style;
  char key[32], choices[256] = "", *end = choices;
  snprintf(key, sizeof key, "%s_style", names_of[kind].keyword);
  if (kind == ATOM && given && strchr(given, ' ') && strncmp(given, "hybrid", strlen("hybrid")) != 0)
    return orr->reject(file->context, key, "give the style's name alone; its cutoff goes in forcefield.cutoff");
  *chosen = NULL;
  for (const style *candidate = styles; candidate->name; candidate++) {
    if (candidate->kind != kind) continue;
    if (names_style(name, candidate)) *chosen = candidate;
    end = stpcpy(stpcpy(end, end > choices ? ", " : ""), candidate->name);
  }
  if (*chosen && (*chosen)->most && *stated->style && !names_style(stated->style, *chosen))
    return orr_text_reject(&stated->heading.text, "the style is %s here, but %s in the run file", stated->style, name);
  if (*chosen || (!*name && !stated->is_present && !file->given->coefficients[kind].count)) return ORR_OK;
  char cause[512];
  if (*name)
    snprintf(cause, sizeof cause, "the %s %.60s is not supported. The choices are: %s", key, name, choices);
  else
    snprintf(cause, sizeof cause, "the coefficients name no style; set system.%s to one of: %s", key, choices);
  if (given || !stated->is_present) return orr->reject(file->context, given ? key : "", "%s", cause);
  return orr_text_reject(&stated->heading.text, "%s", cause);
}

/* A type, or a range with an asterisk: 2*4, *4, 2* or *. */
static orr_status shift_types(word_reader *reader, int32_t count, int32_t range[2]) {
  char *mark = strchr(reader->word, '*');
  if (!mark) {
    ORR_TRY(shift_integer(reader, "a type", 1, count, &range[0]));
    range[1] = range[0];
    return ORR_OK;
  }
  char *after_first = mark, *after_last = mark + 1;
  const long first = mark > reader->word ? strtol(reader->word, &after_first, 10) : 1;
  const long last = mark[1] ? strtol(mark + 1, &after_last, 10) : count;
  if (after_first != mark || *after_last || first < 1 || last < first || last > count)
    return orr_text_reject(&reader->text, "expected types from 1 to %d, but found '%s'", count, reader->word);
  range[0] = (int32_t)first, range[1] = (int32_t)last;
  next_word(reader);
  return ORR_OK;
}

static orr_status read_line(const data_file *file, const style *of, word_reader *line, bool is_for_pairs,
                            coefficient_taker take, void *user) {
  int32_t first[2] = {0}, second[2] = {0};
  ORR_TRY(shift_types(line, file->type_counts[of->kind], first));
  if (is_for_pairs) ORR_TRY(shift_types(line, file->type_counts[of->kind], second));
  coefficients given = {.count = count_words(*line)};
  if (given.count < of->least || given.count > of->most)
    return orr_text_reject(&line->text, "the style %s takes %s %d coefficients, but found %d", of->name,
                           given.count < of->least ? "at least" : "at most",
                           given.count < of->least ? of->least : of->most, given.count);
  for (int k = 0; k < given.count; k++) ORR_TRY(shift_real(line, "a coefficient", &given.values[k]));
  const char *fault = of->fault ? of->fault(&given) : NULL;
  if (fault) return orr_text_reject(&line->text, "%s", fault);
  const bool is_one_pair = first[0] == first[1] && second[0] == second[1];
  for (int32_t a = first[0]; a <= first[1]; a++)
    for (int32_t b = is_for_pairs ? second[0] : a; b <= (is_for_pairs ? second[1] : a); b++)
      if (a <= b || is_one_pair) ORR_TRY(take(user, line, (int32_t[]){a - 1, b - 1}, &given));
  return ORR_OK;
}

orr_status read_coefficients(const data_file *file, const style *of, coefficient_taker take, void *user) {
  const item_kind kind = of->kind;
  for (int is_for_pairs = 0; is_for_pairs <= (kind == ATOM); is_for_pairs++) {
    const section *stated = &file->sections[is_for_pairs ? PAIR_IJ : COEFFICIENTS + kind];
    word_reader line = stated->heading;
    while (stated->is_present && next_record(&line) && !isalpha((unsigned char)*line.word))
      ORR_TRY(read_line(file, of, &line, is_for_pairs, take, user));
  }
  char key[32];
  snprintf(key, sizeof key, "system.%s_coeff", names_of[kind].keyword);
  const orr_texts lines = file->given->coefficients[kind];
  for (int k = 0; k < lines.count; k++) {
    word_reader line = read_setting(file, key, k, lines.items[k]);
    ORR_TRY(read_line(file, of, &line, kind == ATOM, take, user));
  }
  return ORR_OK;
}

static orr_status keep_by_type(void *by_type, const word_reader *line, const int32_t types[2],
                               const coefficients *given) {
  (void)line;
  ((coefficients *)by_type)[types[0]] = *given;
  return ORR_OK;
}

static orr_status read_item(data_file *file, const style *of, const coefficients *by_type, word_reader *line) {
  const kind_names *names = &names_of[of->kind];
  int32_t id = 0, type = 1, atoms[4] = {0};
  ORR_TRY(shift_integer(line, "an id", 0, INT32_MAX, &id));
  ORR_TRY(shift_integer(line, "a type", 1, file->type_counts[of->kind], &type));
  for (int k = 0; k < names->arity; k++) {
    ORR_TRY(shift_atom(file, line, &atoms[k]));
    for (int earlier = 0; earlier < k; earlier++)
      if (atoms[earlier] == atoms[k])
        return orr_text_reject(&line->text, "this %s has the atom %d twice", names->item, file->ids[atoms[k]]);
  }
  ORR_TRY(expect_line_end(line));
  if (by_type[type - 1].count < of->least)
    return orr_text_reject(&line->text, "%s type %d has no coefficients; give them in system.%s_coeff", names->item,
                           type, names->keyword);
  if (of->kind == BOND) memcpy(file->system->bonds[file->system->bond_count++], atoms, sizeof *file->system->bonds);
  if (of->add) of->add(file, atoms, by_type[type - 1].values);
  return ORR_OK;
}

orr_status add_bonded_terms(data_file *file, item_kind kind) {
  if (!file->counts[kind]) return ORR_OK;
  const style *chosen = NULL;
  ORR_TRY(choose_style(file, kind, &chosen));
  word_reader line = file->sections[LISTS + kind].heading;
  const char *keyword = names_of[kind].keyword;
  if (!chosen)
    return orr_text_reject(&line.text, "these have no coefficients; give system.%s_style and system.%s_coeff", keyword,
                           keyword);
  coefficients *by_type = orr->allocate(file->context, (size_t)file->type_counts[kind], sizeof *by_type);
  if (chosen->most) ORR_TRY(read_coefficients(file, chosen, keep_by_type, by_type));
  if (kind == BOND)
    file->system->bonds = orr->allocate(file->context, (size_t)file->counts[BOND], sizeof *file->system->bonds);
  memset(file->forms, 0, sizeof file->forms);
  for (int32_t k = 0; k < file->counts[kind] && next_record(&line); k++)
    ORR_TRY(read_item(file, chosen, by_type, &line));
  orr->release(file->context, by_type);
  return ORR_OK;
}
