orrery_add_plugin(lennard-jones-c4 SOURCES plugin.c KERNELS term.h)
