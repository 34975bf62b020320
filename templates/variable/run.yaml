# Liquid argon, with three atoms held to a larger triangle.
plugins: [build/my-plugin.so]
system:
  lattice: {type: fcc, species: Ar, density: 1.4 g/mL, cells: [5, 5, 5]}
forcefield:
  cutoff: 1 nm
  terms:
    - {type: lennard-jones, parameters: {sigma: 0.34 nm, epsilon: 1 kJ/mol}}
variables:
  area: {type: my-plugin, atoms: [1, 2, 3]}
biases:
  - {type: harmonic, variable: area, center: 0.08 nm^2, k: 50000 kJ/mol/nm^4}
integrator: {type: leapfrog, timestep: 5 fs}
thermostat: {type: v-rescale, temperature: 90 K}
run: {steps: 2000, seed: 1}
outputs:
  - {type: energies, every: 100 steps}
  - {type: variables, every: 10 steps}
