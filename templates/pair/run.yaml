# Liquid argon, held together by the plugin alone.
plugins: [build/my-plugin.so]
system:
  lattice: {type: fcc, species: Ar, density: 1.4 g/mL, cells: [5, 5, 5]}
forcefield:
  cutoff: 1 nm
  terms:
    - {type: my-plugin, parameters: {epsilon: 1 kJ/mol, sigma: 0.34 nm}}
integrator: {type: leapfrog, timestep: 5 fs}
thermostat: {type: v-rescale, temperature: 90 K}
run: {steps: 2000, seed: 1}
outputs:
  - {type: energies, every: 100 steps}
