orrery_add_plugin(monte-carlo SOURCES plugin.c nets.c KERNELS kernels.h ../coupling.h)
