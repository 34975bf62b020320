/* streams.h: the output files that grow. A checkpoint holds their lengths, and a resumed run cuts them back. */
#ifndef CORE_RUN_STREAMS_H
#define CORE_RUN_STREAMS_H

#include "store/checkpoint.h"

/* Zeroed but for `work` and `folder`, it is ready for use. */
typedef struct {
  workspace *work;
  const char *folder;
  bool discards; /* all that is written, as on a rank that does not own the folder */
  struct stream *first;
  FILE *sink; /* where that goes */
} stream_set;

/* See orr_host.open_output. NULL leaves its cause in errno. */
FILE *streams_open(stream_set *set, const char *name);
bool streams_have(const stream_set *set, const char *name);
orr_status streams_flush(stream_set *set);
/* Puts the files on the disk, and their lengths in the checkpoint. */
orr_status streams_sync(stream_set *set, checkpoint *to);
/* Closes the files, for another rank to go on with, and does not wait for the disk. `to` gets their lengths. */
orr_status streams_hand_over(stream_set *set, checkpoint *to);
/* Refuses a file that is missing, or shorter than when the checkpoint was taken. It changes nothing. */
orr_status streams_check(stream_set *set, const checkpoint *from);
orr_status streams_cut_back(stream_set *set, const checkpoint *from);
orr_status streams_close(stream_set *set);

#endif
