-- density.lua: the mean density of the water that `compare` prepares, under each barostat.
local orrery = require "orrery"
local statistics = require "statistics"

local PICOSECONDS = math.tointeger(os.getenv("PICOSECONDS") or 800)

for _, barostat in ipairs { { type = "c-rescale", tau = "2 ps" }, { type = "monte-carlo" } } do
  local sim <close> = orrery.load({
    system = { topology = "water.top", coordinates = "water.gro", replicate = { 2, 2, 1 } },
    forcefield = { preset = "amber" },
    integrator = { type = "leapfrog", timestep = "2 fs" },
    thermostat = { type = "v-rescale", temperature = "300 K", tau = "1 ps" },
    barostat = barostat,
    run = { seed = 1 },
  }, {}, { output = false })
  sim:minimize()
  sim:run(PICOSECONDS // 16 .. " ps")
  local density, error = statistics.mean(statistics.sample(sim, "1 ps", PICOSECONDS).density)
  print(("Orrery, %s: %.5f +- %.5f g/mL in %d ps"):format(barostat.type, density, error, PICOSECONDS))
end
