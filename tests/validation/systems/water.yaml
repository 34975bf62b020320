# 125 rigid TIP3P waters, with a potential that is smooth at the cutoff.
system: {topology: water.top, coordinates: water.gro, replicate: [5, 5, 5]}
forcefield: {cutoff: 0.7 nm, vdw_modifier: force-switch, switch_distance: 0.6 nm}
electrostatics: {type: reaction-field}
integrator: {type: leapfrog, timestep: 2 fs}
run: {minimize: true}
outputs: [{type: energies, every: 100 steps}]
