# The profile of phi.yaml, by solute tempering.
system: {topology: implicit.prmtop, coordinates: implicit.rst7, hydrogen_mass: 3.024 u}
forcefield: {implicit_solvent: obc2}
integrator: {type: langevin, timestep: 4 fs, temperature: 300 K}
run: {minimize: true}
outputs: [{type: energies, every: 20 ps}, {type: trajectory, every: 20 ps}]
protocol:
  type: remd
  variable: {name: phi, type: dihedral, atoms: [5, 7, 9, 15]}
  solute: all
  solute_temperatures: {from: 300 K, to: 1500 K, count: 4}
  exchange_every: 0.4 ps
  equilibration: 20 ps
  duration: 2 ns
  bin_width: 10 deg
