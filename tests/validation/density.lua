-- density.lua: minimizes a raw box, lets it shrink for 0.3 ns with default settings, and averages its density over
-- 1 ns. Give the system on the command line, as for drift.lua.
local orrery = require "orrery"
local statistics = require "statistics"

local sim = orrery.load({
  integrator = { type = "leapfrog", timestep = "2 fs" },
  thermostat = { type = "v-rescale", temperature = "300 K" },
  barostat = { type = "c-rescale", pressure = "1 bar" },
  run = { seed = 1 },
}, {}, { output = false })
sim:minimize()
local raw = sim:energy().density
sim:run("300 ps")
local density, density_error = statistics.mean(statistics.sample(sim, "1 ps", 1000).density)
print(("density: from %.3f to %.4f +- %.4f g/mL"):format(raw, density, density_error))
