system: {topology: small.prmtop, coordinates: input.rst7}
