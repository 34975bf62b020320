orrery_add_plugin(velocity-verlet SOURCES plugin.c KERNELS kernels.h)
