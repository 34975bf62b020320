orrery_add_plugin(cells SOURCES plugin.c KERNELS kernels.h)
