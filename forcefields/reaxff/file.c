/* file.c: reads a ReaxFF parameter file. It goes by position, since the labels in such files are often wrong. */
#include "file.h"

#include "../../plugins/formats/words.h"

/* The largest in any published file are some thousands. */
static const double LARGEST_NUMBER = 1e9;

typedef struct {
  word_reader words;
  bool has_lg;
  int element_count;
} reader;

typedef struct {
  const char *name;
  int heading_lines, arity;
  int lines[5]; /* how many numbers each line of an entry has */
  bool last_is_optional;
} block_form;

static orr_status next_filled_line(reader *in, const char *wanted) {
  in->words.column = 0;
  if (orr_text_next_filled(&in->words.text)) return ORR_OK;
  return orr_text_reject(&in->words.text, "the file ends before its %s do", wanted);
}

static bool next_is_number(reader *in, double *value) {
  double number;
  if (!next_word(&in->words) || !word_as_real(&in->words, &number) || fabs(number) > LARGEST_NUMBER) return false;
  *value = number;
  return true;
}

static orr_status reject_among(const reader *in, const char *wanted, const char *block, const char *advice) {
  if (!in->words.length)
    return orr_text_reject(&in->words.text, "expected %s among the %s, but the line ends%s", wanted, block, advice);
  return orr_text_reject(&in->words.text, "expected %s among the %s, but found '%s'%s", wanted, block, in->words.word,
                         advice);
}

static bool next_is_whole(reader *in, int *value) {
  return next_word(&in->words) && word_as_integer(&in->words, value) && *value >= 0;
}

static const char *lg_advice(const reader *in) {
  return in->has_lg ? "; lg_dispersion needs a file with five lines for each element"
                    : "; a file with five lines for each element needs lg_dispersion: true";
}

static orr_status read_count(reader *in, const char *block, int *count) {
  ORR_TRY(next_filled_line(in, block));
  if (!next_is_whole(in, count))
    return orr_text_reject(&in->words.text, "expected the number of %s, but found '%s'", block, in->words.word);
  int lines = 1;
  for (const char *byte = in->words.text.next; byte < in->words.text.end; byte++) lines += *byte == '\n';
  return *count <= lines ? ORR_OK : orr_text_reject(&in->words.text, "the file is too short for %d %s", *count, block);
}

static orr_status read_general(reader *in, parameter_file *file) {
  static const char block[] = "general parameters";
  int count = 0;
  orr_text_next(&in->words.text); /* the title */
  ORR_TRY(read_count(in, block, &count));
  if (count < GENERAL_COUNT)
    return orr_text_reject(&in->words.text, "expected %d %s, not %d", GENERAL_COUNT, block, count);
  for (int k = 1; k <= count; k++) {
    ORR_TRY(next_filled_line(in, block));
    if (!next_is_number(in, file->general + (k <= GENERAL_COUNT ? k : 0)))
      return reject_among(in, "a number", block, "");
  }
  return ORR_OK;
}

static orr_status read_names(reader *in, const block_form *form, file_entry *entry) {
  for (int k = 0; k < form->arity; k++) {
    const bool may_be_any = form->arity == 4 && (k == 0 || k == 3);
    if (!next_is_whole(in, entry->elements + k) || (!entry->elements[k] && !may_be_any))
      return reject_among(in, "the number of an element", form->name, "");
  }
  if (form->arity) return ORR_OK;
  next_word(&in->words);
  if (isalpha((unsigned char)*in->words.word)) return take_symbol(&in->words, &entry->symbol);
  return reject_among(in, "a symbol", form->name, in->has_lg ? "" : lg_advice(in));
}

static orr_status read_entry(reader *in, const block_form *form, file_entry *entry) {
  *entry = (file_entry){0};
  double *number = entry->numbers;
  for (int line = 0; line < 5 && form->lines[line]; line++) {
    ORR_TRY(next_filled_line(in, form->name));
    if (line == 0) entry->line = in->words.text.number;
    if (line == 0) ORR_TRY(read_names(in, form, entry));
    for (int k = 1; k <= form->lines[line]; k++) {
      const bool may_lack = form->last_is_optional && line == 1 && k == form->lines[line];
      if (!next_is_number(in, number++) && !may_lack)
        return reject_among(in, "a number", form->name, line == 4 ? lg_advice(in) : "");
    }
  }
  return ORR_OK;
}

static orr_status read_block(reader *in, block_form form, file_block *block) {
  int count = 0;
  ORR_TRY(read_count(in, form.name, &count));
  for (int k = 0; k < form.heading_lines; k++) orr_text_next(&in->words.text);
  block->entries = orr->allocate(in->words.text.context, (size_t)count, sizeof *block->entries);
  for (int k = 0; k < count; k++) {
    file_entry *entry = block->entries + block->count;
    ORR_TRY(read_entry(in, &form, entry));
    bool is_known = true;
    for (int n = 0; n < form.arity; n++) is_known &= entry->elements[n] <= in->element_count;
    block->count += is_known;
  }
  return ORR_OK;
}

static orr_status read_blocks(reader *in, parameter_file *file) {
  ORR_TRY(read_general(in, file));
  ORR_TRY(read_block(in, (block_form){"elements", 3, .lines = {8, 8, 8, 8, in->has_lg ? 2 : 0}}, &file->elements));
  in->element_count = file->elements.count;
  ORR_TRY(read_block(in, (block_form){"bonds", 1, 2, {8, 7}, .last_is_optional = true}, &file->bonds));
  ORR_TRY(read_block(in, (block_form){"off-diagonal terms", .arity = 2, .lines = {in->has_lg ? 7 : 6}},
                     &file->off_diagonals));
  ORR_TRY(read_block(in, (block_form){"angles", .arity = 3, .lines = {7}}, &file->angles));
  ORR_TRY(read_block(in, (block_form){"torsions", .arity = 4, .lines = {5}}, &file->torsions));
  orr_text rest = in->words.text;
  if (!orr_text_next_filled(&rest)) return ORR_OK;
  return read_block(in, (block_form){"hydrogen bonds", .arity = 3, .lines = {4}}, &file->hydrogen_bonds);
}

orr_status read_parameter_file(orr_context *context, const char *path, bool has_lg, parameter_file *file) {
  reader in = {.has_lg = has_lg};
  *file = (parameter_file){.path = path};
  orr_status status = orr_text_open(&in.words.text, context, path);
  if (status == ORR_OK) status = read_blocks(&in, file);
  orr_text_close(&in.words.text);
  return status;
}
