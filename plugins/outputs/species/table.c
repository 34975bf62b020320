/* table.c: the commonest species against time. Which those are is known only afterwards, so this reads the census. */
#include "species.h"

#include <search.h>
#include <stdlib.h>

typedef struct species {
  const char *formula;
  long long peak; /* its greatest count in any frame */
  int column;     /* 0 for none */
  struct species *next;
} species;

typedef struct {
  FILE *file;
  char *line;
  size_t room;
  long long step, count;
  double time;
  species named; /* only its formula */
} census_reader;

static int compare_formulas(const void *a, const void *b) {
  return strcmp(((const species *)a)->formula, ((const species *)b)->formula);
}

static bool next_record(census_reader *in) {
  while (getline(&in->line, &in->room, in->file) > 0) {
    char *rest = in->line;
    if (*rest == '#') continue;
    in->step = strtoll(rest, &rest, 10), in->time = strtod(rest, &rest), in->count = strtoll(rest, &rest, 10);
    rest[strcspn(rest, "\n")] = 0;
    in->named.formula = rest + (*rest == ' ');
    return true;
  }
  return false;
}

/* Returns all species, the latest first, and enters them in the search tree. */
static species *find_peaks(orr_context *context, census_reader *in, void **tree) {
  species *all = NULL;
  for (rewind(in->file); next_record(in);) {
    species *const *found = tfind(&in->named, tree, compare_formulas), *own = found ? *found : NULL;
    if (!own) {
      const size_t size = strlen(in->named.formula) + 1;
      own = orr->allocate(context, 1, sizeof *own + size);
      *own = (species){memcpy(own + 1, in->named.formula, size), .next = all};
      tsearch(all = own, tree, compare_formulas);
    }
    if (in->count > own->peak) own->peak = in->count;
  }
  return all;
}

/* Column 0 is for all molecules. Returns the number of columns. */
static int choose_columns(species *all, int most, orr_observable *columns) {
  int count = 0;
  for (columns[count++] = (orr_observable){"molecules", NULL, 0}; count <= most; count++) {
    species *best = NULL;
    for (species *own = all; own; own = own->next)
      if (!own->column && (!best || own->peak >= best->peak)) best = own;
    if (!best) break;
    best->column = count, columns[count] = (orr_observable){best->formula, "molecules", 0};
  }
  return count;
}

void write_table(orr_context *context, FILE *census, int most_columns, FILE *table) {
  census_reader in = {.file = census};
  void *tree = NULL;
  species *all = find_peaks(context, &in, &tree);
  orr_observable *columns = orr->allocate(context, (size_t)most_columns + 1, sizeof *columns);
  const int count = choose_columns(all, most_columns, columns);
  fputs("step,time (ps)", table);
  orr_csv_end_header(table, columns, count);
  rewind(census);
  for (bool has_more = next_record(&in); has_more; orr_csv_end_row(table, columns, count)) {
    fprintf(table, "%lld,%.14g", in.step, in.time);
    for (int k = 0; k < count; k++) columns[k].value = 0;
    for (const long long step = in.step; has_more && in.step == step; has_more = next_record(&in)) {
      species *const *own = tfind(&in.named, &tree, compare_formulas);
      columns[0].value += (double)in.count;
      if (own && (*own)->column) columns[(*own)->column].value = (double)in.count;
    }
  }
  fseeko(census, 0, SEEK_END);
  for (species *next; all; all = next) {
    next = all->next;
    tdelete(all, &tree, compare_formulas);
    orr->release(context, all);
  }
  orr->release(context, columns);
  free(in.line);
}
