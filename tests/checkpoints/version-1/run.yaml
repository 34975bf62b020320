# The folder run/ holds the first 200 steps of this, in version 1 of the checkpoint format. Never make it again.
system:
  lattice: {type: bcc, species: [Cs, Cl], constant: 0.43 nm, cells: [4, 4, 4]}
  types: {Cs: {charge: 1 e}, Cl: {charge: -1 e}}
forcefield:
  cutoff: 0.8 nm
  terms: [{type: lennard-jones, parameters: {sigma: 0.4 nm, epsilon: 0.5 kJ/mol}}]
integrator: {type: leapfrog, timestep: 2 fs}
thermostat: {type: nose-hoover, temperature: 300 K}
barostat: {type: monte-carlo}
run: {steps: 200, seed: 1}
outputs: [{type: energies, every: 10 steps}, {type: trajectory, file: trajectory.xtc, every: 100 steps}]
