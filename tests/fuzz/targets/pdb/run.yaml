system: {coordinates: input.pdb}
