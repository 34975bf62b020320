# Martini 3. Its authors' workshop (github.com/marrink-lab/martini-workshop, md.mdp) keeps the settings of Martini 2.
layers:
  - forcefield:
      type: topology
      cutoff: 1.1 nm
      vdw_modifier: potential-shift
      dispersion_correction: false
      constraints: none # but for the topology's own
      rigid_water: false
    electrostatics: {type: reaction-field, epsilon_r: 15, epsilon_rf: 0}
