-- ensembles.lua: thermostats and the barostat against statistical mechanics.
local Cell = require "support.cell"
local Model = require "support.model"
local reference = require "support.reference"
local simulation = require "support.simulation"
local statistics = require "support.statistics"
local systems = require "support.systems"
local test = require "support.test"

local THERMAL = reference.BOLTZMANN * 300 -- kJ/mol
local RESCALED = simulation.merge(simulation.LEAPFROG, simulation.THERMOSTAT)
local BATHS = { { "v-rescale", RESCALED, removed = 3 }, { "langevin", simulation.LANGEVIN, removed = 0 } }

local function ideal_gas() return systems.atoms(systems.POINT, 4, 1) end

test.case("an ideal gas has the pressure 2 K / 3 V", function()
  local gas = ideal_gas()
  local energy = simulation.load(gas, simulation.merge(simulation.LEAPFROG, { ["run.velocities"] = "300 K" })):energy()
  test.near("the kinetic energy", energy.kinetic, (3 * 64 - 3) / 2 * THERMAL, 1e-3)
  test.near("the pressure", energy.pressure, reference.BAR * 2 * energy.kinetic / (3 * gas.cell.volume), 1e-4)
  test.near("the density", energy.density, 64 * systems.POINT.mass * 1.66053907e-3 / gas.cell.volume, 1e-9)
end)

test.case("friction at 0 K slows an atom by exp(-gamma t)", function()
  local model = Model.new(Cell.new(2)):with { velocities = { { 2.0455, 0, 0 } } }
  model:add_atom(systems.POINT, 0, { 0, 0, 0 })
  local sim = simulation.load(model, simulation.merge(simulation.LANGEVIN, { ["integrator.temperature"] = "0 K" }))
  sim:run(20)
  test.near("the speed", sim:velocities()[1][1], 2.0455 * math.exp(-5 * 0.04), test.by_precision(1e-5, 1e-12))
end)

for _, bath in ipairs(BATHS) do
  test.long_case(bath[1] .. " gives the kinetic energy its canonical mean and variance", function()
    local settings = { ["integrator.timestep"] = "5 fs" }
    local argon = simulation.equilibrated(systems.atoms(systems.ARGON, 4, 0.38), settings)
    local series = simulation.sample(simulation.load(argon, simulation.merge(bath[2], settings)), 3000, 20)
    local freedoms = 3 * 64 - bath.removed
    statistics.agree("the kinetic energy", statistics.mean(series.kinetic), freedoms / 2 * THERMAL, 0.005)
    statistics.agree("its variance", statistics.variance(series.kinetic), freedoms / 2 * THERMAL ^ 2, 0.06)
  end)

  -- The volume has a gamma distribution, whose shape counts the free centres of mass and the volume itself.
  test.long_case("c-rescale with " .. bath[1] .. " gives an ideal gas its volume and variance", function()
    local pressure, shape = 40, 64 + 1 - bath.removed / 3
    local sim = simulation.load(ideal_gas(), simulation.merge(bath[2], simulation.BAROSTAT, {
      ["integrator.timestep"] = "20 fs", ["barostat.pressure"] = pressure .. " bar", ["barostat.tau"] = "8 ps",
      ["barostat.compressibility"] = 1 / pressure .. " /bar", ["barostat.every"] = "1 steps",
    }))
    sim:run(2000)
    local series, unit = simulation.sample(sim, 1000, 100), reference.BAR * THERMAL / pressure
    statistics.agree("the volume", statistics.mean(series.volume), shape * unit, 0.02)
    statistics.agree("its variance", statistics.variance(series.volume), shape * unit ^ 2, 0.2)
    statistics.agree("the pressure", statistics.mean(series.pressure), pressure, 0.02)
  end)
end

test.long_case("rigid molecules press like single atoms", function()
  local gas = systems.water(4, 1)
  for atom in ipairs(gas.charges) do gas.charges[atom] = 0 end
  gas.overrides["OW OW"] = { 0, 0 }
  local series = simulation.sample(simulation.load(gas, simulation.LANGEVIN), 1000, 40)
  local expected = reference.BAR * 64 * THERMAL / gas.cell.volume
  statistics.agree("the pressure", statistics.mean(series.pressure), expected, 0.01)
end)

test.long_case("both thermostats hold water at 300 K, with the same potential energy", function()
  local water, potentials = simulation.equilibrated(systems.water(4), {}, 3000), {}
  for k, bath in ipairs(BATHS) do
    local series = simulation.sample(simulation.load(water, bath[2]), 1000, 30)
    statistics.agree("the temperature under " .. bath[1], statistics.mean(series.temperature), 300, 0.01)
    potentials[k] = statistics.mean(series.potential)
  end
  statistics.agree("the potential energy", potentials[1], potentials[2], 0.005)
end)

-- Published densities of TIP3P with Ewald sums at 300 K and 1 bar lie between 0.980 and 0.987 g/mL.
test.long_case("a loose box of water shrinks to the density of TIP3P", function()
  local sim = simulation.load(systems.water(6, 0.35), simulation.merge(RESCALED, simulation.BAROSTAT, {
    ["forcefield.cutoff"] = "0.85 nm", ["integrator.timestep"] = "4 fs", ["barostat.tau"] = "1 ps",
  }))
  sim:minimize()
  sim:run("20 ps")
  local density = statistics.mean(simulation.sample(sim, 250, 75).density)
  statistics.agree("the density", density, { mean = 0.984, error = 0.002 }, 0.005)
end)

test.finish()
