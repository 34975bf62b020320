-- files.lua: whole files, in the scratch folder that tests/run makes.
local files = {}

local names_given = 0

--- A name that no earlier call gave.
---@param stem string
---@return string
function files.new_name(stem)
  names_given = names_given + 1
  return stem .. names_given
end

---@param path string
---@return string
function files.read(path)
  local file <close> = assert(io.open(path, "rb"))
  return file:read("a")
end

---@param path string
---@param text string
---@return string path
function files.write(path, text)
  local file = assert(io.open(path, "wb"))
  assert(file:write(text))
  assert(file:close())
  return path
end

---@param path string
---@return boolean
function files.exists(path)
  local file <close> = io.open(path, "rb")
  return file ~= nil
end

return files
