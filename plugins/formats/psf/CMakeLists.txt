orrery_add_plugin(psf SOURCES plugin.c structure.c atoms.c lone_pairs.c stream.c conditions.c parameters.c
                  library.c types.c bonded.c nonbonded.c exclusions.c ../elements.c)
