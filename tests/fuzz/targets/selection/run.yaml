system: {coordinates: sample.pdb}
