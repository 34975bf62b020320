orrery_add_plugin(scaled-pair SOURCES plugin.c KERNELS term.h)
