/* domains.h: one system divided among ranks. docs/plugins.md says what a plugin must do to take part.
 *
 * A rank owns the atoms in its part of the box, and has copies of some others, its halo. On the device, atoms have the
 * rank's own numbers: own ones from 0, and the halo from `own_room`. An atom's number in the input is its id, which is
 * what the host's orr_system goes by. Atoms change hands and numbers, in a *partition*, just before each step that has
 * ORR_REFRESH or at which the neighbor search is due. In a run that is not divided, all atoms are own, each number is
 * the id, and every call here still works. */
#ifndef ORRERY_DOMAINS_H
#define ORRERY_DOMAINS_H

#include <orrery/network.h>
#include <orrery/step.h>

/* From `low` up to `low + extent` along each box vector, in units of 2^-32 of it, and around the box if need be. */
typedef struct {
  uint32_t low[3], extent[3];
} orr_region;

/* The neighbor search publishes "halo_radius" (nm) in `verify`, and a force may raise it. Of two ranks, only one gets
 * the other's atoms within that radius, and so has the pairs between them. A plugin that needs all of them on both
 * sides publishes "halo_is_full" as 1. */
typedef struct {
  const orr_network *network; /* NULL unless the system is divided; known from `prepare` on */
  /* From `setup` on. They are the same on all ranks, and `resize` follows each change. The numbers "own_room" and
   * "atom_room", which is the sum, are published, as is "is_divided". */
  int own_room, halo_room;
  /* The halo begins with the paired atoms: those whose pairs with own atoms are this rank's. */
  orr_live own_atoms, paired_atoms, halo_atoms;
  /* As of the last partition. */
  const orr_region *bounds; /* by rank: of its own atoms; all extents are 0 if it has none */
  int64_t partitions;       /* so far */
} orr_domain;

typedef enum {
  ORR_SCRATCH, /* a partition leaves nothing of use in it */
  ORR_TRAVELS, /* it goes with its atoms */
  ORR_SHOWN,   /* and a partition fills in the halo too */
} orr_atom_use;

/* An array by atom: `planes`, or one if that is 0, each of "atom_room" times `width` words. */
typedef struct {
  orr_word word;
  int width;
  orr_atom_use use;
  int planes;
} orr_atom_layout;

/* Rows that name atoms, such as bonds. Each falls to the rank that owns its first atom, and the others join the halo
 * from however far away. */
typedef struct {
  orr_array *atoms; /* ORR_INT32: `count` rows of one width, which begin with `arity` ids */
  int arity, count;
  orr_array *with[3]; /* further arrays of as many rows; may be NULL */
  orr_live live;      /* filled in */
} orr_rows;

/* Between the halo and the atoms' owners, for an array with `width` words for each atom or slot. */
typedef struct {
  orr_array *array;
  int width;
  bool collects;    /* adds the halo's integers to the owners', and clears them; else copies the owners' words out */
  orr_array *index; /* the element of each atom, such as "slot_of_atom"; NULL if the array is by atom */
} orr_halo;

/* The bytes at the start of a transfer's array that are in use. */
typedef size_t orr_message_length(void *user, bool is_received);

/* The host's part in a step, such as a message. All ranks emit the same transfers, which run one after another. They do
 * so even after a fault on this rank, until all ranks know of it. */
typedef struct {
  const char *name;
  /* Both are called on the main thread, and `has_ended` again and again, while the device does other work. */
  void (*start)(void *user);
  bool (*has_ended)(void *user);
  void *user;
  /* From orr_host.message_array, or any array on a CPU or if the network takes the device's memory. Either may be
   * NULL, and they may be one. The host uses their `message`, and only during the transfer. */
  orr_array *sent, *received;
  orr_message_length *length; /* NULL if they are used whole */
} orr_transfer;

#endif
