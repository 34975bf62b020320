orrery_add_plugin(c-rescale SOURCES plugin.c KERNELS kernels.h ../coupling.h)
