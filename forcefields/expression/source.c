/* source.c: writes a formula as a term in C: for a GPU to compile, or as a plugin for a person to take further. */
#include "expression.h"
#include "print.h"

#include <ctype.h>
#include <stdlib.h>

static const struct {
  const char *header, *macro, *subject;
} geometries[] = {[ORR_ON_PAIRS] = {"pair", "PAIR", "All pairs"},
                  [ORR_ON_POSITIONS] = {"external", "POSITION", "Positions"},
                  [ORR_ON_BONDS] = {"listed", "BOND", "Bonds"},
                  [ORR_ON_ANGLES] = {"listed", "ANGLE", "Angles"},
                  [ORR_ON_DIHEDRALS] = {"listed", "DIHEDRAL", "Dihedrals"}};

typedef struct {
  char *text;
  size_t size;
  FILE *out;
} page;

static void open_page(page *p) {
  p->out = open_memstream(&p->text, &p->size);
  if (!p->out) abort(); /* as orr_host.allocate does with no memory */
}

static const char *close_page(page *p, orr_context *context) {
  if (fclose(p->out)) orr->fail(context, "out of memory");
  const char *text = lasting_text(context, "%s", p->text);
  free(p->text);
  return text;
}

static void write_function(FILE *out, const reading *r) {
  static const char *const gradient[] = {"slope_x", "slope_y", "slope_z"};
  const formula *f = &r->formula;
  printer p = {.g = &f->graph, .out = out};
  fprintf(out, "ORR_%s_FUNCTION(PARAMETERS) {\n", geometries[r->geometry].macro);
  print_locals(&p, (node_list){f->outputs, f->output_count});
  const char *slope = f->on_pairs ? "force_over_r" : "slope";
  for (int output = 0; output < f->output_count; output++) {
    const char *name = f->variable_count > 1 && output < MAX_INPUTS ? gradient[output] : slope;
    fprintf(out, "  const orr_real %s = ", output == f->variable_count ? "energy" : name);
    print_value(&p, f->outputs[output]);
    fputs(";\n", out);
  }
  fprintf(out, "  return orr_%s(energy, %s);\n}\n", geometries[r->geometry].header,
          f->variable_count > 1 ? "orr_vector(slope_x, slope_y, slope_z)" : slope);
  print_finish(&p);
}

/* The operation has one field more than a compiled term's, which only a CPU reads. */
const char *write_kernel(reading *r, int columns) {
  formula *f = &r->formula;
  page p;
  open_page(&p);
  fprintf(p.out, "#include <orrery/kernel/%s.h>\n#define PARAMETERS(X)", geometries[r->geometry].header);
  for (int k = 0; k < columns; k++) fprintf(p.out, " X(c%d, 0, 0)", k);
  for (int k = 0; k < f->column_count; k++) f->graph.nodes[f->columns[k]].name = lasting_text(r->context, "p.c%d", k);
  fputs("\nnamespace formula {\n", p.out);
  write_function(p.out, r);
  fputs("}\nusing formula::term;\nstruct term_arguments : formula::term_arguments {\n  int64_t program;\n};\n", p.out);
  return close_page(&p, r->context);
}

/* The unit that the item's own value shows, if it is a common one. */
static const char *unit_of(reading *r, const orr_term_parameter *parameter, const offer *named) {
  static const char *const common[] = {"nm",          "kJ/mol",       "/nm", "/nm^2", "kJ/mol/nm", "kJ/mol/nm^2",
                                       "kJ nm/mol",   "kJ nm^6/mol",  "ps",  "/ps",   "rad",       "kJ/mol/rad^2",
                                       "kJ/mol/nm/e", "kJ nm^12/mol", "e",   "u"};
  const orr_node *value = !named ? NULL : named->global ? named->global : named->in_rows;
  double number;
  if (!parameter->unit) return "NULL";
  if (named && named->inherited) return lasting_text(r->context, "\"%s\"", parameter->unit);
  if (value && value->text && !orr->convert(r->context, value->text, NULL, &number)) return "NULL";
  for (size_t k = 0; value && value->text && k < sizeof common / sizeof *common; k++)
    if (!orr->convert(r->context, value->text, common[k], &number))
      return lasting_text(r->context, "\"%s\"", common[k]);
  return "ORR_ANY_UNIT";
}

static void write_given(FILE *out, reading *r, const orr_term_parameter *parameter) {
  static const char *const mixings[] = {NULL, "ARITHMETIC", "GEOMETRIC", "HARMONIC", "OF_FIRST", "OF_SECOND"};
  const offer *named = find_offer(r, parameter->key ? parameter->key : parameter->name);
  const char *fallback = named && named->global ? named->global->text : parameter->fallback;
  fprintf(out, " \\\n  X(%s, %s, \"As in the formula\"", parameter->name, unit_of(r, parameter, named));
  if (fallback) fprintf(out, ", .fallback = \"%s\"", fallback);
  if (parameter->mixing) fprintf(out, ", .mixing = ORR_%s", mixings[parameter->mixing]);
  if (parameter->key) fprintf(out, ", .key = \"%s\"", parameter->key);
  if (parameter->atom_property) fprintf(out, ", .atom_property = \"%s\"", parameter->atom_property);
  fputc(')', out);
}

/* Names the columns and the parameters, and lists the values of the columns that are derived. */
static int name_columns(reading *r, int *derived) {
  formula *f = &r->formula;
  graph_node *nodes = f->graph.nodes;
  int count = 0;
  for (int k = 0; k < f->column_count; k++) {
    const graph_node *value = nodes + f->column_values[k];
    if (value->op != OP_INPUT) derived[count++] = f->column_values[k];
    nodes[f->columns[k]].name = value->op == OP_INPUT ? lasting_text(r->context, "p.%s", value->name)
                                                      : lasting_text(r->context, "p.derived_%d", count);
  }
  for (int k = 0; k < r->given_count; k++)
    nodes[r->given_nodes[k]].name = lasting_text(r->context, "p->%s", r->given[k].name);
  return count;
}

static void write_derive(FILE *out, const reading *r, node_list derived) {
  printer p = {.g = &r->formula.graph, .out = out};
  fputs("\n/* Runs once for each row of parameters. */\nORR_DERIVE(derive) {\n", out);
  print_locals(&p, derived);
  for (int k = 0; k < derived.count; k++) {
    fprintf(out, "  p->derived_%d = ", k + 1);
    print_value(&p, derived.nodes[k]);
    fputs(";\n", out);
  }
  fputs("}\n", out);
  print_finish(&p);
}

/* Characters that could end the comment, open another or join lines are set apart. */
static void write_comment(FILE *out, const char *name, const char *text) {
  fprintf(out, "/* %s.c: a term with the energy\n *\n *   ", name);
  for (const char *at = text; *at; at++) {
    if (*at == '\n' && at[1]) fputs("\n *   ", out);
    if (!iscntrl((unsigned char)*at)) fputc(*at == '\\' ? '/' : *at, out);
    if ((*at == '*' && (at[1] == '/' || at[1] == '\\')) || ((*at == '/' || *at == '\\') && at[1] == '*'))
      fputc(' ', out);
  }
  fputs("\n */\n", out);
}

const char *write_plugin(reading *r, const char *name) {
  int derived[MAX_COLUMNS];
  lower(&r->formula, column_limit(r->geometry) - r->given_count, true);
  const int derived_count = name_columns(r, derived);
  page p;
  open_page(&p);
  write_comment(p.out, name, orr_child(r->item, "energy")->text);
  fprintf(p.out, "#include <orrery/kernel/%s.h>\n\n#define PARAMETERS(X)", geometries[r->geometry].header);
  for (int k = 0; k < r->given_count; k++) write_given(p.out, r, r->given + k);
  for (int k = 0; k < derived_count; k++)
    fprintf(p.out, " \\\n  X(derived_%d, NULL, \"See derive\", .is_derived = true)", k + 1);
  fputs("\n\n", p.out);
  write_function(p.out, r);
  if (derived_count) write_derive(p.out, r, (node_list){derived, derived_count});
  fprintf(p.out, "\nORR_TERM_PLUGIN(\"%s\", \"%s: made from an expression\"%s);\n", name,
          geometries[r->geometry].subject, derived_count ? ", .derive = derive" : "");
  return close_page(&p, r->context);
}
