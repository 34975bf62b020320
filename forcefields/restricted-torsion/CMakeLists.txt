orrery_add_plugin(restricted-torsion SOURCES plugin.c KERNELS term.h ../restricted-angle/cosine.h)
