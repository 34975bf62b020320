/* plugin.c: a trajectory, in the format that the file's name asks for. */
#include "../output_file.h"
#include "../view.h"

#include <orrery/trajectory.h>

static const double usual_resolution = 0.001; /* nm */

typedef struct {
  const char *name;
  frame_view view;
  bool velocities, forces;
  const orr_trajectory_format *format;
  orr_frame_sink sink;
  const orr_network *network; /* NULL unless all ranks write their own blocks */
  orr_file_part blocks[ORR_MOST_BLOCKS];
  int block_count;
} trajectory;

static const orr_parameter parameters[] = {
    {"file", ORR_OUTPUT_FILE, offsetof(trajectory, name), .fallback = "trajectory.xtc",
     .help = "The file to write; its name ends in .xtc, .dcd, .nc, .xyz or .lammpstrj"},
    {"every", ORR_INTERVAL, offsetof(trajectory, sink.interval), .fallback = "10 ps",
     .help = "Interval between frames"},
    VIEW_PARAMETERS(trajectory),
    {"velocities", ORR_BOOLEAN, offsetof(trajectory, velocities), .fallback = "false",
     .help = "Adds velocities; not in .xtc or .dcd"},
    {"forces", ORR_BOOLEAN, offsetof(trajectory, forces), .fallback = "false",
     .help = "Adds forces; not in .xtc or .dcd"},
    {"resolution", ORR_NUMBER, offsetof(trajectory, sink.resolution), "nm", .optional = true, .at_least = "1e-6 nm",
     .at_most = "0.1 nm", .help = "XTC rounds positions to this; by default 0.001 nm"},
    {0}};

static orr_status choose_format(trajectory *self, orr_context *context) {
  const char *dot = strrchr(self->name, '.');
  const orr_trajectory_format *format = self->format =
      dot ? orr_trajectory_format_of(orr->find_plugin(context, dot + 1)) : NULL;
  if (!format)
    return orr->reject(context, "file",
                       "%s names no trajectory format: end it in .xtc, .dcd, .xyz or .lammpstrj, or in .nc if Orrery "
                       "was built with libnetcdf",
                       self->name);
  self->sink.holds = ORR_WANTS_VELOCITIES * self->velocities | ORR_WANTS_FORCES * self->forces;
  const unsigned lacking = self->sink.holds & ~format->can_hold;
  const char *key = lacking & ORR_WANTS_VELOCITIES ? "velocities" : "forces";
  if (lacking)
    return orr->reject(context, key, "a %s file cannot hold %s; use a name that ends in .nc or .xyz", dot, key);
  if (!format->rounds && !isnan(self->sink.resolution))
    return orr->reject(context, "resolution", "a %s file does not round positions", dot);
  if (isnan(self->sink.resolution)) self->sink.resolution = usual_resolution;
  return ORR_OK;
}

/* Rank 0 leaves a gap in the stream, which all ranks fill once the rest of the frame is there. */
static void write_block(orr_frame_sink *sink, const void *values, size_t size) {
  trajectory *self = (trajectory *)((char *)sink - offsetof(trajectory, sink));
  const size_t bytes = (size_t)self->view.count * size;
  if (!self->network) {
    fwrite(values, 1, bytes, sink->stream);
    return;
  }
  int64_t start = ftello(sink->stream);
  self->network->broadcast(&start, sizeof start, 0);
  self->blocks[self->block_count++] = (orr_file_part){start + self->view.first * (int64_t)size, values, bytes};
  if (fseeko(sink->stream, sink->atom_count * (off_t)size, SEEK_CUR)) output_failed(sink->context, self->name);
}

static orr_status fill_gaps(trajectory *self, orr_context *context, bool syncs) {
  if (!self->network) return ORR_OK;
  const char *path = orr->output_path(context, self->name);
  const char *fault = self->network->write_file(path, self->blocks, self->block_count, syncs);
  if (fault) return orr->fail(context, "cannot write %s: %s", path, fault);
  self->block_count = 0;
  orr->release(context, (void *)path);
  return ORR_OK;
}

/* The core syncs the stream, but that does not reach what other machines have written. */
static orr_status sync_blocks(void *instance, orr_context *context) {
  trajectory *self = instance;
  return self->sink.frame_count ? fill_gaps(self, context, true) : ORR_OK;
}

static orr_status verify(void *instance, orr_context *context) {
  trajectory *self = instance;
  orr_frame_sink *sink = &self->sink;
  ORR_TRY(choose_format(self, context));
  ORR_TRY(view_select(&self->view, context));
  if (self->format->takes_blocks && !self->view.centre_text) self->network = orr->domain(context)->network;
  sink->write_block = write_block;
  sink->context = context;
  sink->path = self->name;
  sink->atom_count = self->view.atoms.count;
  sink->atoms = self->view.atoms.atoms;
  sink->periodic = orr->system(context)->periodic;
  sink->timestep = orr->number(context, "timestep", 0);
  return self->format->verify ? self->format->verify(sink) : ORR_OK;
}

static orr_status setup(void *instance, orr_context *context) {
  orr_frame_sink *sink = &((trajectory *)instance)->sink;
  orr->keep(context, "first_step", ORR_INT64, &sink->first_step, 1);
  orr->keep(context, "frame_count", ORR_INT64, &sink->frame_count, 1);
  return ORR_OK;
}

/* A format then finds the file as it would on resuming. */
static orr_status retune(void *instance, orr_context *context) {
  orr_frame_sink *sink = &((trajectory *)instance)->sink;
  orr->release(context, sink->scratch);
  sink->scratch = NULL;
  return ORR_OK;
}

static int64_t period(const void *self) {
  return ((const trajectory *)self)->sink.interval;
}

static unsigned also_wants(const void *instance) {
  const trajectory *self = instance;
  return self->sink.holds | (self->network ? ORR_ON_EVERY_RANK : 0);
}

static orr_status recount(void *instance, orr_context *context) {
  trajectory *self = instance;
  if (!self->format->recount || !self->sink.frame_count) return ORR_OK;
  FILE *stream = self->sink.stream = orr->open_output(context, self->name);
  if (!stream) return ORR_FAILED;
  if (fseeko(stream, 0, SEEK_SET)) return output_failed(context, self->name);
  self->format->recount(&self->sink);
  ORR_TRY(output_flush(context, self->name, stream));
  return fseeko(stream, 0, SEEK_END) ? output_failed(context, self->name) : ORR_OK;
}

/* A header counts a frame only once it is written whole, so the file can be read during the run. */
static orr_status write_frame(void *instance, orr_context *context, const orr_frame *frame) {
  trajectory *self = instance;
  orr_frame_sink *sink = &self->sink;
  if (self->velocities && !frame->velocity)
    return orr->reject(context, "velocities", "there are none to write without an integrator");
  if (sink->frame_count == INT32_MAX) return orr->fail(context, "%s has as many frames as it can count", self->name);
  sink->stream = orr->open_output(context, self->name);
  if (!sink->stream) return ORR_FAILED;
  if (!sink->frame_count) sink->first_step = frame->step;
  const orr_frame seen = view_of(&self->view, context, frame);
  ORR_TRY(self->format->append(sink, &seen));
  ORR_TRY(output_flush(context, self->name, sink->stream));
  ORR_TRY(fill_gaps(self, context, false));
  sink->frame_count++;
  return recount(self, context);
}

static const orr_output output = {.wants = ORR_WANTS_POSITIONS,
                                  .also_wants = also_wants,
                                  .period = period,
                                  .write = write_frame,
                                  .flush = sync_blocks,
                                  .resume = recount};

ORR_PLUGIN(.kind = ORR_OUTPUT, .name = "trajectory",
           .summary = "Writes frames as XTC, DCD, AMBER NetCDF, extended XYZ or a LAMMPS dump",
           .parameters = parameters, .size = sizeof(trajectory), .interface = &output, .verify = verify, .setup = setup,
           .trades = true, .retune = retune);
