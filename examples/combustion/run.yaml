system: {coordinates: gas.xyz}
forcefield: {type: reaxff, parameters: invented.ffield}
integrator: {type: leapfrog, timestep: 0.2 fs}
thermostat: {type: v-rescale, temperature: 3000 K, tau: 0.1 ps}
run: {duration: 5 ps}
outputs:
  - {type: energies, every: 0.1 ps}
  - {type: species, every: 0.1 ps}
  - {type: bond-orders, every: 0.1 ps}
  - {type: charges, every: 0.1 ps}
  - {type: trajectory, file: trajectory.xtc, every: 0.1 ps}
