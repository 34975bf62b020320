orrery_add_plugin(reaxff SOURCES plugin.c bond_list.c file.c tables.c
                  KERNELS kernels.h layout.h functions.h pairs.h orders.h coordination.h angles.h torsions.h hydrogen_bonds.h)
