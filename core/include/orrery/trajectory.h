/* trajectory.h: formats of files that hold many frames. Such a plugin is named after its files' extension, by which the
 * output `trajectory` finds it. Its functions get their caller's context, and it has no instance of its own. */
#ifndef ORRERY_TRAJECTORY_H
#define ORRERY_TRAJECTORY_H

#include <orrery/plugin.h>
#include <stdio.h>

enum { ORR_TRAJECTORY_HEAD_BYTES = 16, ORR_MOST_BLOCKS = 9 /* in a frame */ };

/* A file being written. The caller flushes the stream and reports its errors. */
typedef struct orr_frame_sink {
  orr_context *context;
  const char *path;
  FILE *stream;
  int32_t atom_count;
  bool periodic;
  unsigned holds;                            /* ORR_WANTS_VELOCITIES and ORR_WANTS_FORCES */
  double resolution;                         /* nm, for a format that rounds */
  double timestep;                           /* ps */
  int64_t first_step, interval, frame_count; /* the last counts the whole frames in the file */
  void *scratch;                             /* the format's, from orr->allocate; NULL at first and after a trade */
  const int32_t *atoms;                      /* the system's atoms that the frames hold */
  /* For a format that takes blocks. The frame holds only its own `atom_count` of the sink's atoms, and this writes
   * `size` bytes for each where they belong in an array of all, which begins at the stream's place. The stream moves
   * past that array. The values must last until the next frame. */
  void (*write_block)(struct orr_frame_sink *sink, const void *values, size_t size);
} orr_frame_sink;

/* A file being read. */
typedef struct orr_frame_source {
  orr_context *context;
  const char *path;
  FILE *stream;          /* at its start */
  int64_t size;          /* in bytes */
  int32_t atom_count;    /* that each frame must have */
  double (*position)[3]; /* room for them */
  int64_t frame_count;   /* taken so far */
  /* Takes the frame that is in `position`, and counts it. A box of zeros is none. */
  orr_status (*take)(struct orr_frame_source *source, double time, const double box[3][3]);
} orr_frame_source;

struct orr_trajectory_format {
  unsigned can_hold; /* as orr_frame_sink.holds */
  bool rounds;       /* positions, to the sink's resolution */
  bool takes_blocks; /* it writes atoms only by write_block, so all ranks of a divided system can `append` together */
  /* Optional. Refuses what cannot be written, before the stream is open. */
  orr_status (*verify)(const orr_frame_sink *sink);
  /* Writes a frame at the stream's end, after the header if it is the first. */
  orr_status (*append)(orr_frame_sink *sink, const orr_frame *frame);
  /* Optional. With the stream at its start, makes the header count the sink's frames, of which there is at least one.
   */
  void (*recount)(const orr_frame_sink *sink);

  /* Judges a file by its first ORR_TRAJECTORY_HEAD_BYTES. */
  bool (*recognizes)(const unsigned char *head);
  /* Hands over every frame. A damaged file is bad input. */
  orr_status (*read)(orr_frame_source *source);
};

/* NULL if `plugin` is NULL or is no such format. */
static inline const orr_trajectory_format *orr_trajectory_format_of(const orr_plugin *plugin) {
  return plugin && plugin->kind == ORR_FORMAT ? ((const orr_format *)plugin->interface)->trajectory : NULL;
}

#endif
