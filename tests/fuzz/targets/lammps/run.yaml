system: {topology: input.data, units: real, special_bonds: amber}
