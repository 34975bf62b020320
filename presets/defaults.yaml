# What every run gets, under the run file and the force field's preset.
# Of the layers that apply, an earlier one wins: no_box, dynamics (there is an integrator), always.
no_box:
  neighbors: {type: all-pairs}
dynamics:
  momentum: {type: remove-momentum}
  kinetics: {type: kinetics}
  outputs: [{type: energies}, {type: trajectory}]
always:
  forcefield: {type: topology}
  neighbors: {type: clusters}
  constraint_solver: {type: settle-shake}
  minimizer: {type: l-bfgs}
# Added to the outputs, unless one of the same type is listed.
required_outputs: [{type: coordinates}]
