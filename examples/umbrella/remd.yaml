# Temperature exchange in water, at constant pressure.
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
  type: remd
  temperatures: {from: 300 K, to: 420 K}
  equilibration: 60 ps
  duration: 800 ps
  variable: psi
