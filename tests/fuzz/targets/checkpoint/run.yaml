system: {topology: small.prmtop, coordinates: input.orr}
