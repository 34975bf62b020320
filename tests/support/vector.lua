-- vector.lua: arithmetic on {x, y, z}, and on lists of them.
local vector = {}

---@alias Vector number[]

--- a + factor b; the factor defaults to 1.
---@param a Vector
---@param b Vector
---@param factor? number
---@return Vector
function vector.plus(a, b, factor)
  factor = factor or 1
  return { a[1] + factor * b[1], a[2] + factor * b[2], a[3] + factor * b[3] }
end

---@param a Vector
---@param b Vector
---@return Vector
function vector.minus(a, b) return vector.plus(a, b, -1) end

---@param factor number
---@param a Vector
---@return Vector
function vector.times(factor, a) return { factor * a[1], factor * a[2], factor * a[3] } end

---@param a Vector
---@param b Vector
---@return number
function vector.dot(a, b) return a[1] * b[1] + a[2] * b[2] + a[3] * b[3] end

---@param a Vector
---@param b Vector
---@return Vector
function vector.cross(a, b)
  return { a[2] * b[3] - a[3] * b[2], a[3] * b[1] - a[1] * b[3], a[1] * b[2] - a[2] * b[1] }
end

---@param a Vector
---@return number
function vector.length(a) return math.sqrt(vector.dot(a, a)) end

---@param a Vector
---@return Vector
function vector.unit(a) return vector.times(1 / vector.length(a), a) end

--- The sum of weights[k] axes[k], such as a position from box fractions.
---@param axes Vector[]
---@param weights Vector
---@return Vector
function vector.combine(axes, weights)
  return vector.plus(vector.plus(vector.times(weights[1], axes[1]), axes[2], weights[2]), axes[3], weights[3])
end

--- To the 10^-8 nm that a coordinate file holds.
---@param a Vector
---@return Vector
function vector.rounded(a)
  local rounded = {}
  for k = 1, 3 do rounded[k] = (a[k] * 1e8 + 0.5) // 1 / 1e8 end
  return rounded
end

--- A vector of standard normal deviates.
---@return Vector
function vector.normal()
  local drawn = {}
  for k = 1, 3 do drawn[k] = math.sqrt(-2 * math.log(1 - math.random())) * math.cos(2 * math.pi * math.random()) end
  return drawn
end

--- Right-handed axes, turned at random.
---@return Vector[]
function vector.random_axes()
  local x = vector.unit(vector.normal())
  local y = vector.unit(vector.cross(x, vector.normal()))
  return { x, y, vector.cross(x, y) }
end

--- The RMS and the greatest distance between two lists. With no second list, from zero.
---@param first Vector[]
---@param second? Vector[]
---@return number rms
---@return number greatest
function vector.deviation(first, second)
  assert(not second or #first == #second, "the lists differ in length")
  local squares, greatest = 0, 0
  for k, a in ipairs(first) do
    local distance = vector.length(second and vector.minus(a, second[k]) or a)
    squares = squares + distance ^ 2
    if distance > greatest or distance ~= distance then greatest = distance end
  end
  return math.sqrt(squares / #first), greatest
end

--- The lists' exact bits.
---@param ... Vector[]
---@return string
function vector.bits(...)
  local words = {}
  for _, list in ipairs { ... } do
    for _, a in ipairs(list) do words[#words + 1] = string.pack("ddd", a[1], a[2], a[3]) end
  end
  return table.concat(words)
end

return vector
