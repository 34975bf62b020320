# The profile of phi.yaml, by metadynamics.
system: {topology: implicit.prmtop, coordinates: implicit.rst7, hydrogen_mass: 3.024 u}
forcefield: {implicit_solvent: obc2}
integrator: {type: langevin, timestep: 4 fs, temperature: 300 K}
run: {minimize: true}
outputs: [{type: energies, every: 20 ps}, {type: trajectory, every: 20 ps}]
protocol:
  type: metadynamics
  variable: {name: phi, type: dihedral, atoms: [5, 7, 9, 15]}
  width: 15 deg
  bias_factor: 12
  every: 0.4 ps
  copies: 4
  equilibration: 500 ps
  duration: 2 ns
  bin_width: 10 deg
