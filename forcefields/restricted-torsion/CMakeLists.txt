orrery_add_plugin(restricted-torsion restricted-torsion.c KERNELS ../restricted-angle/cosine.h)
