orrery_add_plugin(gyration gyration.c KERNELS ../spread.h)
