-- drift.lua: the drift of the total energy over 1 ns at 2 fs. Give the system on the command line:
--   orrery run drift.lua system.topology=/path/a.prmtop system.coordinates=/path/a.rst7
local orrery = require "orrery"
local statistics = require "statistics"

local sim = orrery.load({
  forcefield = { vdw_modifier = "potential-shift" },
  integrator = { type = "leapfrog", timestep = "2 fs" },
  run = { seed = 1, velocities = "300 K" },
}, {}, { output = false })
sim:run("10 ps")
local series = statistics.sample(sim, "2 ps", 500)
-- Twice the kinetic energy is kT for each degree of freedom.
local drift = statistics.slope(series.total) * 500 / (2 * statistics.mean(series.kinetic))
print(("drift: %.1e kT/ns per degree of freedom, at %.1f K"):format(drift, (statistics.mean(series.temperature))))
