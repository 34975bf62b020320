/* nets.h: the host's part in solving sets of constraints that fit no group. */
#ifndef CONSTRAINTS_NETS_H
#define CONSTRAINTS_NETS_H

#include "layout.h"
#include "sets.h"

typedef struct {
  int batch_count;
  orr_rows batches;
  int32_t *link_of; /* for each link of the batches, its index in the graph */
  int threads, shared_bytes;
  bool in_shared_memory;
} net_solver;

/* Keeps each net on one rank. */
void tie_nets(const constraint_graph *graph, orr_context *context);
void upload_nets(net_solver *nets, const constraint_graph *graph, orr_context *context);
/* `mode` is one of SOLVE_*. It emits nothing for a system with no nets. */
void emit_nets(const net_solver *nets, orr_context *context, int mode, bool adds_virial);

#endif
