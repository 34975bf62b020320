/* network.h: how the processes of one run, its ranks, talk. modules/mpi implements it. Every rank makes the same
 * collective calls in the same order, from its main thread. A call that fails ends all the ranks. */
#ifndef ORRERY_NETWORK_H
#define ORRERY_NETWORK_H

#include <orrery/module.h>
#include <stdint.h>

typedef struct {
  int64_t offset; /* in the file */
  const void *data;
  size_t bytes;
} orr_file_part;

typedef struct {
  int rank, size;
  int local_rank, local_size; /* among those of this machine */
  bool takes_device_memory;   /* messages may lie on a GPU */

  /* Collective. `all` gets `bytes` from each rank in turn. */
  void (*gather)(const void *own, size_t bytes, void *all);
  /* Collective. Rank r gets the rth of the `size` parts of `sent`, each of `bytes`. */
  void (*transpose)(const void *sent, size_t bytes, void *received);
  void (*broadcast)(void *data, size_t bytes, int root);

  /* These three return at once, and leave their memory in use until `have_ended`. Messages between two ranks keep their
   * order, and empty ones are not sent. */
  void (*start_send)(int rank, const void *data, size_t bytes);
  void (*start_receive)(int rank, void *data, size_t bytes);
  /* Collective: adds over the ranks, in place. `word` is ORR_INT32, ORR_INT64 or ORR_FLOAT64; integers wrap, and
   * reals, which should be few, get the same bits on all. */
  void (*start_total)(void *words, size_t count, orr_word word);
  /* Whether all that was started is done. Messages move only while this is being called. */
  bool (*have_ended)(void);
  void (*await)(void);

  /* Collective: each rank writes its own parts into a file that rank 0 has made, and with `syncs` waits for the disk.
   * A failure ends no rank: all get the same reason, lent until the next call, or else NULL. */
  const char *(*write_file)(const char *path, const orr_file_part *parts, int count, bool syncs);
} orr_network;

/* Rank 0 speaks and writes for all. A process that works alone has no network. */
static inline bool orr_leads(const orr_network *network) {
  return !network || network->rank == 0;
}

#endif
