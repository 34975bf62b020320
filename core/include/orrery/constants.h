/* constants.h: physical constants (CODATA 2018) in Orrery's units, and others shared by host code and kernels. */
#ifndef ORRERY_CONSTANTS_H
#define ORRERY_CONSTANTS_H

#define ORR_PI 3.14159265358979323846
#define ORR_BOLTZMANN 0.008314462618153242       /* kJ/mol/K */
#define ORR_COULOMB 138.93545764438198           /* kJ nm/mol/e^2 */
#define ORR_BAR_PER_PRESSURE 16.6053906717       /* bar in 1 kJ/mol/nm^3 */
#define ORR_G_PER_ML_PER_DENSITY 1.6605390666e-3 /* g/mL in 1 u/nm^3 */

/* The layout of a term's parameters: the words in a row of `columns`, and the mark of a pair that is turned off. */
#define ORR_ROW_WIDTH(columns) ((columns) <= 2 ? (columns) : ((columns) + 3) / 4 * 4)
#define ORR_PAIR_OFF 1e30

#endif
