orrery_add_plugin(v-rescale SOURCES plugin.c ../baths.c KERNELS kernels.h ../rescaling.h)
