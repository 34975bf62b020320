-- charmm_terms.lua: Urey-Bradley terms, harmonic impropers, CMAP and 12-6-4 pairs, against their formulas.
local Model = require "support.model"
local amber = require "support.amber"
local charmm = require "support.charmm"
local files = require "support.files"
local orrery = require "orrery"
local prmtop = require "support.prmtop"
local reference = require "support.reference"
local simulation = require "support.simulation"
local test = require "support.test"
local vector = require "support.vector"

--- The sums for `terms`, a function from positions in angstroms to energies in kcal/mol.
local function sums_of(terms, points)
  local sums = reference.sums { positions = points }
  for name, energy in pairs(terms(points)) do sums:add_energy(name, charmm.KCAL * energy) end
  for atom, point in ipairs(points) do
    for axis, start in ipairs(point) do
      sums.forces[atom][axis] = -10 * charmm.KCAL * reference.derivative(function(shift)
        local total = 0
        point[axis] = start + shift
        for _, energy in pairs(terms(points)) do total = total + energy end
        return total
      end, 1e-4)
      point[axis] = start
    end
    sums:add_virial(0.1, point, sums.forces[atom])
  end
  return sums
end

local function evaluate(system)
  return test.closing(orrery.load({ system = system }, simulation.FLEXIBLE, { output = false })):evaluate()
end

local function cmap_entry(types, size)
  return ("%s %d\n%s\n"):format(types, size, table.concat(charmm.grid(size), "\n"))
end

local PARAMETERS = [[
ANGLES
A A A 0 100 30 2.2
IMPROPER
A A A A 4 0 170
CMAP
]] .. cmap_entry("A A A A A A A A", 6) .. cmap_entry("A A A A A A A B", 5) .. [[
NONBONDED
A 0 0 0
B 0 0 0
END
]]

test.case("Urey-Bradley, impropers and CMAP all around both dihedrals", function()
  math.randomseed(5)
  local structure, points = { angles = {}, impropers = {}, cross_terms = {} }, {}
  for atom = 1, 24 do
    local step = atom > 2 and vector.cross(vector.minus(points[atom - 1], points[atom - 2]), vector.normal())
    local direction = vector.unit(step or vector.normal())
    points[atom] = vector.rounded(vector.plus(points[atom - 1] or { 0, 0, 0 }, direction, 1.5))
    structure[atom] = { type = atom == 24 and "B" or "A", at = points[atom] }
  end
  for k = 1, 20 do
    table.move({ k, k + 1, k + 2 }, 1, 3, 3 * k - 2, structure.angles)
    table.move({ k, k + 1, k + 2, k + 3 }, 1, 4, 4 * k - 3, structure.impropers)
    table.move({ k, k + 1, k + 2, k + 3, k + 1, k + 2, k + 3, k + 4 }, 1, 8, 8 * k - 7, structure.cross_terms)
  end
  local expected = sums_of(function(p)
    local terms = { angle = 0, torsion = 0, cmap = 0 }
    for k = 1, 20 do
      local phi, psi = charmm.measure(table.unpack(p, k, k + 3)), charmm.measure(table.unpack(p, k + 1, k + 4))
      terms.angle = terms.angle + 30 * (charmm.measure(p[k], p[k + 2]) - 2.2) ^ 2
      terms.torsion = terms.torsion + 4 * ((phi - math.rad(170) + math.pi) % (2 * math.pi) - math.pi) ^ 2
      terms.cmap = terms.cmap + charmm.surface(k == 20 and 5 or 6, phi, psi)
    end
    return terms
  end, points)
  simulation.compare(evaluate(charmm.write(structure, PARAMETERS)), expected)
end)

test.case("12-6-4 pairs", function()
  local model, points = Model.new(), { { 0, 0, 0 }, { 2.9, 0.4, 0 }, { -1, 3.1, 1 } }
  local ion = { name = "MG", element = 12, mass = 24.305, sigma = 0.25, epsilon = 0.1 }
  local oxygen = { name = "O", element = 8, mass = 16.0, sigma = 0.31, epsilon = 0.6 }
  for atom, point in ipairs(points) do model:add_atom(atom == 1 and ion or oxygen, 0, vector.times(0.1, point)) end
  local system = amber.write(model)
  files.write(system.topology, prmtop.with(amber.topology(model), { { "LENNARD_JONES_CCOEF", 0.0, 130.0, 7.0 } }))
  simulation.compare(evaluate(system), sums_of(function(p)
    local vdw = 0
    for _, pair in ipairs { { 1, 2, 130 }, { 1, 3, 130 }, { 2, 3, 7 } } do
      local c12, c6 = model:lennard_jones(model.kinds[pair[1]], model.kinds[pair[2]])
      local r = charmm.measure(p[pair[1]], p[pair[2]])
      vdw = vdw + (c12 / (r / 10) ^ 12 - c6 / (r / 10) ^ 6) / charmm.KCAL - pair[3] / r ^ 4
    end
    return { vdw = vdw }
  end, points))
end)

test.finish()
