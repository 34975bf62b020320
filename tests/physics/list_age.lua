-- list_age.lua: forces from a pair list of any age against those from a fresh one.
local simulation = require "support.simulation"
local systems = require "support.systems"
local test = require "support.test"
local vector = require "support.vector"

local BOUND = 0.01 -- kJ/mol/nm, RMS

--- Lists are remade at multiples of a period, and by each fresh evaluation. So this looks just before the end of every
--- other block of 100 steps, when under most periods they are oldest, and at a random step in the rest.
local function check_ages(sim, steps)
  math.randomseed(1)
  for block = 0, (steps - 1) // 100 do
    local offset = block % 2 == 1 and 99 or math.random(99)
    sim:run(math.min(steps, 100 * block + offset) - sim:step())
    local aged = sim:evaluate().forces
    local fresh = sim:evaluate { fresh = true }.forces
    test.at_most("the RMS difference at step " .. sim:step(), vector.deviation(aged, fresh), BOUND)
  end
end

test.case("a little water, at each of its first steps", function()
  local water = simulation.equilibrated(systems.water(4))
  local sim, twin = simulation.load(water, simulation.LEAPFROG), simulation.load(water, simulation.LEAPFROG)
  for _ = 1, test.emulated and 10 or 100 do
    sim:run(3)
    twin:set_positions(sim:positions())
    local difference = vector.deviation(sim:evaluate().forces, twin:evaluate { fresh = true }.forces)
    test.at_most("the RMS difference at step " .. sim:step(), difference, BOUND)
  end
end)

test.long_case("water at 4 fs with the usual cutoff", function()
  local settings = { ["forcefield.cutoff"] = "0.9 nm", ["integrator.timestep"] = "4 fs" }
  local water = simulation.equilibrated(systems.water(8), settings, 300)
  check_ages(simulation.load(water, simulation.merge(simulation.LEAPFROG, settings)), 2000)
end)

test.long_case("a hot gas", function()
  local hot = simulation.merge(simulation.LEAPFROG, { ["run.velocities"] = "5000 K", ["integrator.timestep"] = "4 fs" })
  check_ages(simulation.load(systems.atoms(systems.ARGON, 8, 0.6), hot), 3000)
end)

test.long_case("one fast atom among slow ones", function()
  local gas = systems.atoms(systems.ARGON, 8, 0.6):with { velocities = {} }
  for atom in ipairs(gas.kinds) do gas.velocities[atom] = atom == 100 and { 4, 2.5, 1.5 } or { 0, 0, 0 } end
  local sim = simulation.load(gas, simulation.LEAPFROG)
  local twin = simulation.load(gas)
  for _ = 1, 200 do
    sim:run(2)
    twin:set_positions(sim:positions())
    test.at_most("the RMS difference at step " .. sim:step(),
                 vector.deviation(sim:evaluate().forces, twin:evaluate().forces), BOUND)
  end
end)

test.long_case("a box that shrinks fast around cold atoms", function()
  local solid = systems.atoms(systems.ARGON, 8, 0.55)
  local sim = simulation.load(solid, simulation.merge(simulation.LANGEVIN, simulation.BAROSTAT, {
    ["integrator.temperature"] = "10 K", ["barostat.pressure"] = "10000 bar", ["barostat.tau"] = "0.5 ps",
  }))
  check_ages(sim, 1500)
  test.at_most("the volume", sim:energy().volume, 0.5 * solid.cell.volume)
end)

test.finish()
