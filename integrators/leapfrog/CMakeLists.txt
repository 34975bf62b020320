orrery_add_plugin(leapfrog SOURCES plugin.c KERNELS kernels.h)
