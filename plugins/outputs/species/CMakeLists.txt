orrery_add_plugin(species SOURCES plugin.c census.c table.c)
