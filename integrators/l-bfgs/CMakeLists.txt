orrery_add_plugin(l-bfgs SOURCES plugin.c history.c KERNELS kernels.h layout.h)
