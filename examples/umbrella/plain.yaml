# Plain replicas in water, to compare with psi.yaml and remd.yaml.
system: {topology: water.prmtop, coordinates: water.rst7, hydrogen_mass: 3.024 u}
forcefield: {cutoff: 0.8 nm}
integrator: {type: langevin, timestep: 4 fs, temperature: 300 K}
barostat: {type: c-rescale, pressure: 1 bar, tau: 2 ps}
variables:
  psi: {type: dihedral, atoms: [7, 9, 15, 17]}
outputs: [{type: energies, every: 2 ps}, {type: variables, every: 0.2 ps}]
stages:
  - {name: settle, run: {minimize: true, duration: 60 ps}}
  - {name: sample, run: {replicas: 32, duration: 1 ns}}
