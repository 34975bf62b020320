/* psf.h: an open CHARMM structure file, and the stages that turn it into a system. */
#ifndef PSF_H
#define PSF_H

#include "../angstrom.h"
#include "../riders.h"
#include "library.h"

/* Rows of atoms, counted from 0. */
typedef struct {
  word_reader heading; /* a bookmark */
  int arity;
  int64_t count;
  int32_t *atoms;
} psf_list;

typedef struct {
  orr_context *context;
  orr_system *system;
  word_reader reader;
  bool is_xplor, has_cmap;
  word_reader atom_heading;
  psf_list terms[TERM_KINDS], exclusions;
  int32_t *next_rider; /* see riders.h */
  bool *is_lone_pair;
  library library;
} psf;

/* structure.c */

/* Moves to the next word, on this line or a later one. */
bool next_value(word_reader *reader);
orr_status psf_read_atom_number(psf *file, int32_t *atom);
orr_status psf_read_structure(psf *file);
/* The line where a row begins. */
orr_text psf_row_line(const psf_list *list, int64_t row);

/* atoms.c */

orr_status psf_read_atoms(psf *file, int32_t count);
orr_text psf_atom_line(const psf *file, int32_t atom);

/* lone_pairs.c */
orr_status psf_read_lone_pairs(psf *file, int32_t count, int32_t number_count);

/* The stages after the files are read, in order. */
orr_status psf_assign_types(psf *file);
orr_status psf_add_bonded(psf *file);
orr_status psf_add_nonbonded(psf *file);

/* exclusions.c: also makes the 1-4 pairs, from c12 and c6 for each pair of types. */
orr_status psf_add_exclusions(psf *file, const double *one_four);

#endif
