system: {topology: peptide.prmtop, coordinates: peptide.rst7, hydrogen_mass: 3.024 u}
integrator: {type: leapfrog, timestep: 4 fs}
thermostat: {type: v-rescale, temperature: 300 K}
barostat: {type: c-rescale, pressure: 1 bar, tau: 2 ps}
run: {minimize: true, duration: 60 ps}
outputs:
  - {type: energies, file: energy.csv, every: 0.4 ps}
  - {type: trajectory, file: trajectory.xtc, every: 1 ps}
