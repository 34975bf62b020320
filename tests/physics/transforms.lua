-- transforms.lua: replicate and hydrogen_mass.
local Cell = require "support.cell"
local Model = require "support.model"
local simulation = require "support.simulation"
local systems = require "support.systems"
local test = require "support.test"
local vector = require "support.vector"

local function check_copies(model, counts, settings, force_error)
  local original = simulation.load(model, settings):evaluate()
  local tiled = simulation.load(model, simulation.merge(settings, { ["system.replicate"] = counts })):evaluate()
  local copies, atoms = counts[1] * counts[2] * counts[3], #model.kinds
  test.equal("the atom count", #tiled.forces, copies * atoms)
  for copy = 0, copies - 1 do
    local forces = table.move(tiled.forces, copy * atoms + 1, (copy + 1) * atoms, 1, {})
    test.at_most("the RMS difference in copy " .. copy + 1, vector.deviation(forces, original.forces), force_error)
  end
  for name, energy in pairs(original.terms) do
    test.near("the " .. name .. " energy of a copy", tiled.terms[name] / copies, energy, 0.1 * force_error * atoms)
  end
end

test.long_case("every copy of a solution has the original's forces, even of molecules split by a face", function()
  local model = systems.solution(Cell.new({ 1.4, 1.5, 1.6 }, { 80, 105, 70 }))
  for atom, position in ipairs(model.positions) do
    model.positions[atom] = model.cell:separation(position, { 0.7, 0, 0 })
  end
  check_copies(model, { 2, 1, 3 }, { ["electrostatics.force_error"] = "0.02 kJ/mol/nm" }, 0.04)
end)

test.case("a chain that closes through the boundary is joined to its copies", function()
  local model = Model.new(Cell.new(1.25))
  math.randomseed(1)
  for link = 1, 8 do
    model:add_atom(systems.CARBON, 0, vector.plus({ link * 1.25 / 8, 0, 0 }, vector.normal(), 0.01))
  end
  for link = 1, 8 do
    model:add_term("bonds", { link, link % 8 + 1, k = 2e4, rest = 0.15 })
    model:add_term("angles", { link, link % 8 + 1, (link + 1) % 8 + 1, k = 100, rest = 2.5 })
  end
  check_copies(model, { 3, 2, 1 }, {}, 0.01)
end)

--- Each atom's mass, from the velocity that its force gives it in one step from rest.
local function measure_masses(model, settings)
  local short_steps = { ["integrator.timestep"] = "0.5 fs" }
  local sim = simulation.load(model, simulation.merge(simulation.LEAPFROG, short_steps, settings))
  local forces, masses = sim:evaluate().forces, {}
  sim:run(1)
  for atom, velocity in ipairs(assert(sim:velocities())) do
    masses[atom] = 0.0005 * vector.length(forces[atom]) / vector.length(velocity)
  end
  return masses
end

local HEAVY_HYDROGEN = { ["system.hydrogen_mass"] = "3.024 u" }

test.case("hydrogen_mass takes each hydrogen's gain from its heavy atom", function()
  local model, expected = Model.new(), {}
  math.randomseed(1)
  systems.add_chain(model, { 0, 0, 0 }, { 3, 2, 1, 0, 2, 3 })
  for atom, kind in ipairs(model.kinds) do expected[atom] = kind.mass end
  for _, bond in ipairs(model.bonds) do
    if model.kinds[bond[2]].element == 1 then
      expected[bond[1]], expected[bond[2]] = expected[bond[1]] - (3.024 - 1.008), 3.024
    end
  end
  local repartitioned = model:with { kinds = {} }
  for atom, kind in ipairs(model.kinds) do
    repartitioned.kinds[atom] = simulation.merge(kind, { mass = expected[atom] })
  end
  for _, input in ipairs { model, repartitioned } do
    local masses = measure_masses(input, simulation.merge(simulation.FLEXIBLE, HEAVY_HYDROGEN))
    for atom, mass in ipairs(expected) do test.near("the mass of atom " .. atom, masses[atom], mass, 1e-4 * mass) end
  end
end)

test.long_case("hydrogen_mass leaves rigid water alone", function()
  local water, states = simulation.equilibrated(systems.water(4)), {}
  for k, settings in ipairs { {}, HEAVY_HYDROGEN } do
    local sim = simulation.load(water, simulation.merge(simulation.LEAPFROG, settings))
    sim:run(10)
    states[k] = simulation.bits(sim)
  end
  assert(states[1] == states[2], "the runs differ")
end)

test.long_case("more atoms than 32-bit indices allow are refused", function()
  local loaded, message = pcall(simulation.load, systems.water(4), { ["system.replicate"] = { 50, 50, 50 } })
  assert(not loaded, "the system was accepted")
  test.mentions(tostring(message), "24000000 atoms, more than the limit")
end)

test.finish()
