orrery_add_plugin(generalized-born SOURCES plugin.c models.c neck.c
                  KERNELS kernels.h layout.h lanes.h formulas.h passes.h tiles_gpu.h)
