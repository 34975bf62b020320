/* launcher.h: what mpirun or srun tells a process through its environment. */
#ifndef CORE_NETWORK_LAUNCHER_H
#define CORE_NETWORK_LAUNCHER_H

typedef struct {
  int rank, size; /* 0 of 1 with no launcher; the size is 0 if the launcher does not say */
} launch;

launch launcher_read(void);
/* From now on, the programs that this process starts find no launcher. */
void launcher_forget(void);

#endif
