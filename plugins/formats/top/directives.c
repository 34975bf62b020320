/* directives.c: follows the [ directives ] of a topology, checks their order, and hands each line to its reader. */
#include "top.h"

#include <ctype.h>

/* Where a directive may stand. */
typedef enum { AT_START, IN_PARAMETERS, STARTS_MOLECULE, IN_MOLECULE, IN_SYSTEM, AFTER_SYSTEM } level;

typedef struct {
  const char *name; /* in lower case, with no - or _ */
  level level;
  orr_status (*read)(topology *, listing);
  listing listing;
} directive;

static orr_status skip_line(topology *top, listing unused) {
  (void)top, (void)unused;
  return ORR_OK;
}

static const directive directives[] = {
    {"defaults", AT_START, .read = read_defaults},
    {"atomtypes", IN_PARAMETERS, .read = read_atom_type},
    {"nonbondparams", IN_PARAMETERS, .read = read_nonbonded_type},
    {"pairtypes", IN_PARAMETERS, .read = read_pair_type},
    {"bondtypes", IN_PARAMETERS, read_bonded_type, BONDS},
    {"constrainttypes", IN_PARAMETERS, read_bonded_type, CONSTRAINTS},
    {"angletypes", IN_PARAMETERS, read_bonded_type, ANGLES},
    {"dihedraltypes", IN_PARAMETERS, read_bonded_type, DIHEDRALS},
    {"cmaptypes", IN_PARAMETERS, .read = read_cmap_type},
    {"implicitgenbornparams", IN_PARAMETERS, .read = skip_line}, /* GROMACS ignores these two as well */
    {"implicitsurfaceparams", IN_PARAMETERS, .read = skip_line},
    {"moleculetype", STARTS_MOLECULE, .read = read_molecule_type},
    {"atoms", IN_MOLECULE, .read = read_atom},
    {"bonds", IN_MOLECULE, read_interaction, BONDS},
    {"pairs", IN_MOLECULE, read_interaction, PAIRS},
    {"pairsnb", IN_MOLECULE, read_interaction, PAIRS_NB},
    {"angles", IN_MOLECULE, read_interaction, ANGLES},
    {"dihedrals", IN_MOLECULE, read_interaction, DIHEDRALS},
    {"cmap", IN_MOLECULE, read_interaction, CMAP},
    {"constraints", IN_MOLECULE, read_interaction, CONSTRAINTS},
    {"settles", IN_MOLECULE, read_interaction, SETTLES},
    {"exclusions", IN_MOLECULE, .read = read_exclusions},
    {"virtualsites1", IN_MOLECULE, read_interaction, SITES_1},
    {"virtualsites2", IN_MOLECULE, read_interaction, SITES_2},
    {"virtualsites3", IN_MOLECULE, read_interaction, SITES_3},
    {"virtualsites4", IN_MOLECULE, read_interaction, SITES_4},
    {"virtualsitesn", IN_MOLECULE, .read = read_weighted_site},
    {"dummies1", IN_MOLECULE, read_interaction, SITES_1},
    {"dummies2", IN_MOLECULE, read_interaction, SITES_2},
    {"dummies3", IN_MOLECULE, read_interaction, SITES_3},
    {"dummies4", IN_MOLECULE, read_interaction, SITES_4},
    {"dummiesn", IN_MOLECULE, .read = read_weighted_site},
    {"positionrestraints", IN_MOLECULE, read_interaction, POSITION_RESTRAINTS},
    {"dihedralrestraints", IN_MOLECULE, read_interaction, DIHEDRAL_RESTRAINTS},
    {"distancerestraints", IN_MOLECULE, .read = NULL},
    {"orientationrestraints", IN_MOLECULE, .read = NULL},
    {"anglerestraints", IN_MOLECULE, .read = NULL},
    {"anglerestraintsz", IN_MOLECULE, .read = NULL},
    {"polarization", IN_MOLECULE, .read = NULL},
    {"waterpolarization", IN_MOLECULE, .read = NULL},
    {"tholepolarization", IN_MOLECULE, .read = NULL},
    {"system", IN_SYSTEM, .read = skip_line},
    {"molecules", IN_SYSTEM, .read = read_block},
    {"intermolecularinteractions", AFTER_SYSTEM, .read = NULL},
};

enum { NAME_SIZE = 64 };

typedef struct {
  const directive *directive; /* NULL before the first, where any text may stand */
  char name[NAME_SIZE];       /* as it was written */
  level level;                /* the furthest so far */
  int64_t molecules_before;   /* the last [ moleculetype ] */
} progress;

void mark_unsupported(topology *top, const char *format, ...) {
  molecule *last = last_molecule(top);
  if (last->unsupported) return;
  char what[256];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(what, sizeof what, format, arguments);
  va_end(arguments);
  last->unsupported = copy_of(top->context, what);
  last->unsupported_place = top->source.here;
}

void note_once(const topology *top, bool *is_noted, const char *text) {
  const place here = top->source.here;
  if (!*is_noted)
    orr->note(top->context, "warning: %s:%d, and perhaps later lines: %s", top->source.paths.items[here.file],
              here.line, text);
  *is_noted = true;
}

static const directive *find_directive(const char *written) {
  char plain[NAME_SIZE] = "";
  for (char *end = plain; *written; written++)
    if (*written != '_' && *written != '-') *end++ = (char)tolower((unsigned char)*written);
  for (size_t k = 0; k < sizeof directives / sizeof *directives; k++)
    if (!strcmp(plain, directives[k].name)) return &directives[k];
  return NULL;
}

/* Or NULL if it may stand here. */
static const char *misplacement(const topology *top, const progress *at) {
  const level wanted = at->directive->level;
  if (wanted == AT_START)
    return top->combination_rule ? "may be given only once; are two force fields included?" : NULL;
  if (!top->combination_rule) return "needs a line of [ defaults ] before it; is the force field included?";
  if (wanted == IN_PARAMETERS && at->level > IN_PARAMETERS) return "must come before the first [ moleculetype ]";
  if (wanted == IN_MOLECULE && at->level == AFTER_SYSTEM) return NULL;
  if (wanted == IN_MOLECULE && top->molecules.count == at->molecules_before)
    return "needs a line of [ moleculetype ] before it";
  if (wanted < IN_SYSTEM && at->level >= IN_SYSTEM) return "must come before [ system ] and [ molecules ]";
  if (wanted == IN_SYSTEM && at->level == AFTER_SYSTEM) return "must come before [ intermolecular_interactions ]";
  if (wanted == AFTER_SYSTEM && !top->blocks.count) return "must come after [ molecules ]";
  return NULL;
}

static orr_status read_heading(topology *top, progress *at) {
  char heading[NAME_SIZE] = "";
  EACH(word, top->source.words) strncat(heading, *word, sizeof heading - strlen(heading) - 1);
  const size_t length = strcspn(heading, "]");
  if (!heading[length]) return reject_line(&top->source, "expected a directive's name and ] after [");
  snprintf(at->name, sizeof at->name, "%.*s", (int)length - 1, heading + 1);
  at->directive = find_directive(at->name);
  if (!at->directive) return reject_line(&top->source, "[ %s ] is no directive of a GROMACS topology", at->name);
  const char *fault = misplacement(top, at);
  if (fault) return reject_line(&top->source, "[ %s ] %s", at->name, fault);
  const level reached = at->directive->level;
  if (reached == STARTS_MOLECULE) at->molecules_before = top->molecules.count;
  if (reached == AFTER_SYSTEM && at->level != AFTER_SYSTEM) begin_whole_system(top);
  if (reached > at->level) at->level = reached;
  return ORR_OK;
}

static orr_status read_line(topology *top, const progress *at) {
  const directive *under = at->directive;
  if (under->level == AFTER_SYSTEM) return reject_line(&top->source, "expected a directive such as [ bonds ]");
  if (!under->read) {
    mark_unsupported(top, "[ %s ]", at->name);
    return ORR_OK;
  }
  if (at->level == AFTER_SYSTEM && under->read != read_interaction)
    return reject_line(&top->source, "[ intermolecular_interactions ] cannot hold [ %s ]", at->name);
  return under->read(top, under->listing);
}

orr_status read_directives(topology *top) {
  progress at = {0};
  for (;;) {
    ORR_TRY(source_next(&top->source));
    if (!top->source.words.count) break;
    if (word_at(top, 0)[0] == '[')
      ORR_TRY(read_heading(top, &at));
    else if (at.directive)
      ORR_TRY(read_line(top, &at));
  }
  if (top->atom_count) return ORR_OK;
  return reject_line(
      &top->source, "the topology ends with no molecule listed under [ molecules ]: is it cut short, or an .itp file?");
}
