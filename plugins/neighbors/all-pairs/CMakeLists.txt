orrery_add_plugin(all-pairs SOURCES plugin.c KERNELS kernels.h)
