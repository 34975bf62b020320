# The free energy along phi in implicit solvent.
system: {topology: implicit.prmtop, coordinates: implicit.rst7, hydrogen_mass: 3.024 u}
forcefield: {implicit_solvent: obc2}
integrator: {type: langevin, timestep: 4 fs, temperature: 300 K}
run: {minimize: true}
outputs: [{type: energies, every: 20 ps}, {type: trajectory, every: 20 ps}]
protocol:
  type: umbrella
  variable: {name: phi, type: dihedral, atoms: [5, 7, 9, 15]}
  centers: {from: -180 deg, to: 180 deg, count: 48}
  k: 400 kJ/mol/rad^2
  exchange_every: 1 ps
  equilibration: 20 ps
  duration: 600 ps
  bin_width: 10 deg
