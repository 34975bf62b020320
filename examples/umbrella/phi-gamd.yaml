# The profile of phi.yaml, by Gaussian accelerated dynamics.
system: {topology: implicit.prmtop, coordinates: implicit.rst7, hydrogen_mass: 3.024 u}
forcefield: {implicit_solvent: obc2}
integrator: {type: langevin, timestep: 4 fs, temperature: 300 K}
run: {minimize: true}
outputs: [{type: energies, every: 20 ps}, {type: trajectory, every: 20 ps}]
protocol:
  type: gamd
  variable: {name: phi, type: dihedral, atoms: [5, 7, 9, 15]}
  boost: dihedral
  survey: 100 ps
  equilibration: 200 ps
  copies: 4
  duration: 10 ns
  bin_width: 10 deg
