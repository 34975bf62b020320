/* domains.h: what the engine needs for a system that is divided among ranks. See orrery/domains.h. */
#ifndef CORE_ENGINE_DOMAINS_H
#define CORE_ENGINE_DOMAINS_H

#include "../engine.h"

#define ORR_DOUBLE 1
#include "layout.h"

enum { MAX_TABLES = 200, LEAST_RECORD_BYTES = 64 };

/* Candidates are marked on the device, and then listed in rising order. */
typedef struct {
  const char *name;
  orr_array *marks, *starts, *list;
  int chunks, period; /* see list_marks */
  int32_t *first;     /* on the host: where each chunk begins in the list, and the list's length */
} selection;

/* The array "domain_frame", with the core's own counts after the public ones. */
typedef struct {
  orr_domain_frame public;
  int32_t route_entries, peer_words, requests, rows[MAX_TABLES];
} frame_words;

/* Where one rank's records lie in "outbox" and in "inbox". */
typedef struct {
  int first_sent, sent, first_received, received;
} route;

typedef struct {
  orr_rows *rows;
  orr_array *parts[4], *wholes[4]; /* the atoms first */
  int count, first_mark;
  bool is_tied; /* its rows need no atoms of other ranks */
} divided_table;

typedef struct division {
  int32_t *anchor_of; /* by id, during set-up: the atom whose position decides where this one lives */
  domain_cuts *cuts;
  orr_region *bounds;
  route *routes; /* by rank */
  frame_words frame;
  selection by_route, by_id, by_row;
  divided_table tables[MAX_TABLES];
  int table_count;
  size_t record_bytes; /* that the boxes have room for */
  orr_array *frame_array, *cuts_array, *ids, *load, *reaches, *peers, *requested, *requesters;
  orr_array *outbox, *inbox, *reordered;
  bool is_halted;
  double balance; /* the mean load over the largest; 0 until it has been counted */
} division;

static inline orr_live live_word(const division *parts, const int32_t *word) {
  return (orr_live){parts->frame_array, (int)(word - (const int32_t *)&parts->frame)};
}

static inline bool is_by_own_atoms(const orr_sim *sim, const orr_array *array) {
  return sim->division && ((const owned_array *)array)->by_atom.width;
}

/* With some to spare. */
static inline int room_for(int count) {
  return count + count / 12 + 64;
}

/* divide.c */
const orr_domain *host_domain(orr_context *context);
void host_tie(orr_context *context, int atom, int other);
orr_status check_divisible(orr_sim *sim); /* once the plugins have verified */
/* Before the state is made, divided or not. */
void divide_atoms(orr_sim *sim, const sim_options *options);
/* Once a checkpoint can be read from. */
void keep_cuts(orr_sim *sim);

/* cuts.c */
size_t cuts_words(int ranks);
/* Gives each rank as many atoms. `coarse` holds their positions in units of 2^-32 of the box vectors. */
void choose_cuts(orr_sim *sim, const double box[3][3], const uint32_t (*coarse)[3]);
orr_region region_of(const domain_cuts *cuts, int rank);
/* Whether the first of two ranks has the pairs between them. */
bool takes_pairs(const domain_cuts *cuts, int rank, int other);
/* Moves the cuts towards equal shares of the work that was counted at the last partition. */
void balance_domains(orr_sim *sim);

/* atom_arrays.c */
orr_array *host_atom_array(orr_context *context, const char *name, orr_atom_layout layout);
size_t bytes_per_atom(const orr_sim *sim, const owned_array *array); /* in one plane */
/* All ranks call it together, each with any range. It gets one plane of an array by atom for those ids, in input order
 * and in the device's words. It works in a run that is not divided too. */
void collect_atoms(orr_sim *sim, const orr_array *array, int plane, id_range wanted, void *bytes);
void upload_own_atoms(orr_sim *sim, const orr_array *array, const void *whole);
/* Makes the rooms of all ranks large enough for each one's counts. It keeps only own atoms. */
void make_room(orr_sim *sim, int own_atoms, int halo_atoms);

/* blocks.c */
id_range even_block(const orr_sim *sim); /* this rank's share of the ids */
/* The atoms that this rank gets of a frame. */
molecule_block frame_block(orr_sim *sim, unsigned wants);
/* Whether it is an output of a divided system that is called on rank 0 alone. */
bool is_leaders_output(const orr_context *context);
/* Refuses such an output a collective call, in which it would wait for ever. */
void check_all_ranks_ask(orr_context *context);

/* chores.c: the device's work between steps. */
void run_chore(orr_sim *sim, chore *emit, const void *subject);
void emit_chore(orr_context *core, const char *op, int count, orr_live live, const orr_binding *with);
void upload_frame(orr_sim *sim);
void size_selection(orr_sim *sim, selection *chosen, int candidates);
void clear_marks(orr_sim *sim, const selection *chosen);
/* Returns the length of the list. */
int list_marks(orr_sim *sim, selection *chosen);

/* rows.c */
void host_divide_rows(orr_context *context, orr_rows *rows);
/* With own atoms numbered and no halo: chooses own rows, and marks the ids that they lack in `by_id`. */
void choose_rows(orr_sim *sim);
/* Once the halo has come. */
void fill_rows(orr_sim *sim);

/* transfers.c */
orr_array *host_message_array(orr_context *context, const char *name, orr_word word, size_t count);
orr_array *host_exchange_array(orr_context *context, const char *name, orr_word word, size_t count);
void host_emit_transfer(orr_context *context, const orr_transfer *transfer);
/* The plan keeps a copy of that many bytes of `user`. */
void emit_own_transfer(orr_context *context, orr_transfer transfer, size_t user_bytes);

/* halo.c */
void size_boxes(orr_sim *sim);
void host_emit_halo(orr_context *context, const orr_halo *halo);
void emit_positions(orr_context *core, bool has_slots);
/* For an operation that is about to be drafted: sends the positions, if it is the first that may need the halo's. */
void share_positions(orr_sim *sim, const orr_bound_op *op);
void emit_halo_forces(orr_context *core);

/* totals.c */
void host_emit_total(orr_context *context, orr_array *array);
/* For an operation that is about to be drafted: totals the sums that it reads, and notes those that it adds to. */
void share_sums(orr_sim *sim, orr_bound_op *op);
/* Totals all sums that have been added to. With `is_fence` it does so even if there are none, between all that comes
 * before and after, so that a fault stops every rank there. */
void emit_totals(orr_context *core, bool is_fence);

/* faults.c */
/* Replaces this rank's status by that of all, with atoms given by their ids. */
void agree_on_status(orr_sim *sim, orr_run_status *status);

/* routes.c */
void clear_routes(orr_sim *sim); /* the marks of `by_route` */
/* Sends the marked atoms, which stay with their new ranks or join their halos. */
void deliver(orr_sim *sim, bool will_stay);
/* A chore for each array by atom of that use or a later one. */
void run_on_arrays(orr_sim *sim, chore *emit, orr_atom_use least_use);

/* migrate.c */
/* It leaves own atoms numbered, their reaches measured, and no halo. */
void migrate(orr_sim *sim);

/* partition.c */
bool follows_partition(const orr_sim *sim, step_kind kind);
int64_t steps_to_partition(const orr_sim *sim); /* the next after the present step's */
orr_status partition(orr_sim *sim);

#endif
