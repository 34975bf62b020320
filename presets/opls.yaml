# OPLS-AA. The GROMACS user guide refers to its papers and gives no settings, so these are the ones in common use with
# GROMACS, not its authors' own. With the dispersion correction, results depend little on the cutoff.
layers:
  - when: {periodic: false}
    forcefield: {type: topology, cutoff: none}
    electrostatics: {type: direct}
  - forcefield:
      {type: topology, cutoff: 1.0 nm, vdw_modifier: potential-shift, dispersion_correction: true, constraints: h-bonds}
    electrostatics: {type: pme}
