/* layout.h: what the host and the kernels agree on. */
#ifndef BORN_LAYOUT_H
#define BORN_LAYOUT_H

/* Atoms are taken in input order, a tile at a time. Arrays by atom are padded to whole tiles. */
enum { TILE_ATOMS = 32 };

/* The array "born_columns" holds these one after another. Lengths are in nm. */
enum {
  COLUMN_RADIUS,        /* less the model's offset */
  COLUMN_SCALED_RADIUS, /* of the sphere that other atoms see; 0 for padding */
  COLUMN_NECK_KIND,     /* 0 for padding */
  COLUMN_ALPHA,
  COLUMN_BETA,
  COLUMN_GAMMA,
  COLUMN_COUNT
};

/* Necks are tabulated for radii from 0.1 to 0.2 nm. Kinds from 1 up stand for those, and kind 0 has no neck. */
enum { NECK_KINDS = 22 };

/* The array "born_necks" has a row of these for each pair of kinds: first as the one sees the neck, then the other. */
enum { NECK_DISTANCE, NECK_HEIGHT, NECK_SIDE_WORDS, NECK_WORDS = 2 * NECK_SIDE_WORDS };

#define PROBE_RADIUS 0.14 /* of a water molecule, nm */
#define NECK_GAP 0.68     /* the widest gap between two spheres that has a neck, nm */

/* From this many scaled radii on, a sphere's integral is taken from its series. */
#define SERIES_START(is_double) ((is_double) ? 8 : 4)

#endif
