/* lammps.h: a LAMMPS data file while it is read. */
#ifndef LAMMPS_LAMMPS_H
#define LAMMPS_LAMMPS_H

#include "../commented.h"
#include "../rows.h"

/* What has types and coefficients. Those of atoms are the pair term's. */
typedef enum { ATOM, BOND, ANGLE, DIHEDRAL, IMPROPER, KINDS } item_kind;

/* Each kind has a list and coefficients. */
enum { LISTS, COEFFICIENTS = LISTS + KINDS, PAIR_IJ = COEFFICIENTS + KINDS, MASSES, VELOCITIES, SECTIONS };
enum { GEOMETRIC, ARITHMETIC, SIXTH_POWER };
enum { MAX_COEFFICIENTS = 19, MAX_FORMS = 2 };

/* The worth of the file's units in ours. */
typedef struct {
  double length, energy, velocity, charge;
  bool is_reduced;
} unit_system;

/* The keys of `system`. */
typedef struct {
  int units, mixing;
  const char *atom_style, *styles[KINDS], *special_bonds;
  orr_texts elements, coefficients[KINDS];
  bool has_bare_charges; /* with no pair style */
  double pair_cutoff;    /* nm, as the coefficients give it; else 0 */
} lammps_settings;

typedef struct {
  bool is_present;
  word_reader heading;
  char style[WORD_SIZE]; /* its comment's first word */
} section;

typedef struct {
  int count;
  double values[MAX_COEFFICIENTS];
} coefficients;

typedef struct {
  orr_context *context;
  orr_system *system;
  lammps_settings *given;
  unit_system units;
  word_reader reader;
  int32_t counts[KINDS], type_counts[KINDS];
  section sections[SECTIONS];
  int32_t *ids; /* by atom, rising */
  const orr_table *pair_table;
  table_rows forms[MAX_FORMS]; /* of the style that is being read */
} data_file;

typedef struct {
  item_kind kind;
  const char *name;
  int least, most; /* coefficients. With none at most, any that are given are passed over */
  /* Appends the terms of one item. */
  void (*add)(data_file *file, const int32_t *atoms, const double *values);
  /* Optional. What is wrong with the coefficients, or NULL. */
  const char *(*fault)(const coefficients *given);
} style;

typedef struct {
  const char *item, *keyword, *list, *coefficients; /* "atom", "pair", "Atoms", "Pair Coeffs" */
  int arity;
} kind_names;

extern const kind_names names_of[KINDS];
extern const style styles[]; /* ends with zeros */

/* Reads the header, and finds the sections and checks their lengths. */
orr_status find_sections(data_file *file);
orr_status read_atoms(data_file *file);
/* Takes an atom's id, and gives its index. */
orr_status shift_atom(const data_file *file, word_reader *reader, int32_t *atom);
/* NULL if neither the file nor the run file has a style or coefficients of this kind. */
orr_status choose_style(const data_file *file, item_kind kind, const style **chosen);

/* Receives the coefficients of one type, or pair of types, counted from 0. */
typedef orr_status (*coefficient_taker)(void *user, const word_reader *line, const int32_t types[2],
                                        const coefficients *given);
/* The file's, then the run file's. */
orr_status read_coefficients(const data_file *file, const style *of, coefficient_taker take, void *user);
orr_status add_bonded_terms(data_file *file, item_kind kind);
orr_status add_pair_term(data_file *file);
orr_status add_special_pairs(data_file *file);

/* Stands on the first word of a setting, so that errors name `key` and the setting's place in its list. */
static inline word_reader read_setting(const data_file *file, const char *key, int place, const char *text) {
  word_reader reader = {
      .text = {.context = file->context, .path = key, .next = text, .end = text + strlen(text), .line = text}};
  next_record(&reader);
  reader.text.number = place + 1;
  reader.text.next = NULL; /* it is no file that was cut short */
  return reader;
}

#endif
