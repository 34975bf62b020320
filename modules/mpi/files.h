/* files.h: orr_network.write_file. */
#ifndef MPI_FILES_H
#define MPI_FILES_H

#include <orrery/network.h>

const char *write_file(const char *path, const orr_file_part *parts, int count, bool syncs);

#endif
