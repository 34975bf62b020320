/* neck.h: the neck, which is the space between two atoms that a water molecule cannot enter. */
#ifndef BORN_NECK_H
#define BORN_NECK_H

#define LEAST_NECK_RADIUS 0.1 /* nm */
#define GREATEST_NECK_RADIUS 0.2

/* The greatest value of the neck's integral (1/nm), and the distance between the atoms at which it has it (nm). */
typedef struct {
  double distance, height;
} neck_peak;

/* The kind of the nearest tabulated radius, as in AMBER; 0 if there is none. */
int neck_kind_of(double radius);

/* As seen from the atom of `kind`. */
neck_peak find_neck_peak(int kind, int other_kind);

#endif
