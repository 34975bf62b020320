# Martini 2, as in its authors' standard input options of 2015 (github.com/marrink-lab/martini-workshop, md.mdp).
# Polarizable water needs epsilon_r: 2.5.
layers:
  - forcefield:
      type: topology
      cutoff: 1.1 nm
      vdw_modifier: potential-shift
      dispersion_correction: false
      constraints: none # but for the topology's own
      rigid_water: false
    electrostatics: {type: reaction-field, epsilon_r: 15, epsilon_rf: 0}
