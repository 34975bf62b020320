orrery_add_plugin(coordinates SOURCES plugin.c gro.c pdb.c rst7.c xyz.c)
