orrery_add_plugin(metadynamics SOURCES plugin.c grid.c KERNELS kernels.h layout.h)
