# Four atoms of argon fall together, and then move.
plugins: [build/my-plugin.so]
system:
  lattice: {type: fcc, species: Ar, constant: 0.65 nm, cells: [1, 1, 1]}
  box: none
forcefield:
  cutoff: 1 nm
  terms:
    - {type: lennard-jones, parameters: {sigma: 0.34 nm, epsilon: 1 kJ/mol}}
minimizer: {type: my-plugin}
integrator: {type: leapfrog, timestep: 5 fs}
thermostat: {type: v-rescale, temperature: 10 K}
run: {minimize: true, steps: 2000, seed: 1}
outputs:
  - {type: energies, every: 100 steps}
