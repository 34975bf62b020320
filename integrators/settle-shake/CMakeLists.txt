orrery_add_plugin(settle-shake SOURCES plugin.c groups.c KERNELS kernels.h settle.h shake.h common.h faults.h)
