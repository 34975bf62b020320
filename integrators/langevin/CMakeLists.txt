orrery_add_plugin(langevin SOURCES plugin.c KERNELS kernels.h)
