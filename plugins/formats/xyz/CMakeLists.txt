orrery_add_plugin(xyz SOURCES plugin.c heading.c write.c)
