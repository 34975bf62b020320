orrery_add_plugin(cpu SOURCES plugin.c buffer.c fft.c tasks.c team.c ../profile.c
                  LIBRARIES OpenMP::OpenMP_C PkgConfig::FFTW)

list(TRANSFORM ORRERY_ISAS PREPEND "1<<ORR_ISA_" OUTPUT_VARIABLE isa_bits)
list(JOIN isa_bits "|" isa_bits)
target_compile_definitions(cpu PRIVATE "BUILT_ISAS=(${isa_bits})")
# OpenMP's idle threads outlive a simulation, so their library must stay loaded.
target_link_options(cpu PRIVATE LINKER:-z,nodelete)
