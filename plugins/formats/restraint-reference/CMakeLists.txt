orrery_add_plugin(restraint-reference SOURCES plugin.c ../gro/frame.c)
