/* modules.c: joins embedded kernel files into one text, resolving their includes. */
#include "source.h"

#include <stdlib.h>
#include <string.h>

extern const orr_source orr_embedded_headers[];

enum { MAX_FILES = 128 };

typedef struct {
  FILE *headers;
  const orr_source *written[MAX_FILES];
  int written_count;
} joiner;

static const orr_source *find_source(const orr_source *sources, const char *name) {
  while (sources->name && strcmp(sources->name, name) != 0) sources++;
  return sources->name ? sources : NULL;
}

static const char *next_line(const char *line) {
  line = strchrnul(line, '\n');
  return *line ? line + 1 : line;
}

/* Each file is written once, where it is first included, except that public headers stay outside the namespaces. A
 * plugin's includes of anything else, such as <math.h>, are left out: a GPU's compiler has its math built in. */
static void write_file(joiner *join, FILE *out, const orr_source *file, const orr_source *siblings) {
  for (int k = 0; k < join->written_count; k++)
    if (join->written[k] == file) return;
  if (join->written_count < MAX_FILES) join->written[join->written_count++] = file;
  fprintf(out, "#line 1 \"%s\"\n", file->name);
  int number = 1;
  for (const char *line = file->text; *line; line = next_line(line), number++) {
    char text[160], name[128];
    snprintf(text, sizeof text, "%.*s", (int)(next_line(line) - line), line);
    const bool includes = sscanf(text, " # include %*[<\"]%127[^>\"]", name) == 1;
    const orr_source *header = includes ? find_source(orr_embedded_headers, name) : NULL;
    const orr_source *sibling = includes ? find_source(siblings, name) : NULL;
    if (header)
      write_file(join, join->headers, header, orr_embedded_headers);
    else if (sibling)
      write_file(join, out, sibling, siblings);
    else if (includes && siblings != orr_embedded_headers)
      fputc('\n', out);
    else
      fprintf(out, "%.*s\n", (int)(strchrnul(line, '\n') - line), line);
    if (header || sibling) fprintf(out, "#line %d \"%s\"\n", number + 1, file->name);
  }
}

/* A namespace does not hold macros in. */
static void undefine_macros(FILE *out, const orr_source *files) {
  for (; files->name; files++)
    for (const char *define = files->text; (define = strstr(define, "#define "));) {
      define += strlen("#define ");
      fprintf(out, "#undef %.*s\n", (int)strcspn(define, " (\r\n"), define);
    }
}

int module_number(const orr_launch *launch, int op) {
  int first = 0;
  while (launch->ops[first].module != launch->ops[op].module) first++;
  return first;
}

void write_modules(FILE *out, const orr_launch *launch) {
  char *text = NULL;
  size_t size = 0;
  FILE *modules = open_memstream(&text, &size);
  joiner join = {.headers = out};
  write_file(&join, out, find_source(orr_embedded_headers, "orrery/kernel.h"), orr_embedded_headers);
  for (int op = 0; op < launch->op_count; op++) {
    const orr_source *files = launch->ops[op].module->sources;
    if (module_number(launch, op) != op) continue;
    fprintf(modules, "namespace module_%d {\n", op);
    write_file(&join, modules, files, files);
    fputs("}\n", modules);
    undefine_macros(modules, files);
  }
  fclose(modules);
  fputs(text, out);
  free(text);
}
