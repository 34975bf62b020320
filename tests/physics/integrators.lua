-- integrators.lua: motion against exact solutions, constraints, and conserved quantities.
local Cell = require "support.cell"
local Model = require "support.model"
local reference = require "support.reference"
local simulation = require "support.simulation"
local statistics = require "support.statistics"
local systems = require "support.systems"
local test = require "support.test"
local vector = require "support.vector"

local DRAWN = simulation.merge(simulation.LEAPFROG, { ["run.velocities"] = "300 K" })

local function constrained_bonds(model)
  local bonds = {}
  for _, bond in ipairs(model.bonds) do
    if model.kinds[bond[2]].element == 1 then table.insert(bonds, bond) end
  end
  return bonds
end

local function momenta(model)
  local linear, angular = { 0, 0, 0 }, { 0, 0, 0 }
  for atom, kind in ipairs(model.kinds) do
    linear = vector.plus(linear, model.velocities[atom], kind.mass)
    angular = vector.plus(angular, vector.cross(model.positions[atom], model.velocities[atom]), kind.mass)
  end
  return vector.length(linear), vector.length(angular)
end

test.case("leapfrog follows the exact solution of its own equations for a spring", function()
  local model, timestep, k = Model.new(), 0.002, 2e5
  model:add_atom(systems.CARBON, 0, { 0, 0, 0 })
  model:add_atom(systems.CARBON, 0, { 0.16, 0, 0 })
  model:add_term("bonds", { 1, 2, k = k, rest = 0.15 })
  local sim = simulation.load(model, simulation.LEAPFROG)
  sim:run("0.1 ps")
  test.equal("the step", sim:step(), 50)
  test.near("the time", sim:time(), 0.1, 1e-12)
  -- The spring is at rest half a step before the start.
  local phase = 2 * math.asin(math.sqrt(2 * k / systems.CARBON.mass) * timestep / 2)
  local expected = 0.15 + 0.01 * math.cos(50.5 * phase) / math.cos(0.5 * phase)
  local ends = sim:positions()
  test.near("the length", ends[2][1] - ends[1][1], expected, test.by_precision(1e-6, 1e-11))
end)

for _, settings in ipairs { DRAWN, simulation.LANGEVIN } do
  test.case("water and X-H1 to X-H4 keep their lengths under " .. settings["integrator.type"], function()
    local model = systems.solution(Cell.new({ 1.5, 1.6, 1.7 }, { 85, 100, 80 }), 4)
    local sim = simulation.load(simulation.equilibrated(model, {}, 300), settings)
    for _, steps in ipairs { 1, test.emulated and 10 or 1000 } do
      sim:run(steps)
      local now = simulation.snapshot(model, sim)
      for _, bond in ipairs(constrained_bonds(model)) do
        test.near(("the distance of atoms %d and %d"):format(bond[1], bond[2]),
                  vector.length(now:separation(bond[1], bond[2])), bond.rest, test.by_precision(2e-7, 1e-12))
      end
    end
  end)
end

test.case("drawn velocities have the exact temperature, and no net motion", function()
  local model = systems.solution()
  local sim = simulation.load(model, DRAWN)
  sim:run(0)
  local energy = sim:energy()
  local now, twice_kinetic = simulation.snapshot(model, sim), 0
  local freedoms = 3 * #model.kinds - #constrained_bonds(model) - 6
  for atom, kind in ipairs(model.kinds) do
    twice_kinetic = twice_kinetic + kind.mass * vector.dot(now.velocities[atom], now.velocities[atom])
  end
  test.near("the temperature", twice_kinetic / (freedoms * reference.BOLTZMANN), 300, 1e-3)
  test.near("the degrees of freedom", 2 * energy.kinetic / (reference.BOLTZMANN * energy.temperature), freedoms, 1e-6)
  local linear, angular = momenta(now)
  test.at_most("the momentum", linear, 1e-3)
  test.at_most("the angular momentum", angular, 0.05)
end)

test.long_case("the momentum that the mesh leaks is removed", function()
  local water = simulation.equilibrated(systems.water(4))
  local sim = simulation.load(water, simulation.LEAPFROG)
  sim:run(1001)
  test.at_most("the momentum", (momenta(simulation.snapshot(water, sim))), 0.05)
end)

test.long_case("atoms that fly far apart in vacuum are not folded back", function()
  local model = Model.new():with { velocities = { { -9, 0, 0 }, { 9, 0, 0 } } }
  model:add_atom(systems.ARGON, 0, { -2, 0, 0 })
  model:add_atom(systems.ARGON, 0, { 2, 0, 0 })
  local sim = simulation.load(model, simulation.LEAPFROG)
  sim:run("10 ps")
  test.near("the position", sim:positions()[2][1], 92, 1e-3)
end)

--- The total energy's standard deviation must be a small part of the kinetic energy's, and it must not drift.
local function check_conservation(model, settings, fluctuation, drift)
  model = simulation.equilibrated(model, settings)
  local sim = simulation.load(model, simulation.merge(simulation.LEAPFROG, simulation.SHIFTED, settings))
  local series = simulation.sample(sim, 200, 50)
  local spread = math.sqrt(statistics.variance(series.total).mean / statistics.variance(series.kinetic).mean)
  local early = statistics.mean { table.unpack(series.total, 1, 100) }.mean
  local late = statistics.mean { table.unpack(series.total, 101, 200) }.mean
  print(("      spread %.2g, drift %.2g"):format(spread, (late - early) / series.kinetic[1]))
  test.at_most("the total's spread over the kinetic energy's", spread, fluctuation)
  test.at_most("the drift, as a part of the kinetic energy", math.abs(late - early) / series.kinetic[1], drift)
end

test.long_case("liquid argon conserves energy", function()
  check_conservation(systems.atoms(systems.ARGON, 6, 0.36), { ["forcefield.cutoff"] = "1 nm" }, 0.005, 1e-4)
end)

test.long_case("rigid water conserves energy", function()
  check_conservation(systems.water(6), { ["forcefield.cutoff"] = "0.9 nm" }, 0.03, 5e-4)
end)

test.long_case("a droplet with constrained chains conserves energy", function()
  check_conservation(systems.solution(), { ["integrator.timestep"] = "1 fs" }, 0.02, 1e-3)
end)

test.finish()
