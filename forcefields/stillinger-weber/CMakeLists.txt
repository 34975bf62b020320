orrery_add_plugin(stillinger-weber SOURCES plugin.c KERNELS kernels.h)
