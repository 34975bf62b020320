orrery_add_plugin(kinetics SOURCES plugin.c KERNELS kernels.h)
