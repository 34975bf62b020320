file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(orrery_engine STATIC ${sources})
orrery_add_kernels(orrery_engine state_kernels.h)
target_link_libraries(orrery_engine PUBLIC orrery_config Orrery::headers m)
