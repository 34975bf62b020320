orrery_add_plugin(cosine-angle SOURCES plugin.c KERNELS term.h)
