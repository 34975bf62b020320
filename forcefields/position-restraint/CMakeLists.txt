orrery_add_plugin(position-restraint SOURCES plugin.c references.c KERNELS kernels.h)
