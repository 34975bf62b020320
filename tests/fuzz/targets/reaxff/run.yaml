system: {coordinates: atoms.xyz}
forcefield: {type: reaxff, parameters: input.ffield}
neighbors: {type: cells}
