/* parameters.h: a plugin's keys. One table drives YAML, Lua, `orrery plugins` and `orrery check`. */
#ifndef ORRERY_PARAMETERS_H
#define ORRERY_PARAMETERS_H

#include <stdbool.h>
#include <stddef.h>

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
} orr_parameter_type;

/* A table ends with a row of zeros. Defaults and limits are text, written as in a run file: "2 ps". */
typedef struct {
  const char *name;
  orr_parameter_type type;
  size_t offset;        /* of the field in the plugin's struct */
  const char *unit;     /* such as "kJ/mol/nm"; NULL for a pure number */
  const char *fallback; /* the default; NULL makes the key required, unless it is optional */
  bool optional;        /* if absent, a number reads NAN and anything else zero */
  bool may_be_none;     /* `none` reads INFINITY for a number, and 0 for an interval */
  const char *above, *at_least, *at_most;
  const char *choices; /* "none | h-bonds" */
  const char *help;
} orr_parameter;

#endif
