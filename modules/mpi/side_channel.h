/* side_channel.h: the channel on which ranks agree on how a run ends. */
#ifndef MPI_SIDE_CHANNEL_H
#define MPI_SIDE_CHANNEL_H

#include "module.h"

void open_side_channel(void); /* collective */
extern const side_channel mpi_side_channel;

#endif
