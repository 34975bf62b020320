/* energy_units.h: the units of other programs' files, in kJ/mol. */
#ifndef ORRERY_ENERGY_UNITS_H
#define ORRERY_ENERGY_UNITS_H

#define ORR_KCAL 4.184
#define ORR_ELECTRONVOLT 96.48533212331

#endif
