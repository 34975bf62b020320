if(NOT ORRERY_CUDA)
  return()
endif()
find_package(Threads REQUIRED)
pkg_check_modules(XXHASH REQUIRED IMPORTED_TARGET libxxhash)

# All but the driver, which the tests replace.
add_library(cuda_common OBJECT compile.c device.c divided.c graphs.c modules.c nodes.c queues.c steps.c source.c timing.c
            ../profile.c)
set_target_properties(cuda_common PROPERTIES POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden)
target_link_libraries(cuda_common PUBLIC Orrery::headers PkgConfig::XXHASH)
target_include_directories(cuda_common PUBLIC "${CMAKE_CURRENT_SOURCE_DIR}")

set(include "${PROJECT_SOURCE_DIR}/core/include")
file(GLOB headers CONFIGURE_DEPENDS RELATIVE "${include}" "${include}/orrery/kernel/*.h")
list(FILTER headers EXCLUDE REGEX "_cpu\\.h$|/simd\\.h$")
orrery_embed(cuda_common headers "${include}" orrery/kernel.h orrery/constants.h orrery/fault.h ${headers})

file(GLOB driver CONFIGURE_DEPENDS nvidia/*.c)
orrery_add_plugin(cuda SOURCES plugin.c ${driver}
                  LIBRARIES cuda_common PkgConfig::XXHASH Threads::Threads ${CMAKE_DL_LIBS})
