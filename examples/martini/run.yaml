system: {topology: bilayer.top, coordinates: bilayer.gro}
forcefield: {preset: martini2}
integrator: {type: leapfrog, timestep: 20 fs}
thermostat: {type: v-rescale, temperature: 323 K, tau: 1 ps}
barostat: {type: c-rescale, pressure: 1 bar, coupling: semi-isotropic, tau: 4 ps, compressibility: 3e-4 /bar}
run: {minimize: true, duration: 1 ns}
outputs:
  - {type: energies, file: energy.csv, every: 2 ps}
  - {type: trajectory, file: trajectory.xtc, every: 20 ps}
