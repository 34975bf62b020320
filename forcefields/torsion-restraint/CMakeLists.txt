orrery_add_plugin(torsion-restraint SOURCES plugin.c KERNELS term.h)
