state: finished
progress:
  step: 200
  last_step: 200
  steps: 200
  seconds: 0.035001
  device: CPU, 1 thread, base instructions
citations:
  pme: 'Essmann et al., J. Chem. Phys. 103, 8577 (1995). doi:10.1063/1.470117

    The prolate split: Liang, Lu, Barnett, Greengard and Jiang, arXiv:2505.09727'
  nose-hoover: Martyna, Klein and Tuckerman, J. Chem. Phys. 97, 2635 (1992). doi:10.1063/1.463940
  monte-carlo: Aqvist et al., Chem. Phys. Lett. 384, 288 (2004). doi:10.1016/j.cplett.2003.12.039
files: [run.log, settings.yaml, report.html, checkpoint.orr, last-good.pdb, checkpoint-previous.orr, energy.csv, trajectory.xtc, final.rst7]
settings:
  --precision: mixed
  system.lattice.type: bcc
  system.lattice.species.1: Cs
  system.lattice.species.2: Cl
  system.lattice.constant: 0.43 nm
  system.lattice.cells.1: 4
  system.lattice.cells.2: 4
  system.lattice.cells.3: 4
  system.types.Cs.charge: 1 e
  system.types.Cl.charge: -1 e
  forcefield.cutoff: 0.8 nm
  forcefield.terms.1.type: lennard-jones
  forcefield.terms.1.parameters.sigma: 0.4 nm
  forcefield.terms.1.parameters.epsilon: 0.5 kJ/mol
  forcefield.preset: plain
  forcefield.type: topology
  forcefield.vdw_modifier: potential-shift
  forcefield.constraints: none
  forcefield.rigid_water: false
  forcefield.dispersion_correction: false
  integrator.type: leapfrog
  integrator.timestep: 0.002 ps
  thermostat.type: nose-hoover
  thermostat.temperature: 300 K
  thermostat.tau: 2 ps
  thermostat.chain_length: 3
  barostat.type: monte-carlo
  barostat.pressure: 1 bar
  barostat.coupling: isotropic
  barostat.surface_tension: 0 bar nm
  barostat.every: 100 steps
  run.seed: 1
  run.minimize: false
  run.fuse: true
  outputs.1.type: energies
  outputs.1.every: 10 steps
  outputs.1.file: energy.csv
  outputs.2.type: trajectory
  outputs.2.file: trajectory.xtc
  outputs.2.every: 100 steps
  outputs.2.atoms: all
  outputs.2.velocities: false
  outputs.2.forces: false
  outputs.3.type: coordinates
  outputs.3.file: final.rst7
  outputs.3.every: none
  outputs.3.atoms: all
  electrostatics.type: pme
  electrostatics.force_error: 0.35 kJ/mol/nm
  momentum.type: remove-momentum
  momentum.every: 100 steps
  kinetics.type: kinetics
  neighbors.type: clusters
  neighbors.skin: 0.25 nm
  neighbors.inner_skin: 0.07 nm
  neighbors.caution: 2
  constraint_solver.type: constraints
