orrery_add_plugin(bending-torsion SOURCES plugin.c KERNELS kernels.h)
