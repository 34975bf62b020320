/* workspace.c: the memory and the first error of one piece of work. */
#include "config/workspace.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct block {
  struct block *next;
  max_align_t data[];
};

void workspace_free(workspace *work) {
  while (work->blocks) {
    struct block *block = work->blocks;
    work->blocks = block->next;
    free(block);
  }
  *work = (workspace){0};
}

static void (*report_exit)(workspace *failure);

void workspace_on_exit(void (*report)(workspace *failure)) {
  report_exit = report;
}

void workspace_exit(const char *message) {
  void (*report)(workspace *) = report_exit;
  report_exit = NULL; /* it may run out of memory too */
  if (report)
    report(&(workspace){.status = ORR_FAILED, .error = message});
  else
    fprintf(stderr, "orrery: %s\n", message);
  exit(ORR_FAILED);
}

void *workspace_allocate(workspace *work, size_t size) {
  struct block *block = calloc(1, sizeof *block + size);
  if (!block) workspace_exit("out of memory");
  block->next = work->blocks;
  work->blocks = block;
  return block->data;
}

char *workspace_vformat(workspace *work, const char *format, va_list arguments) {
  char *formatted;
  if (vasprintf(&formatted, format, arguments) < 0) workspace_exit("out of memory");
  const size_t size = strlen(formatted) + 1;
  char *text = memcpy(workspace_allocate(work, size), formatted, size);
  free(formatted);
  return text;
}

char *workspace_format(workspace *work, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  char *text = workspace_vformat(work, format, arguments);
  va_end(arguments);
  return text;
}

const char *workspace_join(workspace *work, const char *list, const char *item) {
  return list ? workspace_format(work, "%s, %s", list, item) : workspace_format(work, "%s", item);
}

orr_status workspace_fail(workspace *work, orr_status status, const char *format, ...) {
  if (work->error) return status;
  va_list arguments;
  va_start(arguments, format);
  work->error = workspace_vformat(work, format, arguments);
  va_end(arguments);
  work->status = status;
  return status;
}
