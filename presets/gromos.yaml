# GROMOS in SPC water, as in its authors' tutorial (github.com/biomos/gromos_tutorial_livecoms, t_01/eq).
# GROMOS itself cuts off by charge groups, and updates the forces beyond 0.8 nm every fifth step. Orrery cuts off by
# atoms at every step, so densities may differ a little. The shift changes no force.
layers:
  - forcefield:
      {type: topology, cutoff: 1.4 nm, vdw_modifier: potential-shift, dispersion_correction: false, constraints: all-bonds}
    electrostatics: {type: reaction-field, epsilon_r: 1, epsilon_rf: 61}
