orrery_add_plugin(harmonic-torsion SOURCES plugin.c KERNELS term.h)
