system: {topology: input.prmtop, coordinates: small.rst7}
