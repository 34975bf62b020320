pkg_search_module(LUA REQUIRED IMPORTED_TARGET lua5.4 lua-5.4 lua>=5.4)

# Tracing, derivatives and programs, which expressions of variables use too.
add_library(expression_graph OBJECT algebra.c derivative.c graph.c guards.c print.c program.c trace.c values.c)
set_target_properties(expression_graph PROPERTIES POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden)
target_include_directories(expression_graph PUBLIC "${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(expression_graph PUBLIC Orrery::headers PkgConfig::LUA)

orrery_add_plugin(expression SOURCES lower.c plugin.c reading.c source.c KERNELS kernels.h LIBRARIES expression_graph)
