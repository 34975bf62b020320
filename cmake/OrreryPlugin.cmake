# orrery_add_plugin(NAME file.c [LIBRARIES target...])
# orrery_add_plugin(NAME SOURCES file.c... [KERNELS main.h [included.h...]] [LIBRARIES target...])
#
# Builds NAME.so. The first kernel file is compiled for each precision and instruction set, and the text of all of them
# is embedded for a GPU to compile at run time. A lone file is both kernel file and source: its host code goes under
# `#if ORR_HOST`.

if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  set(ORRERY_ISAS "BASE;AVX2;AVX512" CACHE STRING "Instruction sets to build kernels for; BASE is required")
else()
  set(ORRERY_ISAS "BASE" CACHE STRING "Instruction sets to build kernels for")
endif()

include("${CMAKE_CURRENT_LIST_DIR}/OrreryVectorReport.cmake")

# Adds the module `orr_this_module` to a target. Files are embedded under their paths as given.
function(orrery_add_kernels target)
  set(kernel_flags -fno-math-errno -fno-trapping-math -ffp-contract=fast -fopenmp-simd -Wdouble-promotion -Wno-psabi)
  set(flags_AVX2 -mavx2 -mfma -mbmi2 -mprfchw)
  set(flags_AVX512 ${flags_AVX2} -mavx512f -mavx512dq -mavx512bw -mavx512vl -mprefer-vector-width=512)
  set(generated "${CMAKE_CURRENT_BINARY_DIR}/${target}.generated")
  set(ops "NULL, NULL")
  if(ARGN)
    list(GET ARGN 0 main)
    get_target_property(own_sources ${target} SOURCES)
    set(ops "__start_orr_ops, __stop_orr_ops")
    foreach(double 0 1)
      foreach(isa IN LISTS ORRERY_ISAS)
        set(file "${generated}/kernels_${double}_${isa}.c")
        file(CONFIGURE OUTPUT "${file}" CONTENT
             "#define ORR_DOUBLE ${double}\n#define ORR_ISA ORR_ISA_${isa}\n#include \"${CMAKE_CURRENT_SOURCE_DIR}/${main}\"\n")
        set(flags ${kernel_flags} ${flags_${isa}})
        if(double AND isa STREQUAL BASE AND main IN_LIST own_sources)
          set(file "${main}")
          list(APPEND flags -DORR_HOST=1 -DORR_DOUBLE=1 -DORR_ISA=ORR_ISA_BASE)
        endif()
        set_source_files_properties("${file}" PROPERTIES COMPILE_OPTIONS "${flags}")
        target_sources(${target} PRIVATE "${file}")
      endforeach()
    endforeach()
    list(GET ORRERY_ISAS -1 isa)
    orrery_embed_vector_report(${target} "${CMAKE_CURRENT_SOURCE_DIR}/${main}" ${isa} ${kernel_flags} ${flags_${isa}})
  endif()
  orrery_embed(${target} sources "${CMAKE_CURRENT_SOURCE_DIR}" ${ARGN})
  file(CONFIGURE OUTPUT "${generated}/module.c" CONTENT "#include <orrery/module.h>
extern const orr_source orr_embedded_sources[];
__attribute__((visibility(\"hidden\"))) extern const orr_op *const __start_orr_ops[], *const __stop_orr_ops[];
const orr_module orr_this_module = {orr_embedded_sources, ${ops}};
")
  target_sources(${target} PRIVATE "${generated}/module.c")
endfunction()

# Defines `const orr_source orr_embedded_NAME[]` in a target, from files below a folder.
function(orrery_embed target name folder)
  set(declarations "")
  set(rows "")
  set(paths "")
  foreach(file IN LISTS ARGN)
    string(MAKE_C_IDENTIFIER "orr_${name}_${file}" symbol)
    string(APPEND declarations
           "__asm__(\".pushsection .rodata\\n${symbol}: .incbin \\\"${folder}/${file}\\\"\\n.byte 0\\n.popsection\");\n"
           "__attribute__((visibility(\"hidden\"))) extern const char ${symbol}[];\n")
    string(APPEND rows "{\"${file}\", ${symbol}}, ")
    list(APPEND paths "${folder}/${file}")
  endforeach()
  set(output "${CMAKE_CURRENT_BINARY_DIR}/${target}.generated/${name}.c")
  file(CONFIGURE OUTPUT "${output}" CONTENT
       "#include <orrery/module.h>\n${declarations}const orr_source orr_embedded_${name}[] = {${rows}{0}};\n")
  set_source_files_properties("${output}" PROPERTIES OBJECT_DEPENDS "${paths}")
  target_sources(${target} PRIVATE "${output}")
endfunction()

function(orrery_add_plugin name)
  cmake_parse_arguments(PARSE_ARGV 1 plugin "" "" "SOURCES;KERNELS;LIBRARIES")
  list(PREPEND plugin_SOURCES ${plugin_UNPARSED_ARGUMENTS})
  list(PREPEND plugin_KERNELS ${plugin_UNPARSED_ARGUMENTS})
  add_library(${name} MODULE ${plugin_SOURCES})
  orrery_add_kernels(${name} ${plugin_KERNELS})
  set_target_properties(${name} PROPERTIES PREFIX "" C_VISIBILITY_PRESET hidden)
  target_link_libraries(${name} PRIVATE Orrery::headers m ${plugin_LIBRARIES})
  target_link_options(${name} PRIVATE LINKER:--no-undefined)
endfunction()
