# The free energy along psi in water.
system: {topology: water.prmtop, coordinates: water.rst7, hydrogen_mass: 3.024 u}
forcefield: {cutoff: 0.8 nm}
integrator: {type: langevin, timestep: 4 fs, temperature: 300 K}
barostat: {type: c-rescale, pressure: 1 bar, tau: 2 ps}
variables:
  psi: {type: dihedral, atoms: [7, 9, 15, 17]}
outputs: [{type: energies, every: 20 ps}, {type: trajectory, every: 20 ps}]
stages:
  - {name: settle, run: {minimize: true, duration: 60 ps}}
  - {name: sample}
protocol:
  type: umbrella
  variable: psi
  centers: {from: -180 deg, to: 180 deg, count: 24}
  k: 150 kJ/mol/rad^2
  exchange_every: 2 ps
  equilibration: 20 ps
  duration: 600 ps
  bin_width: 10 deg
