-- thermostats.lua: mean temperature and potential energy under each thermostat, over 2 ns at 4 fs. Give the system on
-- the command line, as for drift.lua.
local orrery = require "orrery"
local statistics = require "statistics"

local baths = {
  { "v-rescale", { type = "leapfrog", timestep = "4 fs" }, { type = "v-rescale", temperature = "300 K" } },
  { "langevin", { type = "langevin", timestep = "4 fs", temperature = "300 K" } },
}
for _, bath in ipairs(baths) do
  local settings = { system = { hydrogen_mass = "3.024 u" }, integrator = bath[2], thermostat = bath[3],
                     run = { seed = 1 } }
  local sim <close> = orrery.load(settings, {}, { output = false })
  sim:run("40 ps")
  local series = statistics.sample(sim, "0.4 ps", 5000)
  local temperature, temperature_error = statistics.mean(series.temperature)
  local potential, potential_error = statistics.mean(series.potential)
  print(("%s: %.2f +- %.2f K, potential %.0f +- %.0f kJ/mol"):format(bath[1], temperature, temperature_error,
                                                                      potential, potential_error))
end
