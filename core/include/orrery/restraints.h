/* restraints.h: the table of position restraints, for formats that emit one.
 *
 * A row has one atom. Its columns are the force constants along x, y and z (kJ/mol/nm^2), a radius, and the offset of
 * the reference from the atom's starting position (nm). With d the atom less its reference and the radius 0, the energy
 * is the sum of k d^2 / 2 over the axes. With a radius, the force constants that are not 0 must be equal, and the
 * energy is k/2 (|d| - |radius|)^2 along their axes: outside a positive radius, and inside a negative one. */
#ifndef ORRERY_RESTRAINTS_H
#define ORRERY_RESTRAINTS_H

#define ORR_RESTRAINT_FORM "position-restraint"

enum { ORR_RESTRAINT_RADIUS = 3, ORR_RESTRAINT_OFFSET = 4, ORR_RESTRAINT_COLUMNS = 7 };

#endif
