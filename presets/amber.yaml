# The usual settings of the AMBER force fields. A prmtop file implies them.
layers:
  - when: {periodic: false}
    forcefield: {type: topology, cutoff: none}
    electrostatics: {type: direct}
  - forcefield: {type: topology, cutoff: 0.9 nm, vdw_modifier: none, dispersion_correction: true, constraints: h-bonds}
    electrostatics: {type: pme}
