orrery_add_plugin(harmonic-bond SOURCES plugin.c KERNELS term.h)
