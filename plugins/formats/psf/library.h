/* library.h: what CHARMM's topology, parameter and stream files say, in their own units, and how to look it up. */
#ifndef PSF_LIBRARY_H
#define PSF_LIBRARY_H

#include "../words.h"

/* The first five are also the psf's lists of terms. */
typedef enum { BOND, ANGLE, DIHEDRAL, IMPROPER, CMAP, NONBONDED, NBFIX, MASS, KIND_COUNT } entry_kind;

enum { TERM_KINDS = CMAP + 1, MAX_NAMES = 8 };

typedef struct {
  const char *name;
  int names;       /* of types in an entry */
  int least, most; /* numbers that follow them */
  const char *numbers;
} entry_layout;

extern const entry_layout entry_layouts[KIND_COUNT];

/* One line of a file. */
typedef struct {
  orr_name names[MAX_NAMES];
  int count;        /* of values */
  double values[6]; /* MASS has the number, or -1, and the mass */
  double *grid;     /* CMAP */
  double place;     /* CMAP: where the grid is in the system's table, or -1 */
  int block;        /* counts the `read` commands and files */
  const char *path;
  long long line;
  bool is_noted; /* the log has said that it is replaced */
} entry;

/* An entry in terms of the system's types, in the direction that sorts first. */
typedef struct {
  int32_t types[MAX_NAMES];
  entry *source;
} entry_key;

typedef struct {
  entry *items; /* in reading order */
  int64_t count;
  entry_key *keys; /* by types, and then the latest first */
  int64_t key_count;
  unsigned wildcards; /* bit m is set if an entry has X in just the places that are bits of m */
} entry_list;

typedef struct {
  orr_context *context;
  entry_list lists[KIND_COUNT];
  int block_count, file_count;
  int nbxmod;
  double e14fac;
  bool geometric; /* radii combine by their geometric mean */

  int type_count;  /* of the system */
  orr_name *types; /* sorted */
} library;

/* stream.c */

/* As next_word, but it ends at a comment and follows a line that ends with '-'. */
bool next_argument(word_reader *reader);
/* Moves to the first word of the next line that is neither blank, a comment nor a title. */
bool next_statement(word_reader *reader);
/* CHARMM reads four letters of a keyword. */
bool is_keyword(const word_reader *reader, const char *keyword);
/* `keywords` ends with NULL. */
bool is_any_keyword(const word_reader *reader, const char *const *keywords);
orr_status library_read(library *self, const char *path);

/* parameters.c */

bool begins_parameters(const word_reader *reader);
/* Each reads from the present statement to END. */
orr_status read_topology_block(library *self, word_reader *reader);
orr_status read_parameter_block(library *self, word_reader *reader);

/* library.c */

/* The place of a name in `types`, or -1. */
int library_type(const library *self, const orr_name *name);
/* Call it once `types` is complete. */
void library_index(library *self);
/* The entries that fit a term best, the latest first. Returns how many there are. */
int64_t library_find(const library *self, entry_kind kind, const int32_t *types, const entry_key **found);
void library_free(library *self);
orr_status reject_entry(const library *self, const entry *at, const char *format, ...) ORR_PRINTF(3);

#endif
