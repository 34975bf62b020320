-- biasing.lua: a small system for variables and biases, and checks of their forces and virial.
local Cell = require "support.cell"
local Model = require "support.model"
local reference = require "support.reference"
local simulation = require "support.simulation"
local systems = require "support.systems"
local test = require "support.test"
local vector = require "support.vector"

local biasing = {}

local STEP = 2e-5 -- nm, or strain

biasing.SKEWED = Cell.new({ 1.7, 1.8, 1.9 }, { 80, 105, 70 })
biasing.SETTINGS = simulation.merge(simulation.FLEXIBLE, simulation.SHIFTED)

--- A chain of 32 atoms that is 1.2 nm long, and so more than half of the box, across a corner; then methane, an ion
--- and three waters. Atoms 1, 5, 8, 10, 11, 14, 17, 20, 23, 26 and 29 are the chain's heavy ones.
---@param cell? Cell
---@return Model
function biasing.model(cell)
  math.randomseed(5)
  local model = Model.new(cell)
  systems.add_chain(model, { -0.6, 0, 0 }, { 3, 2, 1, 0, 2, 2, 2, 2, 2, 2, 3 })
  systems.add_chain(model, { 0.1, 0.05, 0.5 }, { 4 })
  model:begin_residue("NA")
  model:add_atom(systems.SODIUM, 0, { 0, 0.5, 0.1 })
  for _, place in ipairs { { 0.3, 0.5, 0.2 }, { -0.2, 0.55, -0.2 }, { -0.2, 0.4, 0.4 } } do
    systems.add_water(model, place)
  end
  return model
end

--- The same with every atom put into the box, so that molecules are in pieces.
---@param model Model
---@return Model
function biasing.wrapped(model)
  local positions, cell = {}, model.cell
  if not cell then return model end
  local middle = vector.combine(cell.axes, { 0.5, 0.5, 0.5 })
  for atom, position in ipairs(model.positions) do
    positions[atom] = vector.rounded(vector.plus(middle, cell:separation(position, middle)))
  end
  return model:with { positions = positions }
end

---@param model Model
---@param settings? table
---@param options? table
function biasing.load(model, settings, options)
  return simulation.load(model, simulation.merge(biasing.SETTINGS, settings), options)
end

--- What the settings add to the model's energy, on the CPU in double precision.
local function added_energy(sim, plain_terms)
  local total = 0
  for name, energy in pairs(sim:evaluate().terms) do total = total + (plain_terms[name] and 0 or energy) end
  return total
end

--- Each point gains strain times its coordinate `second` along the axis `first`.
local function strained(points, first, second, strain)
  local result = {}
  for k, point in ipairs(points) do
    result[k] = { table.unpack(point) }
    result[k][first] = result[k][first] + strain * point[second]
  end
  return result
end

--- How far the forces of a plain evaluation may be from a finite difference, given the greatest of them.
local function tolerance_for(greatest) return test.by_precision(0.01 + 2e-5 * greatest, 1e-4 + 1e-6 * greatest) end

--- The forces that a simulation's biases add to the model's must be the derivatives of the energy that they add.
---@param model Model
---@param biased orrery.Evaluation
---@param exact orrery.Simulation with the same biases, whose positions this changes
---@return number tolerance
function biasing.check_forces(model, biased, exact)
  local plain, forces = biasing.load(model):evaluate(), {}
  for atom, force in ipairs(biased.forces) do forces[atom] = vector.minus(force, plain.forces[atom]) end
  local _, greatest = vector.deviation(forces)
  assert(greatest > 10, "the biases are too weak to test")
  for atom = 1, #forces do
    local direction = vector.unit(vector.normal())
    local slope = reference.derivative(function(shift)
      local moved = { table.unpack(model.positions) }
      moved[atom] = vector.plus(moved[atom], direction, shift)
      exact:set_positions(moved)
      return added_energy(exact, plain.terms)
    end, STEP)
    test.near("the added force on atom " .. atom, vector.dot(forces[atom], direction), -slope, tolerance_for(greatest))
  end
  return tolerance_for(greatest)
end

--- The same for what `settings` add, and for the virial too.
---@param model Model
---@param settings table
---@param has_torque? boolean only the diagonal of the virial is then a derivative
function biasing.check_derivatives(model, settings, has_torque)
  local plain, biased = biasing.load(model):evaluate(), biasing.load(model, settings):evaluate()
  local exact = biasing.load(model, settings, simulation.ON_CPU)
  local tolerance = biasing.check_forces(model, biased, exact)
  for component, axes in pairs(reference.COMPONENTS) do
    local function energy_under(strain)
      local box = model.cell and strained(model.cell.axes, axes[1], axes[2], strain)
      local sim = exact
      if box then sim = biasing.load(model, simulation.merge(settings, { ["system.box"] = box }), simulation.ON_CPU) end
      sim:set_positions(strained(model.positions, axes[1], axes[2], strain))
      return added_energy(sim, plain.terms)
    end
    if axes[1] == axes[2] or not has_torque then
      test.near("the added virial " .. component, biased.virial[component] - plain.virial[component],
                -reference.derivative(energy_under, STEP), tolerance)
    end
  end
end

--- The rows of a file of the output `variables`, by the names in its header.
---@param path string
---@return table<string, number>[]
function biasing.samples(path)
  local names, rows = {}, {}
  for line in io.lines(path) do
    local words = {}
    for word in line:gmatch("[^#%s]+") do words[#words + 1] = word end
    if words[1] == "time" then
      names = words
    elseif not line:find("^#") then
      assert(#words == #names, line)
      rows[#rows + 1] = {}
      for k, name in ipairs(names) do rows[#rows][name] = assert(tonumber(words[k]), line) end
    end
  end
  return rows
end

return biasing
