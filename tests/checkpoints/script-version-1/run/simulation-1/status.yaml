state: unfinished
progress:
  step: 20
  last_step: 0
  steps: 20
  seconds: 0.004321
  device: CPU, 1 thread, base instructions
citations:
  langevin: Zhang et al., J. Phys. Chem. A 123, 6056 (2019). doi:10.1021/acs.jpca.9b02771
files: [run.log, settings.yaml, report.html, checkpoint.orr, last-good.pdb, checkpoint-previous.orr, energy.csv, final.rst7]
settings:
  --precision: mixed
  forcefield.cutoff: 0.8 nm
  forcefield.terms.1.parameters.epsilon: 1 kJ/mol
  forcefield.terms.1.parameters.sigma: 0.34 nm
  forcefield.terms.1.type: lennard-jones
  forcefield.preset: plain
  forcefield.type: topology
  forcefield.vdw_modifier: potential-shift
  forcefield.constraints: none
  forcefield.rigid_water: false
  forcefield.dispersion_correction: false
  forcefield.narrow_cell: false
  integrator.temperature: 50 K
  integrator.timestep: 0.005 ps
  integrator.type: langevin
  integrator.friction: 1 /ps
  outputs.1.every: 10 steps
  outputs.1.type: energies
  outputs.1.file: energy.csv
  outputs.2.type: coordinates
  outputs.2.file: final.rst7
  outputs.2.every: none
  outputs.2.atoms: all
  run.seed: 1
  run.minimize: false
  run.fuse: true
  system.lattice.cells.1: 3
  system.lattice.cells.2: 3
  system.lattice.cells.3: 3
  system.lattice.constant: 0.55 nm
  system.lattice.species: Ar
  system.lattice.type: fcc
  electrostatics.type: none
  momentum.type: remove-momentum
  momentum.every: 100 steps
  kinetics.type: kinetics
  neighbors.type: clusters
  neighbors.skin: 0.25 nm
  neighbors.inner_skin: 0.07 nm
  neighbors.caution: 2
  constraint_solver.type: constraints
  minimizer.type: l-bfgs
  minimizer.tolerance: 25 kJ/mol/nm
  minimizer.max_steps: 2000
  the script: a file with checksum 3853e392c88fc0ae
