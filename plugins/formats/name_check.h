/* name_check.h: atoms go by their order, so other names are the only sign that coordinates and topology disagree. */
#ifndef FORMATS_NAME_CHECK_H
#define FORMATS_NAME_CHECK_H

#include <orrery/text.h>
#include <strings.h>

typedef struct {
  const orr_system *system;
  size_t width; /* the format cuts names to this */
  int32_t differing, first;
  long long first_line;
  orr_name first_name;
} name_check;

/* `text` stands at the atom's line. */
static inline void check_name(name_check *check, const orr_text *text, int32_t atom, const char *name) {
  const orr_name *names = check->system->atom_name;
  if (!names || !strncasecmp(name, names[atom].text, check->width) || check->differing++) return;
  check->first = atom;
  check->first_line = text->number;
  snprintf(check->first_name.text, sizeof check->first_name.text, "%s", name);
}

static inline void report_names(const name_check *check, const orr_text *text) {
  if (!check->differing) return;
  orr->note(text->context,
            "warning: %s:%lld: atom %d is %s here and %s in the topology; names that differ: %d. Check that both list "
            "the atoms in the same order",
            text->path, check->first_line, check->first + 1, check->first_name.text,
            check->system->atom_name[check->first].text, check->differing);
}

#endif
