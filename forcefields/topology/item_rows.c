/* item_rows.c: what rows of every geometry do alike: they inherit from a replaced term, and are checked and stored. */
#include "items.h"

void give_table(const item *of, int64_t count) {
  const orr_table model = {.form = of->term->plugin->name,
                           .energy = of->keys.name ? of->keys.name : of->term->plugin->name,
                           .arity = (int)of->term->form->geometry,
                           .columns = given_columns(of->term->form),
                           .data_count = of->data_count,
                           .data = of->data};
  of->term->table = private_table(of->context, &model, count);
}

int list_parameters(const orr_term *form, const orr_term_parameter **list) {
  int count = 0;
  for (; count < given_columns(form); count++) list[count] = form->parameters + count;
  for (const orr_term_parameter *other = form->alternative ? form->alternative->parameters : NULL;
       other && other->name && count < MAX_VALUES; other++)
    list[count++] = other;
  return count;
}

orr_status find_inheritance(const item *of, const term *from, inheritance *found) {
  const orr_term_parameter *offered[MAX_VALUES];
  const int count = list_parameters(from->form, offered);
  *found = (inheritance){.from = from};
  for (int k = of->begin; k < of->end; k++) {
    const orr_term_parameter *wanted = of->declared[k];
    int source = count - 1;
    while (source >= 0 && strcmp(offered[source]->name, key_of(wanted)) != 0) source--;
    found->source[k] = isnan(of->global[k]) ? source : -1;
    if (found->source[k] < 0) continue;
    found->any = true;
    const char *unit = offered[source]->unit ? offered[source]->unit : "";
    if (orr->convert(of->context, lasting_text(of->context, "1 %s", unit), wanted->unit, found->scale + k))
      return refuse_term(of->term, of->context, "replaces",
                         "%s has a parameter %s too, but of another unit; give this "
                         "term's under `parameters`",
                         from->plugin->name, key_of(wanted));
  }
  return ORR_OK;
}

void common_values(const item *of, const inheritance *found, int64_t row, double *values) {
  double offered[MAX_VALUES];
  const bool inherits = found && found->any;
  if (inherits) {
    const term *from = found->from;
    memcpy(offered, term_row(from, row), from->table->columns * sizeof *offered);
    if (from->form->alternative) from->form->alternative->from_row(term_row(from, row), offered + from->table->columns);
  }
  for (int k = of->begin; k < of->end; k++)
    values[k] = inherits && found->source[k] >= 0 ? found->scale[k] * offered[found->source[k]]
                : isnan(of->global[k])            ? of->fallback[k]
                                                  : of->global[k];
}

const char *describe_atoms(const item *of, const int32_t *atoms, int count) {
  const orr_name *types = orr->system(of->context)->type_name;
  const char *text = "";
  for (int k = 0; k < count; k++)
    text = lasting_text(of->context, "%s%s%s%s%s", text,
                        k == 0          ? ""
                        : k + 1 < count ? ", "
                                        : " and ",
                        orr->describe_atom(of->context, atoms[k]), types ? " of type " : "",
                        types ? types[atoms[k]].text : "");
  return text;
}

orr_status store_row(const item *of, int64_t row, const double *values, const int32_t *atoms, int atom_count) {
  const term *made = of->term;
  for (int k = of->begin; k < of->end; k++)
    if (isnan(values[k]))
      return refuse_term(made, of->context, "parameters",
                         "%s has no value for %s. Give it one, or narrow the term with `atoms`; "
                         "`orrery plugins %s` lists the parameters",
                         key_of(of->declared[k]), describe_atoms(of, atoms, atom_count), made->plugin->name);
  double *stored = made->table->parameters + row * made->table->columns, derived[MAX_COLUMNS];
  if (of->begin)
    made->form->alternative->to_row(values + of->begin, stored);
  else
    memcpy(stored, values, made->table->columns * sizeof *stored);
  if (derive_row(made, stored, derived)) return ORR_OK;
  return refuse_term(made, of->context, "parameters",
                     "%s cannot take the parameters for %s; `orrery plugins %s` gives their ranges", made->plugin->name,
                     describe_atoms(of, atoms, atom_count), made->plugin->name);
}
