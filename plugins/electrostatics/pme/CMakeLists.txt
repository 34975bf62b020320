orrery_add_plugin(pme
  SOURCES plugin.c choose.c convolution.c exclusions.c methods.c potential.c probe.c shapes.c slabs.c tables.c
  KERNELS kernels.h influence.h mesh.h mesh_gpu.h convolve_gpu.h fft_gpu.h parts.h slab_kernels.h
  LIBRARIES PkgConfig::FFTW OpenMP::OpenMP_C)
