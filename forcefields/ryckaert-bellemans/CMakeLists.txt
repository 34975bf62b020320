orrery_add_plugin(ryckaert-bellemans SOURCES plugin.c KERNELS term.h)
