-- cell.lua: periodic boxes.
local vector = require "support.vector"

---@class Cell
---@field lengths Vector nm
---@field angles Vector alpha, beta and gamma, in degrees
---@field axes Vector[] a, b and c
---@field duals Vector[] duals[i] . axes[j] is 1 if i = j, else 0
---@field volume number
local Cell = {}
Cell.__index = Cell

--- The angles of a truncated octahedron, as AMBER writes them.
Cell.OCTAHEDRON = { 109.4712206, 109.4712206, 109.4712206 }

---@param axes Vector[]
---@return Cell
function Cell.of_axes(axes)
  local self = setmetatable({ axes = axes, lengths = {}, angles = {}, duals = {} }, Cell)
  self.volume = vector.dot(axes[1], vector.cross(axes[2], axes[3]))
  for k = 1, 3 do
    local second, third = axes[k % 3 + 1], axes[(k + 1) % 3 + 1]
    self.lengths[k] = vector.length(axes[k])
    self.angles[k] = math.deg(math.acos(vector.dot(vector.unit(second), vector.unit(third))))
    self.duals[k] = vector.times(1 / self.volume, vector.cross(second, third))
  end
  return self
end

---@param lengths Vector|number
---@param angles? Vector right angles by default
---@return Cell
function Cell.new(lengths, angles)
  if type(lengths) == "number" then lengths = { lengths, lengths, lengths } end
  local cosines = {}
  for k = 1, 3 do cosines[k] = angles and math.cos(math.rad(angles[k])) or 0 end
  local by = math.sqrt(1 - cosines[3] ^ 2)
  local cy = (cosines[1] - cosines[2] * cosines[3]) / by
  return Cell.of_axes {
    { lengths[1], 0, 0 },
    vector.times(lengths[2], { cosines[3], by, 0 }),
    vector.times(lengths[3], { cosines[2], cy, math.sqrt(1 - cosines[2] ^ 2 - cy ^ 2) }),
  }
end

--- The least distance between opposite faces.
---@return number
function Cell:width()
  local _, longest = vector.deviation(self.duals)
  return 1 / longest
end

--- From `from` to the nearest image of `to`, provided that one lies within half the width.
---@param to Vector
---@param from Vector
---@return Vector
function Cell:separation(to, from)
  local x, y, z = to[1] - from[1], to[2] - from[2], to[3] - from[3]
  for k = 1, 3 do
    local dual, axis = self.duals[k], self.axes[k]
    local turns = (dual[1] * x + dual[2] * y + dual[3] * z + 0.5) // 1
    x, y, z = x - turns * axis[1], y - turns * axis[2], z - turns * axis[3]
  end
  return { x, y, z }
end

return Cell
