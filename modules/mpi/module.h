/* module.h: what the program finds in the library mpi.so, under the name orr_mpi_module. */
#ifndef MPI_MODULE_H
#define MPI_MODULE_H

#include <orrery/network.h>
#include <stdint.h>

/* A channel apart from the network's, so that a rank can use it while others wait there. */
typedef struct {
  /* Collective. It returns at once, and `value` holds the least of all the ranks' once `has_least`. */
  void (*start_least)(int64_t *value);
  bool (*has_least)(void);
  /* Tells all the others that this rank will say why the run ends. */
  void (*claim_last_word)(void);
  /* The lowest rank that is known to have claimed it, or -1. */
  int (*first_claim)(void);
  void (*abort)(int status); /* ends all the ranks */
} side_channel;

typedef struct {
  const orr_network *(*open)(void);
  void (*close)(void); /* collective */
  const side_channel *side;
} mpi_module;

#endif
