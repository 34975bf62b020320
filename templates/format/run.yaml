# Four atoms of argon.
plugins: [build/my-plugin.so]
system: {coordinates: sample.txt}
forcefield:
  cutoff: 1 nm
  terms:
    - {type: lennard-jones, parameters: {sigma: 0.34 nm, epsilon: 1 kJ/mol}}
integrator: {type: leapfrog, timestep: 5 fs}
thermostat: {type: v-rescale, temperature: 10 K}
run: {steps: 2000, seed: 1}
outputs:
  - {type: energies, every: 100 steps}
