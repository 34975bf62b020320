-- clashes.lua: forces too large for the 32-bit accumulators, and the minimizer that must get rid of them.
local Cell = require "support.cell"
local Model = require "support.model"
local reference = require "support.reference"
local simulation = require "support.simulation"
local systems = require "support.systems"
local test = require "support.test"
local vector = require "support.vector"

--- Checks each atom against its own force, so that the huge ones hide nothing.
local function check_forces(sim, model)
  local expected = reference.evaluate(model, { cutoff = model.cell and simulation.CUTOFF })
  local forces = sim:evaluate().forces
  for atom, force in ipairs(expected.forces) do
    test.at_most("the error in the force on atom " .. atom, vector.length(vector.minus(forces[atom], force)),
                 test.by_precision(2e-5, 1e-9) * vector.length(force) + test.by_precision(0.01, 0.001))
  end
  return select(2, vector.deviation(expected.forces))
end

for _, place in ipairs { "a box", "vacuum" } do
  test.case("huge pair forces in " .. place .. " are right, and leave nothing behind", function()
    local argon = systems.atoms(systems.ARGON, 4, 0.4)
    if place == "vacuum" then argon.cell = nil end
    local sim = simulation.load(argon)
    for _, distance in ipairs { 0.19, 0.16, 0.12, 0.07 } do
      local clashing = argon:with { positions = { table.unpack(argon.positions) } }
      clashing.positions[40] = vector.plus(argon.positions[7], { 0.6, 0, 0.8 }, distance)
      sim:set_positions(clashing.positions)
      test.at_most("the limit of one addition", 32768, check_forces(sim, clashing))
    end
    sim:set_positions(argon.positions)
    check_forces(sim, argon)
  end)
end

test.case("many large forces add up past the accumulator's range", function()
  local model = Model.new(Cell.new(1.6))
  math.randomseed(1)
  local target = model:add_atom(systems.ARGON, 0, { 0.8, 0.8, 0.8 })
  local crowd = {}
  for k = 1, 30 do
    local direction = vector.unit(vector.plus({ 1, 0, 0 }, vector.normal(), 0.05))
    crowd[k] = model:add_atom(systems.ARGON, 0, vector.plus(model.positions[target], direction, 0.23))
  end
  model:exclude(crowd)
  test.at_most("the accumulator's range", 524288, check_forces(simulation.load(model), model))
end)

test.case("a bond stretched far", function()
  local model = Model.new()
  model:add_atom(systems.CARBON, 0, { 0, 0, 0 })
  model:add_atom(systems.CARBON, 0, { 3, 2, 1 })
  model:add_term("bonds", { 1, 2, k = 3e5, rest = 0.15 })
  test.at_most("the accumulator's range", 524288, check_forces(simulation.load(model), model))
end)

test.case("the minimizer finds the tetrahedron of four argon atoms from a clash", function()
  local model = Model.new()
  for _, place in ipairs { { 0, 0, 0 }, { 0.1, 0, 0 }, { 0.05, 0.35, 0 }, { 0.05, 0.15, 0.3 } } do
    model:add_atom(systems.ARGON, 0, place)
  end
  local sim = simulation.load(model, { ["minimizer.tolerance"] = "0.05 kJ/mol/nm" })
  sim:minimize()
  test.near("the energy", sim:evaluate().potential, -6 * systems.ARGON.epsilon, 1e-4)
end)

for _, clash in ipairs { { "a clash", { 0.02, 0.01, 0 } }, { "coincident atoms", { 0, 0, 0 } } } do
  test.long_case("a solution with " .. clash[1] .. " minimizes and then runs", function()
    local model = systems.solution(Cell.new(1.4), 4)
    systems.move_last_water(model, 1, vector.plus(model.positions[5], clash[2]))
    local sim = simulation.load(model, simulation.LANGEVIN)
    sim:minimize()
    local result = sim:evaluate()
    test.at_most("the energy", result.potential, -1500)
    test.at_most("the largest force", select(2, vector.deviation(result.forces)), 5000)
    sim:run(500)
    test.at_most("the temperature", sim:energy().temperature, 400)
  end)
end

test.long_case("flexible molecules minimize to the tolerance", function()
  local sim = simulation.load(systems.solution(Cell.new(1.4), 4), simulation.FLEXIBLE)
  sim:minimize()
  test.at_most("the RMS force", vector.deviation(sim:evaluate().forces), 25)
end)

test.finish()
