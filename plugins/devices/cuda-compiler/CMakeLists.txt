if(NOT ORRERY_CUDA)
  return()
endif()
find_package(Threads REQUIRED)
pkg_check_modules(XXHASH REQUIRED IMPORTED_TARGET libxxhash)

set(nvidia cache.c compiler.c jobs.c libraries.c)
list(TRANSFORM nvidia PREPEND ../cuda/nvidia/)
orrery_add_plugin(cuda-compiler SOURCES plugin.c ${nvidia}
                  LIBRARIES cuda_common PkgConfig::XXHASH Threads::Threads ${CMAKE_DL_LIBS})
# It computes nothing, so no run may find it: only files that end in .so are loaded unasked.
set_target_properties(cuda-compiler PROPERTIES SUFFIX .tool)
