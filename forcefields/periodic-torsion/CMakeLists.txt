orrery_add_plugin(periodic-torsion SOURCES plugin.c KERNELS term.h)
