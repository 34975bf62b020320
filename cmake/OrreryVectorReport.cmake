# If `file` holds a pair term, embeds in the target what GCC says of vectorising it, for `orrery plugin test`.
# Further arguments are the kernels' flags for the instruction set `isa`.
function(orrery_embed_vector_report target file isa)
  file(STRINGS "${file}" pair_terms REGEX "^ORR_PAIR_(FUNCTION|TERM)")
  if(NOT pair_terms OR NOT CMAKE_C_COMPILER_ID STREQUAL GNU)
    return()
  endif()
  set(generated "${CMAKE_CURRENT_BINARY_DIR}/${target}.generated")
  set(probe "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/vector_probe.c")
  string(TOUPPER "${CMAKE_BUILD_TYPE}" type)
  separate_arguments(own_flags UNIX_COMMAND "${CMAKE_C_FLAGS} ${CMAKE_C_FLAGS_${type}}")
  # The kernel's own compilation reports its errors, so this one may fail quietly.
  add_custom_command(
    OUTPUT "${generated}/vectors.txt"
    COMMAND sh -c "(echo Vector report for ${isa} && \"$@\") >\"$0\" 2>&1 || true" "${generated}/vectors.txt"
            "${CMAKE_C_COMPILER}" ${own_flags} "$<TARGET_PROPERTY:${target},COMPILE_OPTIONS>" ${ARGN} -w -S -o /dev/null
            "-I$<JOIN:$<TARGET_PROPERTY:${target},INCLUDE_DIRECTORIES>,;-I>" -DORR_DOUBLE=0 -DORR_ISA=ORR_ISA_${isa}
            "-DORR_TERM_FILE=\"${file}\"" -fopt-info-vec-optimized-missed "${probe}"
    DEPENDS "${file}" "${probe}"
    COMMAND_EXPAND_LISTS VERBATIM)
  orrery_embed(${target} report "${generated}" vectors.txt)
endfunction()
