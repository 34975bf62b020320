system: {lattice: {type: fcc, species: Ar, constant: 0.5 nm, cells: [1, 3, 5]}}
trajectory: input.dcd
