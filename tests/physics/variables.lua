-- variables.lua: each variable's value against its definition, and its forces and virial against finite differences.
local Cell = require "support.cell"
local biasing = require "support.biasing"
local test = require "support.test"
local vector = require "support.vector"

local function range(first, last)
  local atoms = {}
  for atom = first, last do atoms[#atoms + 1] = atom end
  return atoms
end

local CHAIN, METHANE, ION, WATERS = range(1, 32), range(33, 37), 38, range(39, 47)

local function centre(model, atoms)
  local sum, mass = { 0, 0, 0 }, 0
  for _, atom in ipairs(type(atoms) == "number" and { atoms } or atoms) do
    sum, mass = vector.plus(sum, model.positions[atom], model.kinds[atom].mass), mass + model.kinds[atom].mass
  end
  return vector.times(1 / mass, sum)
end

local function link(model, from, to) return vector.minus(centre(model, to), centre(model, from)) end

local function angle(a, b) return math.acos(vector.dot(vector.unit(a), vector.unit(b))) end

local function dihedral(model, points)
  local a, b = link(model, points[1], points[2]), link(model, points[2], points[3])
  local c = link(model, points[3], points[4])
  local size = angle(vector.cross(a, b), vector.cross(b, c))
  return vector.dot(a, vector.cross(b, c)) < 0 and -size or size
end

--- Variables, each with its value in a model whose molecules are whole.
local function of_points(model)
  local across = link(model, CHAIN, METHANE)
  local function distance(component, value)
    return { { type = "distance", atoms = { "resid 1", METHANE }, component = component }, value }
  end
  local twisted = { METHANE, 11, CHAIN, WATERS }
  return {
    between_atoms = { { type = "distance", atoms = { 5, ION } }, vector.length(link(model, 5, ION)) },
    between_centres = distance("xyz", vector.length(across)),
    bend = { { type = "angle", atoms = { ION, CHAIN, 33 } }, angle(link(model, CHAIN, ION), link(model, CHAIN, 33)) },
    phi = { { type = "dihedral", atoms = { 2, 1, 5, 6 } }, dihedral(model, { 2, 1, 5, 6 }) },
    twist = { { type = "dihedral", atoms = twisted }, dihedral(model, twisted) },
  }, {
    along_x = distance("x", across[1]),
    along_z = distance("z", across[3]),
    in_plane = distance("yz", vector.length { 0, across[2], across[3] }),
  }
end

--- Checks the values, and then holds each variable by a spring that is stretched by 0.3.
local function check(model, cases, options)
  local variables, biases, names = {}, {}, {}
  for name in pairs(cases) do names[#names + 1] = name end
  table.sort(names)
  for k, name in ipairs(names) do
    variables[name] = cases[name][1]
    biases[k] = { type = "harmonic", name = "on_" .. name, variable = name, center = cases[name][2] - 0.3, k = 500 }
  end
  local pieces = biasing.wrapped(model)
  local columns = biasing.load(pieces, { variables = variables, biases = biases }):energy()
  for name, case in pairs(cases) do
    test.near(name, columns[name], case[2], test.by_precision(3e-6, 1e-7) * math.max(1, math.abs(case[2])))
    test.near("the energy on " .. name, columns["on_" .. name], 250 * 0.3 ^ 2, test.by_precision(2e-3, 1e-4))
  end
  biasing.check_derivatives(pieces, { variables = variables, biases = biases }, options)
end

for _, shape in ipairs {
  { "a skewed box", biasing.SKEWED, case = test.case },
  { "a rectangular box", Cell.new { 1.7, 1.6, 1.5 }, case = test.long_case },
  { "vacuum", case = test.long_case },
} do
  local model = biasing.model(shape[2])
  local invariant, components = of_points(model)
  shape.case("distances, angles and dihedrals, in " .. shape[1], function() check(model, invariant) end)
  test.long_case("components of a distance, in " .. shape[1], function()
    check(model, components, { diagonal = true })
  end)
end

test.finish()
