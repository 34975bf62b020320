add_library(orrery_engine STATIC arrays.c bind.c host.c interludes.c launches.c memory.c messages.c molecules.c names.c observe.c
            plan.c preview.c run.c settings.c sim.c state.c system.c)
orrery_add_kernels(orrery_engine state_kernels.h)
target_link_libraries(orrery_engine PUBLIC orrery_config Orrery::headers m)
