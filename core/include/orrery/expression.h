/* expression.h: the extension by which a run's expressions become plugins in C. */
#ifndef ORRERY_EXPRESSION_H
#define ORRERY_EXPRESSION_H

#include <orrery/host.h>

#define ORR_EXPRESSION_WRITER "expression-writer/1"

/* One for each expression in forcefield.terms, in their order. */
typedef struct orr_expression_writer {
  const orr_node *item;
  /* Gives the whole source of a plugin of one file. The text lasts as long as the simulation. */
  orr_status (*write)(const struct orr_expression_writer *, const char *name, const char **text);
  struct orr_expression_writer *next;
} orr_expression_writer;

#endif
