/* plugin.c: trajectories in the DCD format: Fortran records in this machine's byte order. */
#include "../output_file.h"

#include <orrery/text.h>

#define PS_PER_TIME_UNIT 0.04888821

/* The last version whose cell record held lengths and angles, and not CHARMM's shape matrix. */
enum { CHARMM_VERSION = 21 };

typedef struct {
  const char *name;
  int64_t every;
  output_file file;
  int64_t first_step, frame_count;
  float *axis; /* one coordinate of every atom */
} trajectory;

static const orr_parameter parameters[] = {
    {"file", ORR_OUTPUT_FILE, offsetof(trajectory, name), .fallback = "trajectory.dcd",
     .help = "The file to write; its name must end in .dcd"},
    {"every", ORR_INTERVAL, offsetof(trajectory, every), .fallback = "10 ps", .help = "Interval between frames"},
    {0}};

/* The first record. */
typedef struct {
  char signature[4];
  int32_t frame_count, first_step, interval, last_step, unused[5];
  float timestep;
  int32_t has_cell, more_unused[8], version;
} dcd_control;

_Static_assert(sizeof(dcd_control) == 84, "readers tell the byte order by this length");

static orr_status verify(void *instance, orr_context *context) {
  const trajectory *self = instance;
  const orr_system *system = orr->system(context);
  if (!orr_has_extension(self->name, ".dcd"))
    return orr->reject(context, "file", "the format of %s is not supported yet: use a name that ends in .dcd",
                       self->name);
  if (system->box[1][0] != 0 || system->box[2][0] != 0 || system->box[2][1] != 0)
    orr->note(context, "The box is not rectangular: cpptraj needs `trajin %s namdcell` to read its angles", self->name);
  return ORR_OK;
}

static int64_t period(const void *self) {
  return ((const trajectory *)self)->every;
}

static void write_record(FILE *stream, const void *bytes, size_t size) {
  const int32_t marker = (int32_t)size;
  fwrite(&marker, sizeof marker, 1, stream);
  fwrite(bytes, size, 1, stream);
  fwrite(&marker, sizeof marker, 1, stream);
}

/* Once step numbers outgrow 32 bits, the record counts each interval as one long step, which keeps the times right. */
static void write_control(const trajectory *self, orr_context *context, int64_t last_step) {
  const int64_t stride = last_step > INT32_MAX || self->every > INT32_MAX ? self->every : 1;
  const dcd_control control = {.signature = {'C', 'O', 'R', 'D'},
                               .frame_count = (int32_t)self->frame_count,
                               .first_step = (int32_t)(self->first_step / stride),
                               .interval = (int32_t)(self->every / stride),
                               .last_step = (int32_t)(last_step / stride),
                               .timestep =
                                   (float)(orr->number(context, "timestep", 0) * (double)stride / PS_PER_TIME_UNIT),
                               .has_cell = orr->system(context)->periodic,
                               .version = CHARMM_VERSION};
  write_record(self->file.stream, &control, sizeof control);
}

static orr_status begin(trajectory *self, orr_context *context, int64_t step) {
  const int32_t atom_count = orr->system(context)->atom_count;
  self->file = (output_file){orr->open_output(context, self->name), self->name};
  if (!self->file.stream) return ORR_FAILED;
  self->first_step = step;
  struct {
    int32_t line_count;
    char line[80];
  } title = {1, "REMARKS Written by Orrery"};
  const size_t length = strlen(title.line);
  memset(title.line + length, ' ', sizeof title.line - length);
  write_control(self, context, step);
  write_record(self->file.stream, &title, sizeof title);
  write_record(self->file.stream, &atom_count, sizeof atom_count);
  return ORR_OK;
}

static void append_frame(const trajectory *self, const orr_system *system, const orr_frame *frame) {
  if (system->periodic) {
    const unit_cell cell = unit_cell_of(frame->box);
    const double record[6] = {cell.lengths[0], cell.cosines[2], cell.lengths[1],
                              cell.cosines[1], cell.cosines[0], cell.lengths[2]};
    write_record(self->file.stream, record, sizeof record);
  }
  for (int k = 0; k < 3; k++) {
    for (int atom = 0; atom < system->atom_count; atom++)
      self->axis[atom] = (float)(ANGSTROMS_PER_NM * frame->position[atom][k]);
    write_record(self->file.stream, self->axis, (size_t)system->atom_count * sizeof *self->axis);
  }
}

/* The header counts a frame only once it is written whole, so a killed run leaves a file that reads. */
static orr_status write_frame(void *instance, orr_context *context, const orr_frame *frame) {
  trajectory *self = instance;
  if (!self->file.stream) ORR_TRY(begin(self, context, frame->step));
  if (frame->step / self->every >= INT32_MAX)
    return orr->fail(context, "%s has as many frames as DCD can count", self->file.path);
  append_frame(self, orr->system(context), frame);
  ORR_TRY(output_flush(&self->file, context));
  self->frame_count++;
  if (fseeko(self->file.stream, 0, SEEK_SET)) return output_failed(&self->file, context);
  write_control(self, context, frame->step);
  ORR_TRY(output_flush(&self->file, context));
  return fseeko(self->file.stream, 0, SEEK_END) ? output_failed(&self->file, context) : ORR_OK;
}

static orr_status setup(void *instance, orr_context *context) {
  trajectory *self = instance;
  self->axis = orr->allocate(context, (size_t)orr->system(context)->atom_count, sizeof *self->axis);
  orr->keep(context, "first_step", ORR_INT64, &self->first_step, 1);
  orr->keep(context, "frame_count", ORR_INT64, &self->frame_count, 1);
  return ORR_OK;
}

static orr_status resume(void *instance, orr_context *context) {
  trajectory *self = instance;
  if (!self->frame_count) return ORR_OK;
  self->file = (output_file){orr->open_output(context, self->name), self->name};
  if (!self->file.stream || fseeko(self->file.stream, 0, SEEK_SET)) return output_failed(&self->file, context);
  write_control(self, context, self->first_step + (self->frame_count - 1) * self->every);
  return fseeko(self->file.stream, 0, SEEK_END) ? output_failed(&self->file, context) : ORR_OK;
}

static const orr_output output = {ORR_WANTS_POSITIONS, period, write_frame, .resume = resume};

ORR_PLUGIN(.kind = ORR_OUTPUT, .name = "trajectory", .summary = "Writes positions and the box as a DCD trajectory",
           .parameters = parameters, .size = sizeof(trajectory), .interface = &output, .verify = verify,
           .setup = setup);
