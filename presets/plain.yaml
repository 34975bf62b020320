# A system with no topology file implies this. Its terms come from forcefield.terms.
listed: false
layers:
  - when: {charged: false}
    electrostatics: {type: none}
  - when: {periodic: false}
    forcefield: {type: topology, cutoff: none}
    electrostatics: {type: direct}
  - forcefield: {type: topology, cutoff: 1.0 nm, vdw_modifier: potential-shift, constraints: none, rigid_water: false}
    electrostatics: {type: pme}
