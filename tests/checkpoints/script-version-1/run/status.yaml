state: unfinished
progress:
  step: 0
  last_step: 0
  steps: 0
  seconds: 0.000000
  device: cpu
citations: {}
has_phases: true
simulations: [simulation-1, other]
files: [run.log, settings.yaml, report.html, checkpoint.orr, last-good.pdb, checkpoint-previous.orr, simulation-1, other, rounds.txt]
settings:
  --precision: mixed
  the script: a file with checksum 3853e392c88fc0ae
