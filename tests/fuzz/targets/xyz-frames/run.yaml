system: {lattice: {type: bcc, species: Fe, constant: 2.9 A, cells: [1, 1, 1]}}
trajectory: input.xyz
