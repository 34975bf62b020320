# Liquid argon, cooled from 150 K.
plugins: [build/my-plugin.so]
system:
  lattice: {type: fcc, species: Ar, density: 1.4 g/mL, cells: [5, 5, 5]}
forcefield:
  cutoff: 1 nm
  terms:
    - {type: lennard-jones, parameters: {sigma: 0.34 nm, epsilon: 1 kJ/mol}}
integrator: {type: leapfrog, timestep: 5 fs}
thermostat: {type: my-plugin, temperature: 90 K, tau: 0.5 ps}
run: {steps: 2000, seed: 1, velocities: 150 K}
outputs:
  - {type: energies, every: 100 steps}
