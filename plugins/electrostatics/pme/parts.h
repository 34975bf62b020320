/* parts.h: a rank's part of the mesh, the box of points that its charges cover, and its packed form in messages. */
#ifndef PME_PARTS_H
#define PME_PARTS_H

#include "pme.h"

/* It wraps around the mesh. All extents are 0 if the rank has no charge. */
typedef struct {
  int low[3], extent[3];
} pme_part;

typedef struct {
  int size[3];
  size_t word; /* bytes in a charge or a potential */
} pme_mesh_format;

pme_part pme_part_of(const pme_mesh_format *format, const mesh_span spans[3]);
/* Of the part's points on the planes of x from `begin` up to `end`. */
size_t pme_packed_bytes(const pme_mesh_format *format, const pme_part *part, int begin, int end);

typedef enum {
  PME_PACK,
  PME_PACK_AND_CLEAR,
  PME_UNPACK,
  PME_UNPACK_AND_ADD, /* as integers */
} pme_packing;

/* Moves the part's points on the plane at `x`, if it has any. Returns the end of their packed form. */
char *pme_move_plane(const pme_mesh_format *format, const pme_part *part, pme_packing packing, int x, char *plane,
                     char *packed);

#endif
