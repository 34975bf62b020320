orrery_add_plugin(quartic-bond SOURCES plugin.c KERNELS term.h)
