# 256 atoms of liquid argon, with a potential that is smooth at the cutoff.
system:
  lattice: {type: fcc, species: Ar, density: 1.2 g/mL, cells: [4, 4, 4]}
forcefield:
  cutoff: 0.85 nm
  vdw_modifier: force-switch
  switch_distance: 0.7 nm
  terms:
    - {type: lennard-jones, parameters: {sigma: 0.34 nm, epsilon: 1 kJ/mol}}
integrator: {type: leapfrog, timestep: 10 fs}
outputs: [{type: energies, every: 50 steps}]
