orrery_add_plugin(urey-bradley SOURCES plugin.c KERNELS term.h)
