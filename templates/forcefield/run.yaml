# Argon atoms on springs.
plugins: [build/my-plugin.so]
system:
  lattice: {type: fcc, species: Ar, density: 1.4 g/mL, cells: [5, 5, 5]}
forcefield: {type: my-plugin, stiffness: 1000 kJ/mol/nm^2}
integrator: {type: leapfrog, timestep: 5 fs}
thermostat: {type: v-rescale, temperature: 90 K}
run: {steps: 2000, seed: 1}
outputs:
  - {type: energies, every: 100 steps}
