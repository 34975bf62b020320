system: {topology: input.psf, coordinates: small.crd, parameters: [small.str]}
