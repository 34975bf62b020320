-- velocity_verlet.lua: velocities of the positions' own time, and the order of the integrators' errors.
local Beads = require "support.beads"
local Cell = require "support.cell"
local Model = require "support.model"
local simulation = require "support.simulation"
local statistics = require "support.statistics"
local systems = require "support.systems"
local test = require "support.test"
local vector = require "support.vector"

local VERLET = { ["integrator.type"] = "velocity-verlet", ["integrator.timestep"] = "2 fs" }
local DRAWN = simulation.merge(VERLET, { ["run.velocities"] = "300 K" })

test.long_case("a spring follows the exact solution of the scheme, from the velocities of its file", function()
  local model, timestep, k, speed = Model.new(), 0.002, 2e5, 2.0455
  model:add_atom(systems.CARBON, 0, { 0, 0, 0 })
  model:add_atom(systems.CARBON, 0, { 0.16, 0, 0 })
  model:add_term("bonds", { 1, 2, k = k, rest = 0.15 })
  local sim = simulation.load(model:with { velocities = { { -speed, 0, 0 }, { speed, 0, 0 } } }, VERLET)
  sim:velocities()
  sim:set_positions(sim:positions()) -- a second start must not take the velocities back twice
  local phase = 2 * math.asin(math.sqrt(2 * k / systems.CARBON.mass) * timestep / 2)
  local rate = math.sin(phase) / timestep
  for _, steps in ipairs { 0, 50 } do
    sim:run(steps)
    local cosine, sine, ends = math.cos(steps * phase), math.sin(steps * phase), sim:positions()
    test.near("the length", ends[2][1] - ends[1][1], 0.15 + 0.01 * cosine + 2 * speed / rate * sine,
              test.by_precision(1e-6, 1e-11))
    local expected = speed * cosine - 0.01 * rate * sine / 2
    test.near("the speed", sim:velocities()[2][1], expected, test.by_precision(1e-4, 1e-9))
    test.near("the kinetic energy", sim:energy().kinetic, systems.CARBON.mass * expected ^ 2,
              test.by_precision(5e-3, 1e-7))
  end
end)

test.long_case("leapfrog's kinetic energy is the mean over its half steps, not that of the mean velocity", function()
  local model = Model.new()
  model:add_atom(systems.CARBON, 0, { 0, 0, 0 })
  model:add_atom(systems.CARBON, 0, { 0.16, 0, 0 })
  model:add_term("bonds", { 1, 2, k = 2e5, rest = 0.15 })
  local sim = simulation.load(model, simulation.LEAPFROG)
  sim:run(3)
  local kinetic, before = sim:energy().kinetic, sim:velocities()[2][1]
  sim:run(1)
  test.near("it", kinetic, systems.CARBON.mass * (before ^ 2 + sim:velocities()[2][1] ^ 2) / 2, 1e-5)
end)

test.long_case("drawn velocities have the exact temperature at the first step", function()
  test.near("the temperature", simulation.load(systems.solution(), DRAWN):energy().temperature, 300, 0.01)
end)

test.long_case("groups, nets and sites keep their shapes, and retrace their path when turned round", function()
  local chain = { points = {}, links = {} }
  for k = 1, 7 do
    chain.points[k] = { 0.08 * k, 0.1 * (k % 2), 0 }
    if k > 1 then table.insert(chain.links, { k - 1, k }) end
  end
  local triangle = { points = { { 0, 0, 0 }, { 0.2, 0, 0 }, { 0.05, 0.15, 0 } },
                     links = { { 1, 2 }, { 2, 3 }, { 3, 1 } },
                     sites = { { section = "virtual_sites3", line = "1 2 3 1 0.3 0.3" } } }
  local beads = Beads.new({ chain, triangle }, Cell.new(2.2), 2)
  local sim = beads:load(simulation.merge(DRAWN, { ["integrator.timestep"] = "10 fs" }))
  sim:run(0)
  local first, first_pressure = sim:positions(), sim:energy().pressure
  sim:run(40)
  local positions, velocities, reversed = sim:positions(), sim:velocities(), {}
  test.at_most("the error in a length", beads:worst_length(positions), test.by_precision(1.5e-6, 2e-11))
  for molecule, r, before in beads:each(positions) do
    for _, link in ipairs(molecule.links) do
      local rate = vector.minus(velocities[before + link[1]], velocities[before + link[2]])
      test.near("the rate of a length", vector.dot(vector.minus(r[link[1]], r[link[2]]), rate), 0, 1e-5)
    end
  end
  for atom, velocity in ipairs(velocities) do reversed[atom] = vector.times(-1, velocity) end
  local back = beads:with { positions = positions, velocities = reversed }:load(
    simulation.merge(VERLET, { ["integrator.timestep"] = "10 fs" }))
  back:run(40)
  test.at_most("the distance from the start", vector.deviation(back:positions(), first), test.by_precision(2e-5, 1e-8))
  test.near("the pressure there", back:energy().pressure, first_pressure, 0.05)
end)

for _, integrator in ipairs { "leapfrog", "velocity-verlet" } do
  test.long_case("the energy error of " .. integrator .. " falls with the square of the time step", function()
    local droplet, spreads = simulation.equilibrated(systems.solution(), {}, 300), {}
    for k, timestep in ipairs { 1, 0.5 } do
      local settings = { ["integrator.type"] = integrator, ["integrator.timestep"] = timestep .. " fs" }
      local series = simulation.sample(simulation.load(droplet, settings), 100, 4 * k)
      spreads[k] = math.sqrt(statistics.variance(series.total).mean)
    end
    test.near("the ratio of the errors", spreads[1] / spreads[2], 4, 0.4)
  end)
end

test.finish()
