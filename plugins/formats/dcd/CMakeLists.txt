orrery_add_plugin(dcd SOURCES plugin.c read.c write.c)
