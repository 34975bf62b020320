system: {coordinates: atoms.xyz}
forcefield: {type: reaxff, parameters: input.ffield, lg_dispersion: true}
neighbors: {type: cells}
