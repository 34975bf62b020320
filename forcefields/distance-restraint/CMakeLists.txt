orrery_add_plugin(distance-restraint SOURCES plugin.c KERNELS term.h)
