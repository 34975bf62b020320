/* elements.h: telling each atom's element, though the files may not say it and masses may be repartitioned. */
#ifndef FORMATS_ELEMENTS_H
#define FORMATS_ELEMENTS_H

#include <orrery/host.h>

/* Needs the masses, names and bonds. `stated` holds the file's atomic numbers, which may be wrong, or is NULL. Also
 * takes the H-H bonds of water out of system->bonds. */
void find_elements(orr_context *context, orr_system *system, const int32_t *stated);

#endif
