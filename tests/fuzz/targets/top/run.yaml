system: {topology: input.top, coordinates: small.gro, defines: [GIVEN=1]}
