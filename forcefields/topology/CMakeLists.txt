orrery_add_plugin(topology
                  SOURCES plugin.c bonds.c classes.c constraints.c csv.c curves.c dispersion.c entries.c item_listed.c
                          item_pairs.c item_rows.c items.c launches.c modifiers.c pairs.c terms.c timestep.c
                          value_files.c values.c
                  KERNELS kernels.h)
