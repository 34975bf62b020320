orrery_add_plugin(morse-bond SOURCES plugin.c KERNELS term.h)
