/* chemistry.h: what the outputs of a reactive run have in common. */
#ifndef OUTPUTS_CHEMISTRY_H
#define OUTPUTS_CHEMISTRY_H

#include "output_file.h"

#include <orrery/bond_orders.h>
#include <orrery/csv.h>
#include <orrery/elements.h>

enum { MOST_ELEMENTS = 64 };

/* The elements of a system, in the order of a formula: C, H, then the alphabet. */
typedef struct {
  int count;
  const char *symbols[MOST_ELEMENTS];
  int32_t *of_atom;
} element_list;

/* An atom of no known element goes by its name. */
static inline const char *symbol_of(const orr_system *system, int atom) {
  if (system->element && system->element[atom]) return orr_element_of(system->element[atom])->symbol;
  return system->atom_name ? system->atom_name[atom].text : "X";
}

static inline int compare_symbols(const char *a, const char *b) {
  const int rank_a = !strcmp(a, "C")   ? 0
                     : !strcmp(a, "H") ? 1
                                       : 2,
            rank_b = !strcmp(b, "C")   ? 0
                     : !strcmp(b, "H") ? 1
                                       : 2;
  return rank_a != rank_b ? rank_a - rank_b : strcmp(a, b);
}

static inline int place_of_symbol(const element_list *list, const char *symbol) {
  int place = 0;
  while (place < list->count && compare_symbols(list->symbols[place], symbol) < 0) place++;
  return place;
}

static inline orr_status list_elements(orr_context *context, element_list *list) {
  const orr_system *system = orr->system(context);
  for (int atom = 0; atom < system->atom_count; atom++) {
    const char *symbol = symbol_of(system, atom);
    const int place = place_of_symbol(list, symbol);
    if (place < list->count && !strcmp(list->symbols[place], symbol)) continue;
    if (list->count == MOST_ELEMENTS)
      return orr->reject(context, "", "the system has more than %d elements", MOST_ELEMENTS);
    for (int later = list->count++; later > place; later--) list->symbols[later] = list->symbols[later - 1];
    list->symbols[place] = symbol;
  }
  list->of_atom = orr->allocate(context, (size_t)system->atom_count, sizeof *list->of_atom);
  for (int atom = 0; atom < system->atom_count; atom++)
    list->of_atom[atom] = place_of_symbol(list, symbol_of(system, atom));
  return ORR_OK;
}

static inline orr_status find_bond_orders(orr_context *context, const orr_bond_orders **source) {
  *source = orr->extension(context, ORR_BOND_ORDERS);
  return *source ? ORR_OK
                 : orr->reject(context, "type", "this output needs a force field with bond orders, such as reaxff");
}

/* A growing text file, with its heading if it is new. Returns NULL after an error. */
static inline FILE *open_with_heading(orr_context *context, const char *name, const char *heading) {
  FILE *stream = orr->open_output(context, name);
  if (stream && ftello(stream) == 0) fprintf(stream, "# %s\n", heading);
  return stream;
}

/* Adds the frame's row to a growing CSV file. */
static inline orr_status append_csv_row(orr_context *context, const char *name, const orr_frame *frame,
                                        const orr_observable *columns, int count) {
  FILE *stream = orr->open_output(context, name);
  if (!stream) return ORR_FAILED;
  if (ftello(stream) == 0) fputs("step,time (ps)", stream), orr_csv_end_header(stream, columns, count);
  fprintf(stream, "%lld,%.14g", (long long)frame->step, frame->time);
  orr_csv_end_row(stream, columns, count);
  return output_flush(context, name, stream);
}

#endif
