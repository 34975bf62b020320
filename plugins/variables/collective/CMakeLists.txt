orrery_add_plugin(collective SOURCES plugin.c points.c KERNELS kernels.h layout.h)
