/* plugin.c: the GROMACS topology format. */
#include "top.h"

#include <orrery/plugin.h>

typedef struct {
  orr_texts defines, include_path;
} settings;

static const orr_parameter parameters[] = {
    {"defines", ORR_TEXT_LIST, offsetof(settings, defines), .optional = true,
     .help = "Macros to define before the topology is read, each NAME or NAME=VALUE: [POSRES, FLEXIBLE]"},
    {"include_path", ORR_INPUT_FILES, offsetof(settings, include_path), .optional = true,
     .help = "Folders in which to look for included files, before those of GMXLIB"},
    {0}};

/* AMBER's topologies are often named .top too. */
static bool recognizes(const char *path, const char *head, size_t length) {
  orr_text text = {.next = orr_text_start(head), .end = head + length};
  while (orr_text_next(&text)) {
    if (orr_text_begins(&text, "%VERSION") || orr_text_begins(&text, "%FLAG")) return false;
    if (orr_text_begins(&text, "#include") || orr_text_begins(&text, "[ defaults ]")) return true;
  }
  return orr_has_extension(path, ".top") || orr_has_extension(path, ".itp");
}

static void release_topology(topology *top) {
  source_close(&top->source);
  EACH(type, top->molecules) {
    orr->release(top->context, type->atoms.items);
    orr->release(top->context, type->interactions.items);
    orr->release(top->context, type->exclusions.items);
    orr->release(top->context, type->bonds.items);
  }
  orr->release(top->context, top->values.items);
  map_release(top->context, &top->nonbonded_values);
  map_release(top->context, &top->pair_values);
  map_release(top->context, &top->entry_of_types);
}

static orr_status read_file(void *self, orr_context *context, const char *path, orr_system *system) {
  const settings *given = self;
  topology top = {.context = context};
  orr_status status = source_open(&top.source, context, path, given->defines, given->include_path);
  if (status == ORR_OK) status = read_directives(&top);
  if (status == ORR_OK) status = build_system(&top, system);
  if (status == ORR_OK) note_unused_macros(&top.source, given->defines);
  release_topology(&top);
  return status;
}

static const orr_format format = {.role = ORR_TOPOLOGY_FILE, .recognizes = recognizes, .read = read_file};

ORR_PLUGIN(.kind = ORR_FORMAT, .name = "top", .summary = "Reads GROMACS topologies (.top)", .parameters = parameters,
           .size = sizeof(settings), .interface = &format);
