# A LAMMPS data file implies this. The file does not say where its pairs are cut, so the cutoff has no default.
listed: false
layers:
  - when: {charged: false, forcefield.type: [absent, topology]}
    electrostatics: {type: none}
  - when: {forcefield.type: [absent, topology]}
    forcefield: {type: topology, vdw_modifier: none, constraints: none, rigid_water: false, narrow_cell: true}
    electrostatics: {type: pme}
