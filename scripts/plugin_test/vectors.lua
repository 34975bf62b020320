-- vectors.lua: lists of {x, y, z}.
local vectors = {}

---@param list orrery.Vector[]
---@param change fun(v: orrery.Vector): orrery.Vector
---@return orrery.Vector[]
function vectors.map(list, change)
  local changed = {}
  for k, v in ipairs(list) do changed[k] = change(v) end
  return changed
end

---The greatest distance between two lists, or from zero if there is no second. NaN counts as infinite.
---@param first orrery.Vector[]
---@param second? orrery.Vector[]
---@return number
function vectors.farthest(first, second)
  local greatest = 0
  for k, a in ipairs(first) do
    local b = second and second[k] or { 0, 0, 0 }
    local distance = math.sqrt((a[1] - b[1]) ^ 2 + (a[2] - b[2]) ^ 2 + (a[3] - b[3]) ^ 2)
    greatest = math.max(greatest, distance == distance and distance or math.huge)
  end
  return greatest
end

---Turns by 1 rad about z and then by 2 rad about x.
---@param v orrery.Vector
---@return orrery.Vector
function vectors.turn(v)
  local x, y = v[1] * math.cos(1) - v[2] * math.sin(1), v[1] * math.sin(1) + v[2] * math.cos(1)
  return { x, y * math.cos(2) - v[3] * math.sin(2), y * math.sin(2) + v[3] * math.cos(2) }
end

---Moves every coordinate by up to `reach`, in the same way each time.
---@param list orrery.Vector[]
---@param reach number
---@return orrery.Vector[]
function vectors.shake(list, reach)
  math.randomseed(1)
  local function shaken(value) return value + reach * (2 * math.random() - 1) end
  return vectors.map(list, function(v) return { shaken(v[1]), shaken(v[2]), shaken(v[3]) } end)
end

return vectors
