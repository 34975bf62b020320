-- plain.lua: plain data, in an order that is the same in every process.
local plain = {}

--- For keys that are neither numbers, strings nor booleans: their place in the order, if they have been given one.
---@type table<any, integer>
plain.ranks = setmetatable({}, { __mode = "k" })

local TYPE_ORDER = { number = 1, string = 2, boolean = 3 }
local OTHER_TYPES = 4

---@param a any
---@param b any
---@return boolean
local function precedes(a, b)
  local order_a, order_b = TYPE_ORDER[type(a)] or OTHER_TYPES, TYPE_ORDER[type(b)] or OTHER_TYPES
  if order_a ~= order_b then return order_a < order_b end
  if order_a == OTHER_TYPES then return (plain.ranks[a] or 0) < (plain.ranks[b] or 0) end
  if order_a == TYPE_ORDER.boolean then return b and not a end
  return a < b
end

local unordered_pairs = pairs

--- Lua's `pairs`, with the keys in rising order.
---@param t table
---@return function
function plain.pairs(t)
  local meta = debug.getmetatable(t)
  if type(t) ~= "table" or meta and meta.__pairs then return unordered_pairs(t) end
  local keys, index = {}, 0
  for key in next, t do keys[#keys + 1] = key end
  table.sort(keys, precedes)
  return function()
    repeat index = index + 1 until keys[index] == nil or rawget(t, keys[index]) ~= nil
    return keys[index], rawget(t, keys[index])
  end
end

---@param value any
---@param path string
---@param pieces string[]
---@param seen table<table, string>
---@return string? fault
local function write(value, path, pieces, seen)
  if TYPE_ORDER[type(value)] then
    pieces[#pieces + 1] = ("%q"):format(value)
    return nil
  end
  if type(value) ~= "table" then return ("%s is a %s"):format(path, type(value)) end
  if getmetatable(value) then return path .. " has a metatable" end
  if seen[value] then return ("%s is the same table as %s"):format(path, seen[value]) end
  seen[value] = path
  pieces[#pieces + 1] = "{"
  for key, item in plain.pairs(value) do
    if not TYPE_ORDER[type(key)] then return ("%s has a %s as a key"):format(path, type(key)) end
    pieces[#pieces + 1] = ("[%q]="):format(key)
    local fault = write(item, TYPE_ORDER[type(item)] and path or path .. "." .. tostring(key), pieces, seen)
    if fault then return fault end
    pieces[#pieces + 1] = ","
  end
  pieces[#pieces + 1] = "}"
  return nil
end

--- Numbers keep every bit.
---@param value table
---@param name string of the table, for the fault
---@return string? text
---@return string? fault
function plain.encode(value, name)
  local pieces = {}
  local fault = write(value, name, pieces, {})
  return not fault and table.concat(pieces) or nil, fault
end

---@param text string from `encode`
---@return table
function plain.decode(text)
  return assert(load("return " .. text, "=the saved progress", "t", {}))()
end

--- Makes `target` equal to `source`, keeping its tables, to which a script's variables may refer.
---@param target table
---@param source table
function plain.assign(target, source)
  for key in next, target do
    if source[key] == nil then target[key] = nil end
  end
  for key, value in next, source do
    if type(value) == "table" and type(target[key]) == "table" then
      plain.assign(target[key], value)
    else
      target[key] = value
    end
  end
end

return plain
