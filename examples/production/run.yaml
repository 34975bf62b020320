system:
  topology: ../peptide/peptide.prmtop
  coordinates: ../peptide/peptide.rst7
  hydrogen_mass: 3.024 u
integrator: {type: langevin, timestep: 4 fs, temperature: 300 K}
stages:
  - name: minimize
    run: {minimize: true}
  - name: heat
    run: {duration: 40 ps}
    integrator: {temperature: {from: 0 K, to: 300 K}, friction: 5 /ps}
    forcefield:
      terms: [{type: position-restraint, atoms: protein and not hydrogen, k: 10 kcal/mol/Å^2}]
  - name: equilibrate
    run: {duration: 100 ps}
    barostat: {type: c-rescale, pressure: 1 bar, tau: 2 ps}
    forcefield:
      terms: [{type: position-restraint, atoms: protein and not hydrogen, k: {from: 10 kcal/mol/Å^2, to: 0 kcal/mol/Å^2}}]
  - name: production
    run: {duration: 200 ps}
    barostat: {type: c-rescale, pressure: 1 bar}
    outputs:
      - {type: energies, every: 1 ps}
      - {type: trajectory, file: trajectory.xtc, every: 2 ps}
