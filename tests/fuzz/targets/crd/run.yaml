system: {topology: small.psf, coordinates: input.crd, parameters: [small.str]}
