orrery_add_plugin(amd amd.c KERNELS ../boost_kernels.h)
