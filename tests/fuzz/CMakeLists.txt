# `run` builds this with Clang. Any other build compiles the driver only, so that it is kept in step and linted.
add_library(fuzz_driver OBJECT driver.c)
target_link_libraries(fuzz_driver PUBLIC orrery_core)
if(NOT CMAKE_C_FLAGS MATCHES "fuzzer-no-link")
  return()
endif()

add_executable(fuzz)
target_link_libraries(fuzz PRIVATE fuzz_driver)
target_link_options(fuzz PRIVATE -fsanitize=fuzzer -rdynamic)
file(GLOB formats CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/plugins/formats/*/CMakeLists.txt"
     "${PROJECT_SOURCE_DIR}/forcefields/eam/CMakeLists.txt" "${PROJECT_SOURCE_DIR}/forcefields/reaxff/CMakeLists.txt"
     "${PROJECT_SOURCE_DIR}/plugins/neighbors/cells/CMakeLists.txt")
foreach(file IN LISTS formats)
  get_filename_component(folder "${file}" DIRECTORY)
  get_filename_component(name "${folder}" NAME)
  if(TARGET ${name})
    add_dependencies(fuzz ${name})
    # Clang leaves the sanitizers' symbols for the program to define.
    set_property(TARGET ${name} PROPERTY LINK_OPTIONS)
  endif()
endforeach()
