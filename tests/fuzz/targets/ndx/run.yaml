system: {topology: small.top, coordinates: small.gro, index: input.ndx}
