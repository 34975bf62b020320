system: {lattice: {type: fcc, species: Cu, constant: 3.6 A, cells: [1, 1, 1]}}
forcefield: {type: eam, parameters: input.eam}
