orrery_add_plugin(cmap SOURCES plugin.c patches.c KERNELS kernels.h layout.h)
