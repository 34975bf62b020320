-- boxes.lua: which box a run takes, how it is reduced, and atoms that lie a hair outside it.
local Cell = require "support.cell"
local amber = require "support.amber"
local ewald = require "support.ewald"
local orrery = require "orrery"
local reference = require "support.reference"
local simulation = require "support.simulation"
local systems = require "support.systems"
local test = require "support.test"
local vector = require "support.vector"

local ARGON = systems.atoms(systems.ARGON, 2, 0.7)

local function expect_box(sim, axes) test.at_most("the box's error", vector.deviation(sim:box(), axes), 1e-6) end

test.long_case("the coordinate file's box beats the topology's", function()
  local cell = Cell.new { 1.5, 1.6, 1.7 }
  local system = amber.write(ARGON)
  system.coordinates = amber.write(ARGON:with { cell = cell }).coordinates
  local sim = orrery.load({ system = system, forcefield = { cutoff = "0.6 nm" } }, {}, { output = false })
  expect_box(test.closing(sim), cell.axes)
end)

test.long_case("a skewed box is reduced, and those on the limit are left alone", function()
  local skewed = Cell.of_axes { { 2, 0, 0 }, { 2.5, 2, 0 }, { -1.2, 1.7, 2 } }
  expect_box(simulation.load(ARGON:with { cell = skewed }), { { 2, 0, 0 }, { 0.5, 2, 0 }, { 0.3, -0.3, 2 } })
  for _, angles in ipairs { Cell.OCTAHEDRON, { 60, 60, 90 } } do
    local cell = Cell.new(2, angles)
    expect_box(simulation.load(ARGON:with { cell = cell }), cell.axes)
  end
end)

test.long_case("a tiny negative coordinate lands in the first or last cell of the lists and the mesh", function()
  local salt = systems.salt(Cell.new(1.4), 4, 0.02)
  salt.positions[1] = { 0, 0, 0 }
  local sim = simulation.load(salt)
  local expected = ewald.add(reference.evaluate(salt, { cutoff = simulation.CUTOFF }), salt)
  for _, offset in ipairs { -1e-300, -1e-17, -1e-10, -4e-10, -1e-8 } do
    salt.positions[1] = { offset, offset, offset }
    sim:set_positions(salt.positions)
    test.at_most("the RMS force error", vector.deviation(sim:evaluate().forces, expected.forces), 0.35)
  end
end)

test.long_case("a system ten thousand boxes from the origin loses no digits", function()
  local salt = systems.salt(Cell.new(1.4), 4, 0.02)
  local sim = simulation.load(salt)
  local near = sim:evaluate().forces
  for atom, position in ipairs(salt.positions) do
    salt.positions[atom] = vector.plus(position, sim:box()[atom % 3 + 1], 1e4)
  end
  sim:set_positions(salt.positions)
  test.at_most("the RMS change in force", vector.deviation(sim:evaluate().forces, near), 0.01)
  test.at_most("the RMS change in position", vector.deviation(sim:positions(), salt.positions), 1e-8)
end)

test.finish()
