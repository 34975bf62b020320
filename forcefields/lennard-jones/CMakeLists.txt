orrery_add_plugin(lennard-jones SOURCES plugin.c KERNELS term.h)
