# A hot salt.
plugins: [build/my-plugin.so]
system:
  lattice: {type: bcc, species: [Cs, Cl], constant: 0.43 nm, cells: [5, 5, 5]}
  types: {Cs: {charge: 1 e}, Cl: {charge: -1 e}}
forcefield:
  cutoff: 1 nm
  terms:
    - {type: lennard-jones, parameters: {sigma: 0.4 nm, epsilon: 0.5 kJ/mol}}
electrostatics: {type: my-plugin, alpha: 1.4 /nm}
integrator: {type: leapfrog, timestep: 5 fs}
thermostat: {type: v-rescale, temperature: 800 K}
run: {steps: 2000, seed: 1}
outputs:
  - {type: energies, every: 100 steps}
