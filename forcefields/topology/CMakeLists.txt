orrery_add_plugin(topology SOURCES plugin.c bonds.c constraints.c dispersion.c emit_pair.c pair_types.c terms.c
                  timestep.c KERNELS kernels.h)
