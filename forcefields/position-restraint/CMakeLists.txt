orrery_add_plugin(position-restraint SOURCES plugin.c KERNELS kernels.h)
