# Liquid argon, with a barrier between two atoms.
plugins: [build/my-plugin.so]
system:
  lattice: {type: fcc, species: Ar, density: 1.4 g/mL, cells: [5, 5, 5]}
forcefield:
  cutoff: 1 nm
  terms:
    - {type: lennard-jones, parameters: {sigma: 0.34 nm, epsilon: 1 kJ/mol}}
variables:
  gap: {type: distance, atoms: [1, 2]}
biases:
  - {type: my-plugin, variable: gap, height: 10 kJ/mol, center: 0.5 nm, width: 0.06 nm}
integrator: {type: leapfrog, timestep: 5 fs}
thermostat: {type: v-rescale, temperature: 90 K}
run: {steps: 2000, seed: 1}
outputs:
  - {type: energies, every: 100 steps}
  - {type: variables, every: 10 steps}
