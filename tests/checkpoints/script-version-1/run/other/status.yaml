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
