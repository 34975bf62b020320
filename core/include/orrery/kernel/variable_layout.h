/* variable_layout.h: what the host and the operations of variables and biases must agree on. */
#ifndef ORRERY_KERNEL_VARIABLE_LAYOUT_H
#define ORRERY_KERNEL_VARIABLE_LAYOUT_H

enum {
  ORR_MAX_POINTS = 4,
  ORR_MAX_INPUTS = 24,
  ORR_NOTE_WORDS = ORR_MAX_INPUTS, /* the array "notes" has as many reals for each variable */
};

/* The fault of two points that are too far apart for their nearest image to be sure. */
enum { ORR_FAULT_FAR_APART = 1 };

#endif
