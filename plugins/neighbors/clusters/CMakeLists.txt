orrery_add_plugin(clusters SOURCES plugin.c grid.c KERNELS kernels.h shared.h watch.h axes.h sort.h search.h search_gpu.h)
