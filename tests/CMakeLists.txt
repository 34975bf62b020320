# README.md describes the tests.
pkg_check_modules(CMOCKA IMPORTED_TARGET cmocka)
if(NOT CMOCKA_FOUND)
  message(WARNING "cmocka is missing, so the unit tests are left out; tools/install-deps installs it")
endif()

function(add_unit_test name source)
  if(CMOCKA_FOUND)
    add_executable(unit-${name} ${source})
    target_link_libraries(unit-${name} PRIVATE PkgConfig::CMOCKA Orrery::headers m ${ARGN})
    set_target_properties(unit-${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
    add_test(NAME unit/${name} COMMAND unit-${name})
  endif()
endfunction()

file(GLOB config_tests CONFIGURE_DEPENDS unit/config_*.c)
foreach(file IN LISTS config_tests)
  get_filename_component(name "${file}" NAME_WE)
  add_unit_test(${name} "${file}" orrery_core)
endforeach()

add_subdirectory(fuzz)

add_library(in_double INTERFACE)
target_compile_definitions(in_double INTERFACE ORR_DOUBLE=1)
add_unit_test(functions unit/functions.c)
add_unit_test(random_mixed unit/random.c)
add_unit_test(random_double unit/random.c in_double)

add_unit_test(site_formula "unit/site_formula.c;../integrators/virtual-sites/recipes.c" in_double)

# Further arguments are NAME=VALUE, for the environment.
function(add_lua_test name device precision file)
  add_test(NAME ${name} COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/run" $<TARGET_FILE:orrery> ${device} ${precision} "${file}")
  set(environment "ORRERY_CACHE=${CMAKE_CURRENT_BINARY_DIR}/cache" ${ARGN})
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 600 ENVIRONMENT "${environment}")
endfunction()

function(add_physics_tests device)
  file(GLOB files CONFIGURE_DEPENDS physics/*.lua)
  foreach(precision mixed double)
    foreach(file IN LISTS files)
      get_filename_component(subject "${file}" NAME_WE)
      add_lua_test(${device}/${precision}/${subject} ${device} ${precision} "${file}" ${ARGN})
    endforeach()
  endforeach()
endfunction()

file(GLOB command_tests CONFIGURE_DEPENDS commands/*.lua)
foreach(file IN LISTS command_tests)
  get_filename_component(subject "${file}" NAME_WE)
  add_lua_test(commands/${subject} cpu mixed "${file}" "ORRERY_TEST_BUILD=${PROJECT_BINARY_DIR}")
endforeach()
add_physics_tests(cpu)
# Those take the best instruction set. The vector code of the others gets the quickest tests.
foreach(isa base avx2)
  foreach(precision mixed double)
    foreach(subject terms derivatives clashes)
      add_lua_test(cpu-${isa}/${precision}/${subject} cpu ${precision} "${CMAKE_CURRENT_SOURCE_DIR}/physics/${subject}.lua"
                   ORRERY_ISA=${isa})
    endforeach()
  endforeach()
endforeach()

if(NOT TARGET cuda_common)
  return()
endif()
add_physics_tests(cuda)

set(toolkits "$ENV{CUDA_HOME}" /usr/local/cuda)
find_path(ORRERY_CUDA_INCLUDE cufft.h HINTS ${toolkits} PATH_SUFFIXES include)
if(ORRERY_CUDA_INCLUDE)
  add_library(cuda_headers INTERFACE)
  target_include_directories(cuda_headers SYSTEM INTERFACE "${ORRERY_CUDA_INCLUDE}")
  target_include_directories(cuda_headers INTERFACE "${PROJECT_SOURCE_DIR}/plugins/devices/cuda")
  add_unit_test(cuda_abi unit/cuda_abi.c cuda_headers)
endif()

# With NVRTC, the test GPU also compiles each kernel for the oldest and for a recent real GPU.
find_library(ORRERY_NVRTC NAMES libnvrtc.so.13 libnvrtc.so.12 HINTS ${toolkits} "${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/cuda"
             PATH_SUFFIXES lib64)
if(ORRERY_NVRTC)
  get_filename_component(folder "${ORRERY_NVRTC}" DIRECTORY)
  set(with_nvrtc ORRERY_TEST_NVRTC=sm_75,sm_90 "LD_LIBRARY_PATH=${folder}")
else()
  message(STATUS "NVRTC is missing, so the tests compile CUDA kernels with the C++ compiler only")
endif()
add_subdirectory(test-gpu)
add_physics_tests(test-gpu "ORRERY_PLUGIN_PATH=${CMAKE_CURRENT_BINARY_DIR}/plugins" ${with_nvrtc})
