orrery_add_plugin(virtual-sites SOURCES plugin.c list.c arrange.c recipes.c KERNELS kernels.h formula.h layout.h)
