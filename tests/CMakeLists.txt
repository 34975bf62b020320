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
add_unit_test(quotas unit/quotas.c orrery_core)
add_unit_test(csv unit/csv.c)
add_unit_test(saved_state unit/saved_state.c orrery_core)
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

file(GLOB subjects CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}/physics" physics/*.lua)
list(TRANSFORM subjects REPLACE "\\.lua$" "")

function(add_physics_test label device precision subject)
  add_lua_test(${label}/${precision}/${subject} ${device} ${precision}
               "${CMAKE_CURRENT_SOURCE_DIR}/physics/${subject}.lua" ${ARGN})
endfunction()

function(add_physics_tests device)
  foreach(precision mixed double)
    foreach(subject IN LISTS subjects)
      add_physics_test(${device} ${device} ${precision} ${subject})
    endforeach()
  endforeach()
endfunction()

file(GLOB command_tests CONFIGURE_DEPENDS commands/*.lua)
foreach(file IN LISTS command_tests)
  get_filename_component(subject "${file}" NAME_WE)
  add_lua_test(commands/${subject} cpu mixed "${file}" "ORRERY_TEST_BUILD=${PROJECT_BINARY_DIR}")
endforeach()
file(GLOB kit_tests CONFIGURE_DEPENDS kit/*.lua)
foreach(file IN LISTS kit_tests)
  get_filename_component(subject "${file}" NAME_WE)
  add_lua_test(kit/${subject} cpu mixed "${file}" "ORRERY_TEST_BUILD=${PROJECT_BINARY_DIR}")
  set_tests_properties(kit/${subject} PROPERTIES LABELS kit)
endforeach()

# Further arguments are for the environment.
function(add_rank_tests device)
  if(NOT TARGET mpi_module)
    return()
  endif()
  file(GLOB files CONFIGURE_DEPENDS ranks/*.lua)
  foreach(file IN LISTS files)
    get_filename_component(subject "${file}" NAME_WE)
    add_lua_test(ranks/${device}/${subject} ${device} mixed "${file}" "ORRERY_TEST_BUILD=${PROJECT_BINARY_DIR}" ${ARGN})
  endforeach()
endfunction()

if(NOT TARGET mpi_module)
  message(STATUS "This build has no MPI, so the tests on several ranks are left out")
endif()
add_rank_tests(cpu)
add_physics_tests(cpu)
# Those take the best instruction set. The vector code of the others gets the quickest tests.
foreach(isa base avx2)
  foreach(precision mixed double)
    foreach(subject terms derivatives clashes)
      add_physics_test(cpu-${isa} cpu ${precision} ${subject} ORRERY_ISA=${isa})
    endforeach()
  endforeach()
endforeach()

if(NOT TARGET cuda_common)
  return()
endif()
add_physics_tests(cuda)
add_rank_tests(cuda)

set(toolkits "$ENV{CUDA_HOME}" /usr/local/cuda)
find_path(ORRERY_CUDA_INCLUDE cufft.h HINTS ${toolkits} PATH_SUFFIXES include)
if(ORRERY_CUDA_INCLUDE)
  add_library(cuda_headers INTERFACE)
  target_include_directories(cuda_headers SYSTEM INTERFACE "${ORRERY_CUDA_INCLUDE}")
  target_include_directories(cuda_headers INTERFACE "${PROJECT_SOURCE_DIR}/plugins/devices/cuda")
  add_unit_test(cuda_abi unit/cuda_abi.c cuda_headers)
endif()

# With NVRTC, the test GPU also compiles each kernel for a real GPU: in mixed precision a recent one, and in double the
# oldest. The subjects that reach code which depends on the architecture take both.
find_library(ORRERY_NVRTC NAMES libnvrtc.so.13 libnvrtc.so.12 HINTS ${toolkits} "${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/cuda"
             PATH_SUFFIXES lib64)
if(NOT ORRERY_NVRTC)
  message(STATUS "NVRTC is missing, so the tests compile CUDA kernels with the C++ compiler only")
endif()
get_filename_component(nvrtc_folder "${ORRERY_NVRTC}" DIRECTORY)
add_subdirectory(test-gpu)
add_rank_tests(test-gpu "ORRERY_PLUGIN_PATH=${CMAKE_CURRENT_BINARY_DIR}/plugins")

function(add_emulated_test precision subject architectures)
  if(subject MATCHES "^(terms|pme)$")
    set(architectures sm_75,sm_90)
  endif()
  if(ORRERY_NVRTC)
    set(with_nvrtc ORRERY_TEST_NVRTC=${architectures} "LD_LIBRARY_PATH=${nvrtc_folder}")
  endif()
  add_physics_test(test-gpu test-gpu ${precision} ${subject} "ORRERY_PLUGIN_PATH=${CMAKE_CURRENT_BINARY_DIR}/plugins"
                   ${with_nvrtc})
endfunction()

# These are about the order of work, or use only operations that other subjects try in double precision.
set(mixed_only biases boosts variables derivatives ensembles failures list_age narrow_cells preview repeatability
    transforms)
foreach(subject IN LISTS subjects)
  add_emulated_test(mixed ${subject} sm_90)
  if(NOT subject IN_LIST mixed_only)
    add_emulated_test(double ${subject} sm_75)
  endif()
endforeach()
