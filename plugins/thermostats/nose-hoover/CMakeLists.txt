orrery_add_plugin(nose-hoover SOURCES plugin.c ../baths.c KERNELS kernels.h ../rescaling.h)
