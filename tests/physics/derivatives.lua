-- derivatives.lua: forces and virial against finite differences of the energy.
-- The energies are the CPU's in double precision, since single precision is too noisy to differentiate.
local Cell = require "support.cell"
local reference = require "support.reference"
local simulation = require "support.simulation"
local systems = require "support.systems"
local test = require "support.test"
local vector = require "support.vector"

local SETTINGS = simulation.merge(simulation.FLEXIBLE, simulation.SHIFTED)
local STEP = 2e-5 -- nm, or strain

local function check_forces(model, forces)
  local sim = simulation.load(model, SETTINGS, simulation.ON_CPU)
  for atom = 1, #forces, 3 do
    local direction = vector.unit(vector.normal())
    local slope = reference.derivative(function(shift)
      local moved = { table.unpack(model.positions) }
      moved[atom] = vector.plus(moved[atom], direction, shift)
      sim:set_positions(moved)
      return sim:evaluate().potential
    end, STEP)
    test.near("the force on atom " .. atom, vector.dot(forces[atom], direction), -slope, test.by_precision(0.03, 0.003))
  end
end

--- Each point gains strain times its coordinate `from` along the axis `along`.
local function strained(points, along, from, strain)
  local result = {}
  for k, point in ipairs(points) do
    result[k] = { table.unpack(point) }
    result[k][along] = point[along] + strain * point[from]
  end
  return result
end

local function check_virial(model, virial)
  for component, axes in pairs(reference.COMPONENTS) do
    local slope = reference.derivative(function(strain)
      local box = model.cell and strained(model.cell.axes, axes[1], axes[2], strain)
      local sim = simulation.load(model, simulation.merge(SETTINGS, { ["system.box"] = box }), simulation.ON_CPU)
      sim:set_positions(strained(model.positions, axes[1], axes[2], strain))
      return sim:evaluate().potential
    end, STEP)
    test.near("virial component " .. component, virial[component], -slope, test.by_precision(0.05, 0.003))
  end
end

for _, shape in ipairs {
  { "vacuum", case = test.case },
  { "a skewed box", Cell.new({ 1.4, 1.5, 1.6 }, { 80, 105, 70 }), case = test.case },
  { "a rectangular box", Cell.new { 1.3, 1.4, 1.5 }, case = test.long_case },
  { "a truncated octahedron", Cell.new(1.55, Cell.OCTAHEDRON), case = test.long_case },
} do
  shape.case("every term, in " .. shape[1], function()
    local model = systems.solution(shape[2])
    local result = simulation.load(model, SETTINGS):evaluate()
    check_forces(model, result.forces)
    check_virial(model, result.virial)
  end)
end

test.finish()
