-- terms.lua: each term of the force field against its formula.
local Cell = require "support.cell"
local Model = require "support.model"
local reference = require "support.reference"
local simulation = require "support.simulation"
local systems = require "support.systems"
local test = require "support.test"
local vector = require "support.vector"

local function check_in_vacuum(model)
  simulation.compare(simulation.load(model, simulation.FLEXIBLE):evaluate(), reference.evaluate(model))
end

--- Four uncharged atoms whose dihedral angle is `phi`.
local function quartet(phi)
  local model = Model.new()
  local far = { 0.14 * math.cos(phi), 0.14 * math.sin(phi), 0.2 }
  for _, place in ipairs { { 0.13, 0, -0.06 }, { 0, 0, 0 }, { 0, 0, 0.15 }, far } do
    model:add_atom(systems.CARBON, 0, place)
  end
  model:exclude { 1, 2, 3, 4 }
  return model
end

test.case("a bond", function()
  local model = quartet(1)
  model:add_term("bonds", { 2, 3, k = 2e5, rest = 0.14 })
  test.near("the energy", simulation.load(model):evaluate().potential, 10, test.by_precision(1e-4, 1e-6))
  check_in_vacuum(model)
end)

test.case("acute, obtuse and nearly straight angles", function()
  for _, theta in ipairs { 0.3, 1.9, 3.1 } do
    local model = quartet(1)
    model.positions[1] = vector.rounded { 0, 0.125 * math.sin(theta), 0.125 * math.cos(theta) }
    model:add_term("angles", { 1, 2, 3, k = 400, rest = 2 })
    check_in_vacuum(model)
  end
end)

test.case("an exactly straight angle has its energy and no force", function()
  local model = quartet(1)
  model.positions[1] = { 0, 0, -0.125 }
  model:add_term("angles", { 1, 2, 3, k = 400, rest = 3 })
  local result = simulation.load(model):evaluate()
  test.near("the energy", result.potential, 200 * (math.pi - 3) ^ 2, 1e-4)
  test.equal("the RMS force", vector.deviation(result.forces), 0)
end)

test.case("torsions all the way round, with IUPAC's sign", function()
  for n, phi in ipairs { 0, 1, math.pi / 2, math.pi, -2.5, -0.4 } do
    local model = quartet(phi)
    model:add_term("torsions", { 1, 2, 3, 4, k = 8, n = n, phase = 0.7 })
    local result = simulation.load(model):evaluate()
    test.near("the energy", result.potential, 8 * (1 + math.cos(n * phi - 0.7)), 1e-4)
    simulation.compare(result, reference.evaluate(model))
  end
end)

test.case("a 1-4 pair is scaled by its own divisors, and counted once", function()
  local model = quartet(2)
  model.charges = { 0.4, 0, 0, -0.3 }
  model:add_term("torsions", { 1, 2, 3, 4, k = 0, n = 1, phase = 0, scee = 1.5, scnb = 3 })
  model:add_term("torsions", { 1, 2, 3, 4, k = 2, n = 3, phase = 0 })
  check_in_vacuum(model)
end)

test.case("the Lennard-Jones minimum is -epsilon", function()
  local model = Model.new()
  model:add_atom(systems.ARGON, 0, { 0, 0, 0 })
  model:add_atom(systems.ARGON, 0, { 0, 2 ^ (1 / 6) * systems.ARGON.sigma, 0 })
  local result = simulation.load(model):evaluate()
  test.near("the energy", result.potential, -systems.ARGON.epsilon, 2e-6)
  test.at_most("the force", vector.deviation(result.forces), 1e-3)
end)

test.case("a droplet with every term, and an edited pair of types", function()
  local model = systems.solution()
  model.overrides["NA OW"] = { 3e-7, 5e-3 }
  check_in_vacuum(model)
end)

test.case("terms that constraints replace add no energy", function()
  local model, heavy_bonds = systems.solution(), {}
  for _, bond in ipairs(model.bonds) do
    if model.kinds[bond[2]].element ~= 1 then table.insert(heavy_bonds, bond) end
  end
  simulation.compare(simulation.load(model):evaluate(), reference.evaluate(model:with { bonds = heavy_bonds }))
end)

local function uncharged_solution()
  local model = systems.solution(Cell.new({ 1.4, 1.5, 1.6 }, { 80, 105, 70 }))
  for atom in ipairs(model.charges) do model.charges[atom] = 0 end
  return model
end

test.case("terms reach through the faces of a skewed box", function()
  local model = uncharged_solution()
  local expected = reference.evaluate(model, { cutoff = simulation.CUTOFF })
  local sim = simulation.load(model, simulation.merge(simulation.FLEXIBLE, simulation.NO_TAIL))
  local scattered = {}
  for atom, position in ipairs(model.positions) do
    local image = { math.random(-2, 2), math.random(-2, 2), math.random(-2, 2) }
    scattered[atom] = vector.plus(position, vector.combine(model.cell.axes, image))
  end
  sim:set_positions(scattered)
  simulation.compare(sim:evaluate(), expected)
end)

--- The textbook tail of the energy, what a shift takes from the pairs within the cutoff, and the tail of P V.
local function tails(model)
  local beyond, within, pressure, cutoff = 0, 0, 0, simulation.CUTOFF
  for _, first in ipairs(model.kinds) do
    for _, second in ipairs(model.kinds) do
      local c12, c6 = model:lennard_jones(first, second)
      local repulsion, attraction = c12 / cutoff ^ 9, c6 / cutoff ^ 3
      beyond = beyond + repulsion / 9 - attraction / 3
      within = within + (repulsion - attraction) / 3
      pressure = pressure + 4 * repulsion / 9 - 2 * attraction / 3
    end
  end
  local factor = 2 * math.pi / model.cell.volume
  return factor * beyond, factor * within, factor * pressure
end

for _, modifier in ipairs { "none", "potential-shift" } do
  test.case("the dispersion correction with the modifier " .. modifier, function()
    local model, shifted = uncharged_solution(), modifier ~= "none"
    local expected = reference.evaluate(model, { cutoff = simulation.CUTOFF, shifted = shifted })
    local beyond, within, pressure = tails(model)
    expected:add_energy("vdw", shifted and beyond + within or beyond)
    expected:add_isotropic_virial(pressure)
    local settings = simulation.merge(simulation.FLEXIBLE, { ["forcefield.vdw_modifier"] = modifier })
    simulation.compare(simulation.load(model, settings):evaluate(), expected)
  end)
end

test.finish()
