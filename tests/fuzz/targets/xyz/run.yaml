system: {coordinates: input.xyz}
