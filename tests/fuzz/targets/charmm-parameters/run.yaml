system: {topology: small.psf, coordinates: small.crd, parameters: [input.str]}
