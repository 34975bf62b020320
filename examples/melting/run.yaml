# A copper crystal is heated at 1 bar until it melts.
system:
  lattice: {type: fcc, species: Cu, constant: 3.66 A, cells: [6, 6, 6]}
forcefield: {type: eam, parameters: copper.eam.alloy}
integrator: {type: leapfrog, timestep: 5 fs}
thermostat: {type: v-rescale, temperature: {from: 800 K, to: 2100 K, over: 100 ps}, tau: 0.2 ps}
barostat: {type: c-rescale, pressure: 1 bar, tau: 2 ps}
run: {duration: 100 ps}
outputs:
  - {type: energies, every: 0.5 ps}
  - {type: trajectory, file: trajectory.xyz, every: 2 ps}
