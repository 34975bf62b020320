orrery_add_plugin(restricted-angle SOURCES plugin.c KERNELS term.h cosine.h)
