/* references.h: where the references of a selection lie, and how they follow the box. */
#ifndef POSITION_RESTRAINT_REFERENCES_H
#define POSITION_RESTRAINT_REFERENCES_H

#include <orrery/host.h>

/* What keeps its shape as the box changes: all the references, those of each molecule, or nothing. */
enum { SCALES_CENTRE, SCALES_MOLECULES, SCALES_ATOMS };
#define SCALING_CHOICES "centre | molecules | atoms"

/* The restraint_place of kernels.h. */
typedef struct {
  double centre[3], offset[3];
} reference_place;

/* A reference that moves as the box is strained. */
reference_place place_alone(const orr_system *system, const double box[3][3], const double position[3]);

/* Fills in a place for each of the atoms, from `position`, which is by atom and lies in `box`. */
void place_references(orr_context *context, const double box[3][3], const double (*position)[3], int scaling, int count,
                      const int32_t *atoms, reference_place *places);

#endif
