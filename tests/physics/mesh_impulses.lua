-- mesh_impulses.lua: multiple time steps for the mesh.
local simulation = require "support.simulation"
local statistics = require "support.statistics"
local systems = require "support.systems"
local test = require "support.test"
local vector = require "support.vector"

local merge = simulation.merge
local water = simulation.equilibrated(systems.water(4), nil, 300)
local function every(steps) return { ["electrostatics.type"] = "pme", ["electrostatics.every"] = steps .. " steps" } end

test.long_case("energies and forces are the true ones on every step", function()
  local sim = simulation.load(water, merge(simulation.LEAPFROG, every(2)))
  for _ = 1, 2 do
    sim:run(1)
    local expected = simulation.load(simulation.snapshot(water, sim), { ["electrostatics.type"] = "pme",
      ["electrostatics.force_error"] = "0.01 kJ/mol/nm" }, simulation.ON_CPU):evaluate()
    test.near("the potential", sim:energy().potential, expected.potential, 1)
    test.at_most("the RMS force error", vector.deviation(sim:evaluate().forces, expected.forces), 0.5)
  end
end)

test.long_case("the path departs from the plain one as the square of the interval", function()
  local function path(steps)
    local sim = simulation.load(water, merge(simulation.LEAPFROG, every(steps), {
      ["integrator.timestep"] = "0.5 fs", ["run.first_step"] = (steps + 1) // 2 }))
    sim:run(30)
    return sim:positions()
  end
  -- Each impulse stands in the middle of the n steps that it replaces. The midpoint rule's error goes as n^2 - 1.
  local plain = path(1)
  test.near("the ratio", vector.deviation(path(5), plain) / vector.deviation(path(3), plain), 24 / 8, 0.2)
end)

test.long_case("energy is conserved", function()
  local sim = simulation.load(water, merge(simulation.LEAPFROG, simulation.SHIFTED, every(2)))
  local series = simulation.sample(sim, 50, 20)
  test.at_most("the total's spread over the kinetic energy's",
               math.sqrt(statistics.variance(series.total).mean / statistics.variance(series.kinetic).mean), 0.05)
end)

test.case("an unstable interval, and a barostat that needs the virial, are refused", function()
  test.raises(function() simulation.load(water, merge(simulation.LEAPFROG, every(4))) end, "every 8 fs")
  test.raises(function() simulation.load(water, merge(simulation.LANGEVIN, simulation.BAROSTAT, every(2))) end,
              "monte%-carlo")
end)

test.finish()
