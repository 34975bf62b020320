orrery_add_plugin(quartic-angle SOURCES plugin.c KERNELS term.h)
