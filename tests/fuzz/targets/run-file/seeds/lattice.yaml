system:
  lattice: {type: hcp, species: [A, Mg], density: 1.4 g/mL, c_over_a: 1.6, cells: [2, 1, 1]}
  types: {A: {mass: 10 u, charge: -1 e}}
  box: [3 nm, 30 Å, 3 nm, 80 deg, 90 deg, 1.5 rad]
forcefield: {preset: charmm36, cutoff: &reach 0.9 nm, terms: []}
neighbors: {type: clusters, skin: *reach}
thermostat: none
run: {duration: 10 steps, minimize: yes}
outputs:
  - {type: energies, every: "2 ps", atoms: [1, 3 to 4]}
