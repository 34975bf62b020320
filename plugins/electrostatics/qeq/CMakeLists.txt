orrery_add_plugin(qeq SOURCES plugin.c atoms.c KERNELS kernels.h shared.h coulomb.h preconditioner.h solver.h)
