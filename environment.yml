# Everything that Orrery needs to build and run, for machines without root:
#
#     conda env create -f environment.yml && conda activate orrery
#     cmake -B build && cmake --build build --parallel
name: orrery
channels:
  - conda-forge
  - nodefaults
dependencies:
  - c-compiler
  - cmake >=3.20
  - make
  - pkg-config
  - fftw
  - gnuplot
  - liblapacke
  - libnetcdf
  - lua 5.4.*
  - xxhash
  - yaml
  # For several ranks. On a cluster, leave this out and load the site's own MPI.
  - openmpi
  # For the tests.
  - cmocka
  - cxx-compiler
  # For a GPU, with driver 550 or later.
  - cuda-version 12.4.*
  - cuda-nvrtc
  - libcufft
