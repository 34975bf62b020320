orrery_add_plugin(constraints SOURCES plugin.c groups.c sets.c nets.c
                  KERNELS kernels.h settle.h shake.h conjugate.h common.h layout.h)
