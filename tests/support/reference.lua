-- reference.lua: the force field, summed in the plainest way. It shares nothing with the program.
local vector = require "support.vector"

local reference = {}

reference.COULOMB = 138.93545764438198 -- kJ nm/mol/e^2
reference.BOLTZMANN = 0.008314462618153242 -- kJ/mol/K
reference.BAR = 16.6053906717 -- in 1 kJ/mol/nm^3
--- The name and the axes of each component of a virial.
reference.COMPONENTS = { xx = { 1, 1 }, yy = { 2, 2 }, zz = { 3, 3 }, xy = { 1, 2 }, xz = { 1, 3 }, yz = { 2, 3 } }

--- Shaped like the result of sim:evaluate.
---@class Sums
---@field terms table<string, number>
---@field virial table<string, number>
---@field forces Vector[]
local Sums = {}
Sums.__index = Sums

---@param model { positions: Vector[] }
---@return Sums
function reference.sums(model)
  local forces = {}
  for atom = 1, #model.positions do forces[atom] = { 0, 0, 0 } end
  local virial = { xx = 0, yy = 0, zz = 0, xy = 0, xz = 0, yz = 0 }
  return setmetatable({ terms = {}, virial = virial, forces = forces }, Sums)
end

---@param name string
---@param energy number
function Sums:add_energy(name, energy) self.terms[name] = (self.terms[name] or 0) + energy end

--- Adds factor a (x) b to the virial.
---@param factor number
---@param a Vector
---@param b Vector
function Sums:add_virial(factor, a, b)
  for k, axes in pairs(reference.COMPONENTS) do self.virial[k] = self.virial[k] + factor * a[axes[1]] * b[axes[2]] end
end

--- Adds the same amount to xx, yy and zz.
---@param amount number
function Sums:add_isotropic_virial(amount)
  for _, k in ipairs { "xx", "yy", "zz" } do self.virial[k] = self.virial[k] + amount end
end

--- Adds a central interaction.
---@param name string
---@param atoms integer[] the two atoms
---@param apart Vector from the second to the first
---@param energy number
---@param slope number dU/dr
function Sums:add_pair(name, atoms, apart, energy, slope)
  local factor = slope == 0 and 0 or -slope / vector.length(apart)
  self:add_energy(name, energy)
  self.forces[atoms[1]] = vector.plus(self.forces[atoms[1]], apart, factor)
  self.forces[atoms[2]] = vector.plus(self.forces[atoms[2]], apart, -factor)
  self:add_virial(factor, apart, apart)
end

local function angle_between(a, b) return math.atan(vector.length(vector.cross(a, b)), vector.dot(a, b)) end

local formulas = {}

function formulas.bond(term, points)
  return term.k / 2 * (vector.length(vector.minus(points[2], points[1])) - term.rest) ^ 2
end

function formulas.angle(term, points)
  local theta = angle_between(vector.minus(points[1], points[2]), vector.minus(points[3], points[2]))
  return term.k / 2 * (theta - term.rest) ^ 2
end

--- IUPAC's sign: positive if the far bond is turned clockwise, seen along the middle one.
function formulas.torsion(term, points)
  local near, middle = vector.minus(points[2], points[1]), vector.minus(points[3], points[2])
  local far_normal = vector.cross(middle, vector.minus(points[4], points[3]))
  local phi = angle_between(vector.cross(near, middle), far_normal) * (vector.dot(near, far_normal) < 0 and -1 or 1)
  return term.k * (1 + math.cos(term.n * phi - term.phase))
end

--- The derivative of `f` at 0, with an error that goes as step^4.
---@param f fun(x: number): number
---@param step number
---@return number
function reference.derivative(f, step)
  return (8 * (f(step) - f(-step)) - (f(2 * step) - f(-2 * step))) / (12 * step)
end

local function add_listed(sums, model, name, term)
  local points = { { 0, 0, 0 } }
  for k = 2, #term do points[k] = vector.plus(points[k - 1], model:separation(term[k], term[k - 1])) end
  sums:add_energy(name, formulas[name](term, points))
  for k, atom in ipairs(term) do
    local force, point = {}, points[k]
    for axis = 1, 3 do
      local start = point[axis]
      force[axis] = -reference.derivative(function(shift)
        point[axis] = start + shift
        return formulas[name](term, points)
      end, 1e-5)
      point[axis] = start
    end
    sums.forces[atom] = vector.plus(sums.forces[atom], force)
    sums:add_virial(1, point, force)
  end
end

local function add_lennard_jones(sums, model, atoms, apart, scale, shift_at)
  local c12, c6 = model:lennard_jones(model.kinds[atoms[1]], model.kinds[atoms[2]])
  local r = vector.length(apart)
  local energy = c12 / r ^ 12 - c6 / r ^ 6 - (c12 / shift_at ^ 12 - c6 / shift_at ^ 6)
  sums:add_pair("vdw", atoms, apart, scale * energy, scale * (6 * c6 / r ^ 7 - 12 * c12 / r ^ 13))
end

local function add_coulomb(sums, model, atoms, apart, scale)
  local r = vector.length(apart)
  local energy = scale * reference.COULOMB * model.charges[atoms[1]] * model.charges[atoms[2]] / r
  sums:add_pair("coulomb", atoms, apart, energy, -energy / r)
end

--- Every term but the periodic Coulomb sum, which ewald.lua adds. No bond is taken as constrained.
---@param model Model
---@param options? {cutoff: number?, shifted: boolean?}
---@return Sums
function reference.evaluate(model, options)
  local cutoff = options and options.cutoff or math.huge
  local shift_at = options and options.shifted and cutoff or math.huge
  local sums = reference.sums(model)
  for name, terms in pairs { bond = model.bonds, angle = model.angles, torsion = model.torsions } do
    for _, term in ipairs(terms) do add_listed(sums, model, name, term) end
  end
  for _, term in ipairs(model.torsions) do
    if term.scee then
      local ends, apart = { term[1], term[4] }, model:separation(term[1], term[4])
      add_lennard_jones(sums, model, ends, apart, 1 / term.scnb, math.huge)
      add_coulomb(sums, model, ends, apart, 1 / term.scee)
    end
  end
  for first = 1, #model.positions do
    for second = first + 1, #model.positions do
      local apart = model:separation(first, second)
      if vector.dot(apart, apart) < cutoff ^ 2 and not model.excluded[first][second] then
        add_lennard_jones(sums, model, { first, second }, apart, 1, shift_at)
        if not model.cell then add_coulomb(sums, model, { first, second }, apart, 1) end
      end
    end
  end
  return sums
end

return reference
