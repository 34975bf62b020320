# What every run gets. A preset has the same form, with `layers` only.
#
# Layers apply in order, and each adds only the keys that are still missing, so the run file wins, then `before_preset`,
# then the preset, then `layers`. A section adds nothing to one of another type. A layer with `when` applies only if each
# of its paths has the value, or one of the values, that it lists. `given` stands for any value but none, and `absent`
# for no value; `*` is a wildcard. `periodic` and `charged` describe the system.
listed: false # among the choices of force field

# A topology that implies no preset needs one, or else a cutoff and electrostatics.
presets_are_for: topology

before_preset:
  - when: {forcefield.type: reaxff}
    neighbors: {type: cells}
    electrostatics: {type: qeq}
  # A metal's. With water's, each rescaling overshoots, and the volume fluctuates far too much.
  - when: {forcefield.type: eam, barostat.type: c-rescale}
    barostat: {type: c-rescale, compressibility: 1e-6 /bar}
  - when: {forcefield.implicit_solvent: given}
    forcefield: {type: topology, cutoff: none, dispersion_correction: false}
    electrostatics: {type: direct}
  - when: {periodic: false}
    forcefield: {type: topology, dispersion_correction: false}
    neighbors: {type: all-pairs}
  # The macro by which GROMACS topologies choose flexible water.
  - when: {system.defines: FLEXIBLE}
    forcefield: {type: topology, rigid_water: false}

layers:
  # With no preset, the defaults of GROMACS, where only [ settles ] makes water rigid.
  - when: {forcefield.preset: absent}
    forcefield:
      {type: topology, vdw_modifier: potential-shift, dispersion_correction: false, constraints: none, rigid_water: false}
  - when: {integrator: given}
    momentum: {type: remove-momentum}
    kinetics: {type: kinetics}
    outputs: [{type: energies}, {type: trajectory}]
  - forcefield: {type: topology}
    neighbors: {type: clusters}
    constraint_solver: {type: constraints}
    minimizer: {type: l-bfgs}

# Added to the outputs, unless one of the same type is listed.
required_outputs:
  - {when: {system.topology: "*.top"}, output: {type: coordinates, file: final.gro}}
  - {when: {forcefield.preset: lammps}, output: {type: coordinates, file: final.xyz}}
  - {when: {forcefield.type: [eam, reaxff]}, output: {type: coordinates, file: final.xyz}}
  - {output: {type: coordinates}}
