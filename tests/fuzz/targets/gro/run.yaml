system: {topology: small.top, coordinates: input.gro}
