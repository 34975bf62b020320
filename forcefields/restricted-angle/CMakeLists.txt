orrery_add_plugin(restricted-angle restricted-angle.c KERNELS cosine.h)
