-- The folder run/ holds this, stopped in its second round, in version 1 of the checkpoint format. Never make it again,
-- and never edit this file: its checksum is among the saved settings.
local orrery = require "orrery"
local sim = orrery.load {
  system = { lattice = { type = "fcc", species = "Ar", constant = 0.55, cells = { 3, 3, 3 } } },
  forcefield = { cutoff = 0.8, terms = { { type = "lennard-jones", parameters = { sigma = 0.34, epsilon = 1 } } } },
  integrator = { type = "langevin", timestep = 0.005, temperature = 50 },
  outputs = { { type = "energies", every = 10 } },
  run = { seed = 1 },
}
local other = sim:clone({}, { name = "other" })
orrery.phase("prepare", function()
  other:add_bias { type = "harmonic", variable = { type = "distance", atoms = { 1, 2 } }, center = 0.4, k = 100 }
  orrery.state.rounds = {}
end)
orrery.iterate("rounds", 4, function(round)
  orrery.run({ sim, other }, 10)
  table.insert(orrery.state.rounds, round)
  orrery.append("rounds.txt", round .. "\n")
  if round == 2 and os.getenv "STOP" then os.execute "kill $PPID" end
end)
print(table.concat(orrery.state.rounds, " "), other:step(), other:get "biases.harmonic.k")
