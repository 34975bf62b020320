# CHARMM36, as the GROMACS user guide gives it under "Force fields in GROMACS". A psf or chamber file implies it.
# That guide adds that lipid monolayers, unlike bilayers, want dispersion_correction: true.
layers:
  - when: {periodic: false}
    forcefield: {type: topology, cutoff: none}
    electrostatics: {type: direct}
  - when: {forcefield.cutoff: none}
    forcefield: {type: topology, vdw_modifier: none}
  - forcefield:
      {type: topology, cutoff: 1.2 nm, vdw_modifier: force-switch, dispersion_correction: false, constraints: h-bonds}
    electrostatics: {type: pme}
  - when: {forcefield.vdw_modifier: [force-switch, potential-switch]}
    forcefield: {type: topology, switch_distance: 1.0 nm}
