orrery_add_plugin(v-rescale SOURCES plugin.c KERNELS kernels.h)
