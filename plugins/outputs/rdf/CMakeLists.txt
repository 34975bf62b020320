orrery_add_plugin(rdf SOURCES plugin.c cells.c)
target_compile_options(rdf PRIVATE -fno-math-errno)
