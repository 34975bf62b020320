orrery_add_plugin(rmsd-variable rmsd.c KERNELS ../spread.h)
