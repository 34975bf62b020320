/* parameters.h: a plugin's keys. One table drives YAML, Lua, `orrery plugins` and `orrery check`. */
#ifndef ORRERY_PARAMETERS_H
#define ORRERY_PARAMETERS_H

#include <stdbool.h>
#include <stddef.h>
#include <string.h>

/* Each type, and the C type of the field that receives it. */
typedef enum {
  ORR_BOOLEAN,        /* bool */
  ORR_INTEGER,        /* int64_t */
  ORR_INTEGER_TRIPLE, /* int64_t[3] */
  ORR_NUMBER,         /* double, converted to `unit` */
  ORR_CHOICE,         /* int: the index in `choices` */
  ORR_TEXT,           /* const char * */
  ORR_INPUT_FILE,     /* const char *: a path, resolved against the run file's folder */
  ORR_OUTPUT_FILE,    /* const char *: a name in the run's folder; see orr_host.output_path */
  ORR_INTERVAL,       /* int64_t steps, given as "N steps" or as a time that is a whole number of steps */
  ORR_TEXT_LIST,      /* orr_texts; a lone value is a list of one */
  ORR_INPUT_FILES,    /* orr_texts: paths, each as ORR_INPUT_FILE */
  ORR_SELECTION,      /* const char *, for orr_host.select; a list of atom numbers reads "index 1 2 3" */
  ORR_TREE,           /* const orr_node *: any value, for the plugin to read by orr_host.read_keys and read_value */
  ORR_SCHEDULE,       /* orr_schedule: a number, or {from: ..., to: ..., over: ..., after: ...}; see schedule.h */
} orr_parameter_type;

/* As a row's unit: the number may have any unit or none, and is converted to nm, ps, kJ/mol, u, e, K, bar and rad. */
#define ORR_ANY_UNIT "any unit"

typedef struct {
  int count;
  const char *const *items;
} orr_texts;

/* A number that stays for the run's first `after` steps, goes in a straight line over the next `steps`, and then stays
 * again. A plain one has no steps. */
typedef struct {
  double from, to, steps, after;
} orr_schedule;

typedef enum { ORR_NODE_EMPTY, ORR_NODE_SCALAR, ORR_NODE_LIST, ORR_NODE_MAPPING } orr_node_kind;

/* A value of a run file or Lua table as it was written. It lasts as long as the simulation.
 * Lua's empty table is an empty list. */
typedef struct orr_node {
  orr_node_kind kind;
  const char *key;  /* in a mapping; else NULL */
  const char *text; /* of a scalar; else NULL */
  int count;        /* of children */
  const struct orr_node *first, *next;
  void *origin; /* the core's */
} orr_node;

/* `parent` may be NULL. */
#define ORR_EACH_CHILD(child, parent) \
  for (const orr_node *(child) = (parent) ? (parent)->first : NULL; (child); (child) = (child)->next)

/* Accepts and may return NULL. */
static inline const orr_node *orr_child(const orr_node *mapping, const char *key) {
  ORR_EACH_CHILD(child, mapping) {
    if (child->key && !strcmp(child->key, key)) return child;
  }
  return NULL;
}

/* A table ends with a row of zeros. Defaults and limits are text, written as in a run file: "2 ps". */
typedef struct {
  const char *name;
  orr_parameter_type type;
  size_t offset;        /* of the field in the plugin's struct */
  const char *unit;     /* such as "kJ/mol/nm"; NULL for a pure number */
  const char *fallback; /* the default; NULL makes the key required, unless it is optional */
  bool optional;        /* if absent, a number or schedule reads NAN and anything else zero */
  bool may_be_none;     /* `none` reads INFINITY for a number, and 0 for an interval */
  const char *above, *at_least, *at_most;
  const char *choices; /* "none | h-bonds". For an ORR_TREE, optional words on what it takes */
  const char *help;
  /* For an ORR_FORCE plugin: its keys go in `forcefield:`, and this one, unless `none`, brings it into the run. */
  bool enlists;
} orr_parameter;

#endif
