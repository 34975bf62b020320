orrery_add_plugin(gamd gamd.c KERNELS ../boost_kernels.h)
