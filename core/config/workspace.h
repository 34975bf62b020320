/* workspace.h: the memory and the first error of one piece of work, freed together. */
#ifndef CORE_CONFIG_WORKSPACE_H
#define CORE_CONFIG_WORKSPACE_H

#include <orrery/host.h>
#include <stdarg.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

/* Zeroed, it is ready for use. */
typedef struct {
  struct block *blocks;
  orr_status status;
  const char *error; /* NULL until something fails */
} workspace;

void workspace_free(workspace *work);
/* Zeroed memory, never NULL. */
void *workspace_allocate(workspace *work, size_t size);
char *workspace_format(workspace *work, const char *format, ...) ORR_PRINTF(2);
char *workspace_vformat(workspace *work, const char *format, va_list arguments);
/* "a, b" from "a" and "b". The list starts as NULL. */
const char *workspace_join(workspace *work, const char *list, const char *item);
/* Keeps the first error, and returns `status`. */
orr_status workspace_fail(workspace *work, orr_status status, const char *format, ...) ORR_PRINTF(3);

/* Ends the process with ORR_FAILED, where no error can be returned. It needs no memory. */
_Noreturn void workspace_exit(const char *message);
/* workspace_exit then leaves it to `report` to print the message. */
void workspace_on_exit(void (*report)(workspace *failure));

#endif
