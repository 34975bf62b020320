orrery_add_plugin(remove-momentum SOURCES plugin.c KERNELS kernels.h layout.h)
