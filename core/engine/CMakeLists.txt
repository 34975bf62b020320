file(GLOB sources CONFIGURE_DEPENDS *.c domains/*.c)
add_library(orrery_engine STATIC ${sources})
orrery_add_kernels(orrery_engine state_kernels.h domains/layout.h domains/message_kernels.h
                   domains/partition_kernels.h domains/selection_kernels.h)
target_link_libraries(orrery_engine PUBLIC orrery_config Orrery::headers m)
