/* module.h: what the program finds in the library mpi.so, under the name orr_mpi_module. */
#ifndef MPI_MODULE_H
#define MPI_MODULE_H

#include <orrery/network.h>

typedef struct {
  const orr_network *(*open)(void);
  void (*close)(void); /* collective */
} mpi_module;

#endif
