/* faults.h: what the solvers raise, with the first atom of the group. */
#ifndef SETTLE_SHAKE_FAULTS_H
#define SETTLE_SHAKE_FAULTS_H

enum { FAULT_UNSOLVED = 1, FAULT_MISSHAPEN };

#endif
