-- restraints.lua: position restraints on a selection.
local Cell = require "support.cell"
local Model = require "support.model"
local amber = require "support.amber"
local files = require "support.files"
local reference = require "support.reference"
local simulation = require "support.simulation"
local systems = require "support.systems"
local test = require "support.test"
local vector = require "support.vector"

local K = 400 -- kJ/mol/nm^2
local CELL = Cell.new({ 2.6, 2.7, 2.8 }, { 80, 105, 70 })
local SHIFTS = { { 0.1, -0.05, 0.02 }, { -0.03, 0.08, 0.1 }, { 0.06, 0.02, -0.12 }, { -0.1, 0.04, 0.05 }, { 0, 0, 0 } }
--- Two molecules of two atoms about a corner of the box, and an atom that is left free.
local PLACES = { { -0.2, -0.1, 0.1 }, { 0.2, 0.1, -0.1 }, { 0.1, 0.5, -0.2 }, { -0.1, 0.7, 0.2 }, { 1, 1, 1 } }
local TOLERANCE = test.by_precision(2e-3, 1e-4)

--- The atoms, wrapped one by one into the cell. Their bonds have no strength.
local function model_at(places, cell)
  local model = Model.new(cell)
  for _, place in ipairs(places) do
    local middle = cell and vector.combine(cell.axes, { 0.5, 0.5, 0.5 })
    model:add_atom(systems.POINT, 0, cell and vector.plus(middle, cell:separation(place, middle)) or place)
  end
  for first = 1, 3, 2 do model:add_term("bonds", { first, first + 1, k = 0, rest = 0.45 }) end
  return model
end

local function map(list, change)
  local result = {}
  for k, item in ipairs(list) do result[k] = change(item, k) end
  return result
end

local SHIFTED = map(PLACES, function(place, k) return vector.plus(place, SHIFTS[k]) end)

local function restrained(keys)
  local item = simulation.merge({ type = "position-restraint", atoms = "index 1 to 4", k = K .. " kJ/mol/nm^2" }, keys)
  return { ["forcefield.terms"] = { item } }
end

local function reference_file(cell)
  return files.write(files.new_name("reference") .. ".rst7", amber.restart(model_at(PLACES, cell)))
end

--- The energy of `places`, where the box has been stretched by `factor` along x.
local function energy_of(places, scaling, factor)
  local energy = 0
  for k = 1, 4 do
    local bodies = { atoms = { k, k }, molecules = { k - (k + 1) % 2, k + k % 2 }, centre = { 1, 4 } }
    local first, last = table.unpack(bodies[scaling])
    local d = vector.minus(places[k], PLACES[k])
    for n = first, last do d[1] = d[1] - (factor - 1) * PLACES[n][1] / (last - first + 1) end
    energy = energy + K / 2 * vector.dot(d, d)
  end
  return energy
end

local function stretched(points, factor) return map(points, function(p) return { factor * p[1], p[2], p[3] } end) end

for _, scaling in ipairs { "centre", "molecules", "atoms" } do
  test.long_case("references follow the box by their " .. scaling .. ", with a virial to match", function()
    local places, cell = stretched(SHIFTED, 1.1), Cell.of_axes(stretched(CELL.axes, 1.1))
    local settings = restrained { reference = reference_file(CELL), scaling = scaling }
    local result = simulation.load(model_at(places, cell), settings):evaluate()
    test.near("the energy", result.terms.restraint, energy_of(places, scaling, 1.1), TOLERANCE)
    local slope = reference.derivative(function(strain)
      return energy_of(stretched(places, 1 + strain), scaling, 1.1 * (1 + strain))
    end, 1e-5)
    test.near("the virial", result.virial.xx, -slope, TOLERANCE)
    test.equal("the force on the free atom", vector.length(result.forces[5]), 0)
  end)
end

for _, cell in ipairs { CELL, false } do
  test.long_case("the input is the reference, " .. (cell and "across the boundary" or "with no box"), function()
    local sim = simulation.load(model_at(PLACES, cell or nil), restrained {})
    sim:set_positions(SHIFTED)
    local result = sim:evaluate()
    test.near("the energy", result.terms.restraint, energy_of(SHIFTED, "atoms", 1), TOLERANCE)
    local expected = map(SHIFTS, function(shift) return vector.times(-K, shift) end)
    test.at_most("the force error", select(2, vector.deviation(result.forces, expected)), TOLERANCE)
  end)
end

test.long_case("items add up, each with its own axes and radius", function()
  local settings = restrained { atoms = "index 1", axes = "z" }
  settings["forcefield.terms"][2] =
    { type = "position-restraint", atoms = "index 2 3", k = "1 kcal/mol/A^2", axes = "xy", radius = "0.7 A" }
  local sim = simulation.load(model_at(PLACES, CELL), settings)
  sim:set_positions(SHIFTED)
  local expected = K / 2 * 0.02 ^ 2 + 418.4 / 2 * (math.sqrt(0.03 ^ 2 + 0.08 ^ 2) - 0.07) ^ 2
  test.near("the energy", sim:evaluate().terms.restraint, expected, 1e-5)
end)

test.long_case("k follows its schedule", function()
  local k = { from = K .. " kJ/mol/nm^2", to = "0 kJ/mol/nm^2", over = "40 steps" }
  local sim = simulation.load(model_at(PLACES, CELL), simulation.merge(simulation.LEAPFROG, restrained { k = k }))
  sim:set_positions(SHIFTED)
  for _, share in ipairs { 0.25, 0 } do
    sim:run(30)
    test.near("the energy", sim:energy().restraint, share * energy_of(sim:positions(), "atoms", 1), TOLERANCE)
  end
end)

for _, barostat in ipairs { simulation.BAROSTAT, simulation.MONTE_CARLO } do
  test.long_case("held molecules keep their shape as " .. barostat["barostat.type"] .. " shrinks the box", function()
    local sim = simulation.load(model_at(PLACES, CELL), simulation.merge(simulation.LANGEVIN, barostat, restrained {}, {
      ["integrator.temperature"] = "0 K", ["barostat.pressure"] = { from = "3000 bar", to = "0 bar", over = "6 ps" },
      ["barostat.every"] = "100 steps",
    }))
    sim:run("12 ps")
    local cell, positions = Cell.of_axes(sim:box()), sim:positions()
    test.at_most("the volume", cell.volume, 0.9 * CELL.volume)
    for k = 2, 4 do
      local error = vector.minus(cell:separation(positions[k], positions[1]), vector.minus(PLACES[k], PLACES[1]))
      test.at_most("the distortion", vector.length(error), 1e-3)
    end
  end)
end

test.long_case("the references of an endless molecule stretch with the box", function()
  local function ring(edge)
    local model = Model.new(Cell.new { edge, 2, 2 })
    for k = 1, 4 do model:add_atom(systems.POINT, 0, { edge * k / 4, 1, 1 }) end
    for k = 1, 4 do model:add_term("bonds", { k, k % 4 + 1, k = 0, rest = 0.5 }) end
    return model
  end
  local sim = simulation.load(ring(2.4), restrained { reference = files.write("ring.rst7", amber.restart(ring(2))) })
  test.at_most("the energy", sim:evaluate().terms.restraint, 1e-8)
end)

test.long_case("a missing k and a wrong reference are refused", function()
  local function refuse(settings, ...)
    test.raises(function() simulation.load(model_at(PLACES, CELL), settings) end, ...)
  end
  refuse({ ["forcefield.terms"] = { { type = "position-restraint", atoms = "all" } } }, "'k' is missing")
  refuse(restrained { atoms = "name ZZ" }, "atoms")
  refuse(restrained { reference = "absent.rst7" }, "reference", "cannot open")
  refuse(restrained { reference = files.write("notes.txt", "no coordinates\n") }, "no known format")
  refuse(restrained { reference = amber.write(systems.water(2)).coordinates }, "rst7:2:", "24 atoms")
end)

test.finish()
