system: {topology: chignolin.prmtop, coordinates: chignolin.rst7, hydrogen_mass: 3.024 u}
forcefield: {implicit_solvent: gbn2, salt: 0.1 M, surface_area: true}
integrator: {type: langevin, timestep: 4 fs, temperature: 300 K, friction: 1 /ps}
run: {minimize: true, duration: 200 ps}
outputs:
  - {type: energies, file: energy.csv, every: 1 ps}
  - {type: trajectory, file: trajectory.xtc, every: 1 ps}
