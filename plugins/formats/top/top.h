/* top.h: a GROMACS topology as it is read, and what the files of its reader share. */
#ifndef TOP_H
#define TOP_H

#include "source.h"

#include <orrery/constants.h>

enum { MAX_ATOMS = 5, MAX_VALUES = 6 }; /* of one interaction */
enum { HYDROGEN = 1 };

/* The directives that list interactions. */
typedef enum {
  BONDS,
  PAIRS,
  PAIRS_NB,
  ANGLES,
  DIHEDRALS,
  CMAP,
  CONSTRAINTS,
  SETTLES,
  SITES_1,
  SITES_2,
  SITES_3,
  SITES_4,
  SITES_N,
  POSITION_RESTRAINTS,
  DIHEDRAL_RESTRAINTS,
} listing;

typedef enum {
  NO_TABLE,
  EXCLUSION_TABLE,
  HARMONIC_BOND_TABLE,
  QUARTIC_BOND_TABLE,
  MORSE_BOND_TABLE,
  FENE_TABLE,
  SPRING_TABLE,
  FLAT_BOND_TABLE,
  HARMONIC_ANGLE_TABLE,
  COSINE_ANGLE_TABLE,
  RESTRICTED_ANGLE_TABLE,
  QUARTIC_ANGLE_TABLE,
  UREY_BRADLEY_TABLE,
  PERIODIC_TORSION_TABLE,
  HARMONIC_TORSION_TABLE,
  RYCKAERT_BELLEMANS_TABLE,
  RESTRICTED_TORSION_TABLE,
  BENDING_TORSION_TABLE,
  CMAP_TABLE,
  PAIR_TABLE,
  CONSTRAINT_TABLE,
  WATER_TABLE,
  POSITION_RESTRAINT_TABLE,
  TORSION_RESTRAINT_TABLE,
  TABLE_COUNT
} table_id;

enum {
  CONNECTS = 1 << 0,    /* a chemical bond, which nrexcl follows */
  HAS_B_STATE = 1 << 1, /* the parameters may be followed by as many for a free-energy calculation */
  HAS_REST = 1 << 2,    /* the first parameter is a length or angle at rest */
  REMOVABLE = 1 << 3,   /* it is dropped where virtual sites fix its geometry */
  UNSUPPORTED = 1 << 4,
};

typedef struct function function;
typedef struct writer writer;

typedef struct {
  const function *function;
  int32_t atoms[MAX_ATOMS]; /* within the molecule, from 0 */
  int32_t values;           /* where its parameters begin in the topology's `values` */
  place place;
} interaction;

/* What a function number means under a directive. */
struct function {
  listing listing;
  int number;
  const char *name;
  int value_count;
  unsigned flags;
  unsigned degrees; /* a bit for each parameter that the file gives in degrees; it is kept in radians */
  table_id table;
  int columns[MAX_VALUES]; /* the parameter that goes into each of the table's columns */
  /* Optional: makes the rows, where they are more than the parameters in another order. */
  void (*write)(writer *, const interaction *, const double *values);
};

typedef struct {
  double c12, c6;
} lennard_jones;

typedef struct {
  const char *name;
  int32_t bonded_type, element;
  double mass, charge;
  double v, w; /* C6 and C12, or sigma and epsilon */
  bool is_shell;
} atom_type;

/* A line of [ bondtypes ] or the like, in one of its two directions. */
typedef struct {
  int32_t types[4]; /* bonded types, or WILDCARD */
  int32_t values;
  int32_t next; /* the next term of a multiple dihedral, or ABSENT */
} bonded_entry;

enum { WILDCARD = -1 };

typedef struct {
  int32_t types[MAX_ATOMS];
  const char *residues[MAX_ATOMS]; /* NULL for any */
  int32_t size, values;
} cmap_type;

typedef struct {
  orr_name name, residue_name;
  int32_t type, residue, residue_number, element;
  char insertion_code;
  double mass, charge;
  place place;
} atom;

typedef struct {
  int32_t atoms[2];
} atom_pair;

typedef LIST(atom_pair) pair_list;

typedef struct {
  const char *name;
  place place;
  int32_t exclusion_depth;
  LIST(atom) atoms;
  LIST(interaction) interactions;
  pair_list exclusions; /* those listed; once it is finished, all of them */
  pair_list bonds;      /* once it is finished */
  int32_t copies;       /* in the system */
  bool is_whole_system;
  /* The first thing in it that cannot be honoured, which matters only if the system holds this molecule. */
  const char *unsupported;
  place unsupported_place;
} molecule;

typedef struct {
  int32_t molecule, copies;
} molecule_block;

typedef struct {
  source source;
  orr_context *context;
  LIST(double) values;

  int32_t combination_rule; /* 0 before [ defaults ] */
  bool generates_pairs;
  double pair_lj_scale, pair_coulomb_scale;
  LIST(atom_type) atom_types;
  LIST(const char *) bonded_types;
  map atom_type_of_name, bonded_type_of_name;
  map nonbonded_values, pair_values; /* by two atom types */
  LIST(bonded_entry) entries;
  map entry_of_types, best_dihedral_entry, seen_impropers;
  int32_t last_dihedral_entry; /* that of the latest line of function 1 or 9 */
  LIST(cmap_type) cmap_types;

  LIST(molecule) molecules;
  map molecule_of_name;
  LIST(molecule_block) blocks;
  int64_t atom_count;
  bool has_noted_b_state, has_noted_redefinition, has_noted_factor;
} topology;

static inline molecule *last_molecule(const topology *top) {
  return &top->molecules.items[top->molecules.count - 1];
}

/* Cut to the length that a system keeps. */
static inline orr_name name_of(const char *text) {
  orr_name name = {{0}};
  memcpy(name.text, text, strnlen(text, sizeof name.text - 1));
  return name;
}

static inline const char *word_at(const topology *top, int64_t index) {
  return top->source.words.items[index];
}

/* For an atom of the last molecule. */
static inline int32_t bonded_type_of(const topology *top, int32_t index) {
  return top->atom_types.items[last_molecule(top)->atoms.items[index].type].bonded_type;
}

static inline bool is_site(const interaction *term) {
  return term->function->listing >= SITES_1 && term->function->listing <= SITES_N;
}

/* directives.c */
orr_status read_directives(topology *top);
void note_once(const topology *top, bool *is_noted, const char *text);
/* Records the first reason why the last molecule cannot be simulated. */
void mark_unsupported(topology *top, const char *format, ...) ORR_PRINTF(2);

/* functions.c */
int atoms_in(listing kind);
const function *find_function(listing kind, int number); /* or NULL */
/* The function whose number is word `index`; function 1 if the line ends before it. */
orr_status read_function(const topology *top, listing kind, int index, const function **found);
/* Reads a function's parameters from word `first` on. */
orr_status read_values(topology *top, const function *of, int first, int32_t *values);
int32_t store_values(topology *top, const double *values, int count);
void note_b_state(topology *top);

/* atom_types.c */
orr_status read_defaults(topology *top, listing unused);
orr_status read_atom_type(topology *top, listing unused);
orr_status read_nonbonded_type(topology *top, listing unused);
orr_status read_pair_type(topology *top, listing unused);
orr_status word_atom_type(const topology *top, int index, int32_t *type);
void note_redefinition(topology *top);
lennard_jones convert_lennard_jones(const topology *top, const double v_w[2]);
lennard_jones nonbonded_of(const topology *top, int32_t first, int32_t second);
/* The 1-4 parameters of two atom types; false if there are none. */
bool pair_of(const topology *top, int32_t first, int32_t second, lennard_jones *found);

/* bonded_types.c */
orr_status read_bonded_type(topology *top, listing kind);
orr_status read_cmap_type(topology *top, listing unused);
/* For atoms of the last molecule. Either gives ABSENT if nothing fits. */
int32_t find_entry(topology *top, const interaction *term);
int32_t find_cmap_type(const topology *top, const interaction *term);

/* leap_order.c: orders the atoms of an improper as AMBER's LEaP would. */
void order_like_leap(topology *top, const bonded_entry *entry, interaction *improper);

/* molecules.c */
orr_status read_molecule_type(topology *top, listing unused);
orr_status read_atom(topology *top, listing unused);
orr_status read_block(topology *top, listing unused);
/* Adds a molecule of all the system's atoms, to hold [ intermolecular_interactions ]. */
void begin_whole_system(topology *top);

/* interactions.c */
orr_status read_interaction(topology *top, listing kind);
orr_status read_exclusions(topology *top, listing unused);
orr_status read_weighted_site(topology *top, listing unused);

/* connections.c: fills in a molecule's bonds and exclusions. */
orr_status connect_molecule(const topology *top, molecule *of);

/* site_parameters.c: derives the parameters of sites that have none. Until then their `values` is one of these. */
enum { TO_DERIVE = -1, TO_DERIVE_MIRRORED = -2 };
orr_status derive_site_parameters(topology *top, molecule *of);

/* site_terms.c: checks a molecule's sites and masses, and drops the terms that its sites make constant. */
orr_status settle_sites(const topology *top, molecule *of);

/* system.c */
orr_status build_system(topology *top, orr_system *system);

/* tables.c. Rows are first counted and then written; their atoms count within the molecule. */
orr_status build_tables(const topology *top);
void put_row(writer *to, table_id table, const int32_t *atoms, const double *row);
void write_cmap(writer *to, const interaction *term, const double *values);
void write_site(writer *to, const interaction *term, const double *values);

#endif
