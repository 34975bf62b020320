orrery_add_plugin(harmonic-angle SOURCES plugin.c KERNELS term.h)
