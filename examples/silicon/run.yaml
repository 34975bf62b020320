# Silicon at 1,000 K with the Stillinger-Weber potential. For mW water, take model: mw, a lattice constant of 0.62 nm,
# a cutoff of 0.44 nm and types: {mW: {mass: 18.015 u}} for the species mW.
system:
  lattice: {type: diamond, species: Si, constant: 0.5431 nm, cells: [8, 8, 8]}
forcefield:
  cutoff: 0.38 nm # the potential's own reach; a longer one only costs time
  terms:
    - {type: stillinger-weber, model: silicon}
integrator: {type: leapfrog, timestep: 1 fs}
thermostat: {type: v-rescale, temperature: 1000 K, tau: 0.5 ps}
run: {duration: 5 ps}
outputs:
  - {type: energies, every: 0.1 ps}
