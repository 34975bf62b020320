-- conservation.lua: checks that rigid molecules and sites conserve energy, and press as their centres do.
local reference = require "support.reference"
local simulation = require "support.simulation"
local statistics = require "support.statistics"
local test = require "support.test"

local conservation = {}

--- The total's spread and drift over 2,000 steps must be small parts of the kinetic energy's spread and mean.
---@param beads Beads
---@param timestep string
function conservation.check_energy(beads, timestep)
  local sim = beads:load(simulation.merge(simulation.LEAPFROG, { ["integrator.timestep"] = timestep,
                                                                 ["run.velocities"] = "300 K" }))
  sim:minimize()
  local series = simulation.sample(sim, 100, 20)
  local spread = math.sqrt(statistics.variance(series.total).mean / statistics.variance(series.kinetic).mean)
  local early = statistics.mean { table.unpack(series.total, 1, 50) }.mean
  local late = statistics.mean { table.unpack(series.total, 51, 100) }.mean
  print(("      spread %.2g, drift %.2g"):format(spread, (late - early) / series.kinetic[1]))
  test.at_most("the total's spread over the kinetic energy's", spread, 0.02)
  test.at_most("the drift, as a part of the kinetic energy", math.abs(late - early) / series.kinetic[1], 5e-4)
end

--- At rest, the pressure of rigid molecules is -dU/dV as their centres are scaled.
---@param beads Beads
---@param timestep string
---@param tolerance number as a part of the pressure
function conservation.check_pressure(beads, timestep, tolerance)
  local slope = reference.derivative(function(strain)
    return beads:scaled(1 + strain):load({}, simulation.ON_CPU):evaluate().potential
  end, 1e-5)
  local expected = -reference.BAR * slope / (3 * beads.cell.volume)
  local sim = beads:load(simulation.merge(simulation.LEAPFROG, { ["integrator.timestep"] = timestep }))
  test.near("the pressure", sim:energy().pressure, expected, tolerance * math.abs(expected))
end

return conservation
