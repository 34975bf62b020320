# The usual settings of the AMBER force fields. A prmtop file implies them.
no_box:
  forcefield: {type: topology, cutoff: none, dispersion_correction: false}
  electrostatics: {type: direct}
always:
  forcefield: {type: topology, cutoff: 0.9 nm, vdw_modifier: none, dispersion_correction: true, constraints: h-bonds}
  electrostatics: {type: pme}
