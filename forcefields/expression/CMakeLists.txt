pkg_search_module(LUA REQUIRED IMPORTED_TARGET lua5.4 lua-5.4 lua>=5.4)
orrery_add_plugin(expression KERNELS kernels.h LIBRARIES PkgConfig::LUA
                  SOURCES algebra.c derivative.c graph.c guards.c lower.c plugin.c print.c program.c reading.c source.c
                          trace.c values.c)
