# The variable and the bias differ only in their last file.
if(TARGET expression_graph)
  foreach(kind variable bias)
    orrery_add_plugin(expression-${kind} SOURCES ${kind}.c compile.c KERNELS kernels.h LIBRARIES expression_graph)
  endforeach()
endif()
