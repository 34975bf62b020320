-- model.lua: a molecular system in Orrery's units, as tests build it and as the reference sums read it.
local vector = require "support.vector"

---@class Kind
---@field name string
---@field element integer
---@field mass number
---@field sigma number
---@field epsilon number

---@class Model
---@field cell? Cell
---@field kinds Kind[] by atom
---@field charges number[]
---@field positions Vector[]
---@field velocities? Vector[]
---@field residues {name: string, first: integer}[]
---@field bonds table[] two atoms, k and rest
---@field angles table[] three atoms, k and rest
---@field torsions table[] four atoms, k, n and phase; scee and scnb if the ends are a 1-4 pair
---@field excluded table<integer, boolean>[] by the earlier atom
---@field overrides table<string, number[]> c12 and c6 for "NAME NAME", in place of the mixing rule
---@field radii? number[] this and the next are for implicit solvent
---@field screens? number[]
local Model = {}
Model.__index = Model

---@param cell? Cell
---@return Model
function Model.new(cell)
  return setmetatable({ cell = cell, kinds = {}, charges = {}, positions = {}, residues = {}, bonds = {}, angles = {},
                        torsions = {}, excluded = {}, overrides = {} }, Model)
end

--- The atoms that are added next belong to a new residue.
---@param name string
function Model:begin_residue(name)
  table.insert(self.residues, { name = name, first = #self.kinds + 1 })
end

---@param kind Kind
---@param charge number
---@param position Vector
---@return integer atom
function Model:add_atom(kind, charge, position)
  local atom = #self.kinds + 1
  if #self.residues == 0 then self:begin_residue("MOL") end
  self.kinds[atom], self.charges[atom], self.excluded[atom] = kind, charge, {}
  self.positions[atom] = vector.rounded(position)
  return atom
end

--- Excludes every pair of these atoms.
---@param atoms integer[]
function Model:exclude(atoms)
  for _, first in ipairs(atoms) do
    for _, second in ipairs(atoms) do
      if first < second then self.excluded[first][second] = true end
    end
  end
end

---@param list "bonds"|"angles"|"torsions"
---@param term table
function Model:add_term(list, term)
  table.insert(self[list], term)
  self:exclude(term)
end

---@param first Kind
---@param second Kind
---@return number c12
---@return number c6
function Model:lennard_jones(first, second)
  local override = self.overrides[first.name .. " " .. second.name] or self.overrides[second.name .. " " .. first.name]
  if override then return override[1], override[2] end
  local sigma, epsilon = (first.sigma + second.sigma) / 2, math.sqrt(first.epsilon * second.epsilon)
  return 4 * epsilon * sigma ^ 12, 4 * epsilon * sigma ^ 6
end

--- From one place to the nearest image of another.
---@param to Vector
---@param from Vector
---@return Vector
function Model:between(to, from) return self.cell and self.cell:separation(to, from) or vector.minus(to, from) end

--- The same for two atoms.
---@param to integer
---@param from integer
---@return Vector
function Model:separation(to, from) return self:between(self.positions[to], self.positions[from]) end

--- A copy that shares all but the given fields.
---@param changes table
---@return Model
function Model:with(changes)
  local copy = setmetatable({}, Model)
  for key, value in pairs(self) do copy[key] = value end
  for key, value in pairs(changes) do copy[key] = value end
  return copy
end

return Model
