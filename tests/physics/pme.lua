-- pme.lua: particle-mesh Ewald against a plain Ewald sum and known lattice energies.
local Cell = require "support.cell"
local Model = require "support.model"
local ewald = require "support.ewald"
local reference = require "support.reference"
local simulation = require "support.simulation"
local systems = require "support.systems"
local test = require "support.test"
local vector = require "support.vector"

local DEFAULT_ERROR, TIGHT_ERROR = 0.35, test.by_precision(0.05, 0.001) -- kJ/mol/nm

local function evaluate(model, force_error)
  local settings = simulation.merge(simulation.FLEXIBLE, simulation.NO_TAIL)
  if force_error ~= DEFAULT_ERROR then settings["electrostatics.force_error"] = force_error end
  return simulation.load(model, settings):evaluate()
end

--- The error that an RMS force error allows in an energy: its work over a tenth of a nanometer on every atom.
local function energy_error(model, force_error) return 0.1 * force_error * #model.charges end

local function check(model, ...)
  local expected = ewald.add(reference.evaluate(model, { cutoff = simulation.CUTOFF }), model)
  for _, force_error in ipairs { ... } do
    local result, energy = evaluate(model, force_error), energy_error(model, force_error)
    test.at_most("the RMS force error", vector.deviation(result.forces, expected.forces), force_error)
    simulation.compare(result, expected, { energy = energy, virial = 3 * energy, force = 5 * force_error })
  end
end

local function disordered_salt() return systems.salt(Cell.new(1.4), 4, 0.04) end

test.case("the plain sum gives Madelung's constant", function()
  local salt = systems.salt(Cell.new(1.2), 4, 0)
  local energy = ewald.add(reference.sums(salt), salt).terms.coulomb
  test.near("the constant", -energy * 0.3 / (32 * reference.COULOMB), 1.747564594633, 1e-7)
end)

test.case("water meets the default force_error", function()
  check(simulation.equilibrated(systems.water(4)), DEFAULT_ERROR)
end)

test.long_case("water meets force_error over its range", function()
  check(simulation.equilibrated(systems.water(4)), 2, 0.1, test.by_precision(0.02, 0.001))
end)

test.long_case("a melt meets force_error", function() check(disordered_salt(), DEFAULT_ERROR, TIGHT_ERROR) end)

test.case("a charged solution in a skewed box", function()
  check(systems.solution(Cell.new({ 1.4, 1.5, 1.6 }, { 80, 105, 70 })), DEFAULT_ERROR)
end)

test.long_case("a truncated octahedron, a long box and a slab", function()
  check(systems.solution(Cell.new(1.55, Cell.OCTAHEDRON)), DEFAULT_ERROR, TIGHT_ERROR)
  check(systems.salt(Cell.new { 1.2, 4.2, 1.3 }, { 2, 10, 4 }, 0.04), DEFAULT_ERROR)
  check(systems.water(4):with { cell = Cell.new { 1.248, 1.248, 4 } }, DEFAULT_ERROR)
end)

test.case("excluded pairs at no distance, within the cutoff and beyond it", function()
  local model = disordered_salt()
  model.positions[2] = model.positions[1]
  for _, pair in ipairs { { 1, 2 }, { 5, 6 }, { 9, 30 }, { 11, 32 }, { 17, 38 } } do model:exclude(pair) end
  model.positions[38] = vector.plus(model.positions[17], { 0.52, 0.17, 0.5 })
  test.at_most("the cutoff", simulation.CUTOFF, vector.length(model:separation(38, 17)))
  check(model, TIGHT_ERROR)
end)

test.long_case("rock salt has Madelung's energy", function()
  local salt = systems.salt(Cell.new(1.2), 4, 0)
  local result, expected = evaluate(salt, TIGHT_ERROR), -1.747564594633 * 32 * reference.COULOMB / 0.3
  test.near("the energy", result.potential, expected, energy_error(salt, TIGHT_ERROR))
  test.near("the virial's trace", result.virial.xx + result.virial.yy + result.virial.zz, expected, 1e-4 * -expected)
end)

test.long_case("a lone ion has the energy of Wigner's cubic lattice", function()
  local model = Model.new(Cell.new(1.5))
  model:add_atom(systems.SODIUM, 1, { 0.1, 0.25, 0.7 })
  local result, expected = evaluate(model, TIGHT_ERROR), -2.837297479 / 2 * reference.COULOMB / 1.5
  test.near("the energy", result.potential, expected, 1e-4 * -expected)
  for _, k in ipairs { "xx", "yy", "zz" } do
    test.near("virial " .. k, result.virial[k], expected / 3, 1e-4 * -expected)
  end
end)

test.long_case("the mesh follows a box that changes", function()
  local water = simulation.equilibrated(systems.water(4, 0.37))
  local sim = simulation.load(water, simulation.merge(simulation.LANGEVIN, simulation.NO_TAIL, simulation.BAROSTAT,
                                                      { ["barostat.pressure"] = "1500 bar" }))
  for _ = 1, 2 do
    sim:run(700)
    local now = simulation.snapshot(water, sim):with { bonds = {} }
    local expected = ewald.add(reference.evaluate(now, { cutoff = simulation.CUTOFF }), now)
    local result = sim:evaluate()
    test.at_most("the RMS force error", vector.deviation(result.forces, expected.forces), DEFAULT_ERROR)
    test.near("the energy", result.terms.coulomb, expected.terms.coulomb, energy_error(now, DEFAULT_ERROR))
  end
  test.at_most("the volume", sim:energy().volume, 0.95 * water.cell.volume)
end)

test.finish()
