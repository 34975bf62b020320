orrery_add_plugin(scaled-md scaled-md.c KERNELS ../boost_kernels.h)
