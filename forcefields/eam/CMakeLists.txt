orrery_add_plugin(eam SOURCES plugin.c read.c pieces.c KERNELS kernels.h formulas.h pairs_gpu.h)
