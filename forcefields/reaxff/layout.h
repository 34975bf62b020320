/* layout.h: the tables and records that the host code and the kernels agree on, in nm and kJ/mol. Parameters have the
 * names of Chenoweth, van Duin and Goddard (2008). Every member is one word, so the host sizes arrays by its own
 * structs. */
#ifndef REAXFF_LAYOUT_H
#define REAXFF_LAYOUT_H

#include <orrery/kernel/real.h>

enum {
  MAX_TYPES = 32,   /* elements in one system; the length of a row that is looked up by type */
  POOL = 32,        /* consecutive places that share the room for their bonds */
  CROWDED_ATOM = 8, /* one atom may take this part of that room */
};

enum { BONDS_FULL = 1, NO_BOND_ENTRY /* its amount is the index of the bond terms */ };

enum {
  BOND_ENERGY,
  COORDINATION_ENERGY,
  LONE_PAIR_ENERGY,
  ANGLE_ENERGY,
  PENALTY_ENERGY,
  THREE_BODY_ENERGY,
  TORSION_ENERGY,
  FOUR_BODY_ENERGY,
  HYDROGEN_BOND_ENERGY,
  VDW_ENERGY,
  ENERGY_COUNT
};

enum { SIGMA, PI, PI_PI, BOND_PARTS };
enum { HYDROGEN = 1, DONOR_OR_ACCEPTOR };

typedef struct {
  orr_real boc1, boc2, order_cutoff;
  orr_real trip2, trip3, trip4;
  orr_real lp1, ovun3, ovun4, ovun6, ovun7, ovun8;
  orr_real val6, val8, val9, val10, pen2, pen3, pen4, coa2, coa3, coa4;
  orr_real tor2, tor3, tor4, cot2;
  orr_real three_body_cutoff, product_cutoff, hbond_cutoff;
  orr_real vdw1, taper_start, taper_end, has_wall;
} general_terms;

typedef struct {
  orr_real valency, electrons, angle_valency, boc_valency;
  orr_real is_light; /* 1 or 0 */
  orr_real lp2, ovun2, ovun5, val3, val5;
  orr_real role;
} element_terms;

/* A part of the uncorrected bond order is weight exp(scale (r / radius)^power). */
typedef struct {
  orr_real weight, scale, log_radius, power;
} order_part;

typedef struct {
  order_part parts[BOND_PARTS];
  orr_real corrects_valency, corrects_1_3, boc3, boc4, boc5;
  orr_real depth[BOND_PARTS], be1, be2, ovun1;
  orr_real trip1, c2;  /* 0 where they do not apply */
  orr_real is_missing; /* from the file */
} bond_terms;

/* "pair_rows" has these rows for each type. */
enum {
  VDW_DEPTH,
  VDW_ALPHA,
  VDW_INVERSE_RADIUS,
  VDW_SHIELD,
  BOND_REACH,
  WALL_HEIGHT,
  WALL_ALPHA,
  WALL_DECAY,
  LG_C6,
  LG_R6,
  PAIR_ROWS
};

/* "hbond_rows" has these rows, by acceptor, for each hydrogen and donor. The radius is 0 where there is no term. */
enum { HB_RADIUS, HB1, HB2, HB3, HBOND_ROWS };

typedef struct {
  orr_real theta00, val1, val2, coa1, val7, pen1, val4;
} angle_terms;

typedef struct {
  orr_real v1, v2, v3, tor1, cot1;
} torsion_terms;

/* An atom's bonds are `count` consecutive records. Each bond has a record at either end. Records are aligned so that a
 * GPU moves four words at once. */
typedef struct ORR_ALIGNED(16) {
  int32_t first, count;
  int32_t strong_count; /* of bonds above the three-body cutoff */
  int32_t type;
} bond_span;

typedef struct ORR_ALIGNED(4 * sizeof(orr_real)) {
  orr_vec unit; /* toward the partner */
  orr_real length;
  orr_real order, part[BOND_PARTS];
  orr_fixed partner, type; /* its place and type */
  orr_fixed strong;        /* in an atom's record k: the index of its strong bond k */
  /* Of a strong bond, with its order less the cutoff: */
  orr_real log_excess, torsion_factor, conjugation_factor;
} bond;

/* The uncorrected orders, and their derivatives by the length. The total stands in for the sigma part. */
typedef struct ORR_ALIGNED(4 * sizeof(orr_real)) {
  orr_real total, pi, pi_pi;
  orr_real total_slope, pi_slope, pi_pi_slope;
} raw_bond;

/* A factor that corrects a bond order, and its derivatives by the two atoms' uncorrected totals. */
typedef struct {
  orr_real value, by_own, by_partner;
} correction;

typedef struct ORR_ALIGNED(4 * sizeof(orr_real)) {
  correction valency, one_three; /* f1, and f4 f5 */
  orr_real one_three_by_order;
} bond_corrections;

/* The derivatives of the energy that an atom finds for one of its own records. */
typedef struct ORR_ALIGNED(4 * sizeof(orr_real)) {
  orr_real order, pi, pi_pi;
  orr_real partner_total;
  orr_vec vector; /* by the vector to the partner */
} bond_slopes;

typedef struct ORR_ALIGNED(4 * sizeof(orr_real)) {
  orr_real total;                  /* of its bond orders */
  orr_real lone_pairs, lone_slope; /* their number, and its derivative by the total */
  orr_real has_lone_pairs;         /* 1 if they count in the angles */
} atom_state;

#endif
