orrery_add_plugin(solute-tempering SOURCES plugin.c)
