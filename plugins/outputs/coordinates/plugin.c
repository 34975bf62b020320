/* plugin.c: a snapshot of the system, in the format that the file's name asks for. */
#include "../output_file.h"
#include "../view.h"
#include "snapshot.h"

#include <orrery/text.h>

typedef struct {
  const char *name;
  int64_t every;
  frame_view view;
  orr_status (*write)(snapshot *out);
  const orr_frame *frame; /* while it is written */
  bool has_warned;
} coordinates;

static const orr_parameter parameters[] = {
    {"file", ORR_OUTPUT_FILE, offsetof(coordinates, name), .fallback = "final.rst7",
     .help = "The file to write; its name ends in .rst7 (or .rst, .inpcrd), .gro, .pdb or .xyz"},
    {"every", ORR_INTERVAL, offsetof(coordinates, every), .fallback = "none", .may_be_none = true,
     .help = "Replaces the file at this interval, as well as when the run ends"},
    VIEW_PARAMETERS(coordinates),
    {0}};

static orr_status verify(void *instance, orr_context *context) {
  static const struct {
    const char *extension;
    orr_status (*write)(snapshot *out);
  } formats[] = {{".rst7", write_rst7}, {".rst", write_rst7}, {".inpcrd", write_rst7},
                 {".gro", write_gro},   {".pdb", write_pdb},  {".xyz", write_xyz}};
  coordinates *self = instance;
  const orr_system *system = orr->system(context);
  for (size_t k = 0; k < sizeof formats / sizeof *formats; k++)
    if (orr_has_extension(self->name, formats[k].extension)) self->write = formats[k].write;
  if (!self->write)
    return orr->reject(context, "file", "%s names no format of coordinates: end it in .rst7, .gro, .pdb or .xyz",
                       self->name);
  if ((self->write == write_gro || self->write == write_pdb) &&
      !(system->atom_name && system->residue_name && system->residue))
    return orr->reject(context, "file", "%s needs names of atoms and residues, which this system lacks", self->name);
  return view_select(&self->view, context);
}

static int64_t period(const void *self) {
  return ((const coordinates *)self)->every;
}

static orr_status write_number(snapshot *out, double value, int width, int decimals) {
  char field[16];
  for (; decimals > 0; decimals--) {
    if (snprintf(field, sizeof field, "%*.*f", width, decimals, value) == width) {
      fputs(field, out->stream);
      return ORR_OK;
    }
    out->shortened = true;
  }
  return orr->fail(out->context, "cannot write %s: the value %g does not fit the format", out->name, value);
}

orr_status write_vector(snapshot *out, const double vector[3], double scale, int width, int decimals) {
  for (int k = 0; k < 3; k++) ORR_TRY(write_number(out, scale * vector[k], width, decimals));
  return ORR_OK;
}

static orr_status write_contents(void *instance, orr_context *context, FILE *stream) {
  coordinates *self = instance;
  snapshot out = {context,
                  self->name,
                  stream,
                  orr->system(context),
                  &self->view.atoms,
                  .frame = view_of(&self->view, context, self->frame)};
  ORR_TRY(self->write(&out));
  if (out.shortened && !self->has_warned)
    orr->note(context, "%s: some values have fewer decimals, so that they fit their columns", self->name);
  self->has_warned |= out.shortened;
  return ORR_OK;
}

static orr_status write_snapshot(void *instance, orr_context *context, const orr_frame *frame) {
  coordinates *self = instance;
  self->frame = frame;
  return output_replace(context, self->name, write_contents, self);
}

static const orr_output output = {.wants = ORR_WANTS_POSITIONS | ORR_WANTS_VELOCITIES,
                                  .period = period,
                                  .write = write_snapshot,
                                  .also_at_end = true};

ORR_PLUGIN(.kind = ORR_OUTPUT, .name = "coordinates",
           .summary = "Writes a snapshot as an AMBER restart, or a gro, PDB or extended XYZ file",
           .parameters = parameters, .size = sizeof(coordinates), .interface = &output, .verify = verify,
           .trades = true);
