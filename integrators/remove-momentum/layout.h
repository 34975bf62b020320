/* layout.h: the sizes and places of this plugin's arrays. */
#ifndef REMOVE_MOMENTUM_LAYOUT_H
#define REMOVE_MOMENTUM_LAYOUT_H

/* The sums "motion": m v, m r, m r x v and m r r, with r measured from the first atom. */
enum { MOMENTUM = 0, MOMENT = 3, ANGULAR_MOMENTUM = 6, SECOND_MOMENT = 9, MOTION_SUMS = 15 };

enum { RIGID_MOTION_WORDS = 12 }; /* room for a rigid_motion */

#endif
