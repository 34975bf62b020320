-- The module `orrery.keys`: reads the keys that several protocols have. Call its functions in `prepare`.
local keys = {}

---@class orrery.Variable
---@field name string in the simulations
---@field label string in results
---@field unit string empty if it has none
---@field period? number
---@field definition? table if the run file's `variables` lacks it

---@type orrery.Key
keys.SAMPLE_EVERY = { name = "sample_every", type = "interval", default = "50 steps",
                      help = "Interval between samples" }
---@type orrery.Key
keys.BIN_WIDTH = { name = "bin_width", type = "tree", optional = true,
                   help = "Of the bins of pmf.csv, for each variable" }

--- A folder holds 1,000 files and simulations, and each simulation also has a file of samples there.
local MOST_SIMULATIONS = 480

---@type orrery.Key
keys.COPIES = { name = "copies", type = "integer", default = "1", at_least = "1", at_most = tostring(MOST_SIMULATIONS),
                help = "Independent runs" }

local function is_list(value) return type(value) == "table" and value[1] ~= nil end

---The overrides that define the variables.
---@param variables orrery.Variable[]
---@return table<string, any>
function keys.definitions(variables)
  local overrides = {}
  for _, variable in ipairs(variables) do overrides["variables." .. variable.name] = variable.definition end
  return overrides
end

---Reads the key `variable`: a name, a definition, or a list of those.
---@param file orrery.RunFile
---@param most integer
---@return orrery.Variable[]
function keys.variables(file, most)
  local given, variables = file.get "protocol.variable", {}
  local items = is_list(given) and given or { given } --[[@as table]]
  if #items > most then file.reject("protocol.variable", ("this protocol takes at most %d"):format(most)) end
  for place, item in ipairs(items) do
    variables[place] = { name = item, label = item }
    if type(item) == "table" then
      if type(item.type) ~= "string" then
        file.reject("protocol.variable", "expected a name, or a definition such as {type: distance, atoms: [1, 2]}")
      end
      local name = item.name or ("%s_%d"):format(item.type, place)
      if file.get("variables." .. name) then
        file.reject("protocol.variable", ("the section 'variables' has a '%s' too"):format(name))
      end
      variables[place] = { name = name, label = item.name or #items == 1 and item.type or name, definition = item }
      item.name = nil
    end
    if place > 1 and variables[place].name == variables[1].name then
      file.reject("protocol.variable", "the variables must differ")
    end
  end
  local known = file.check(keys.definitions(variables)).variables
  for _, variable in ipairs(variables) do
    local facts = known[variable.name]
      or file.reject("protocol.variable", ("the section 'variables' has no '%s'"):format(variable.name))
    variable.unit, variable.period = facts.unit, facts.period
  end
  return variables
end

---Where the key `name` has its value for one variable. With several variables it is a list.
---@param file orrery.RunFile
---@param name string
---@param variables orrery.Variable[]
---@param place integer
---@return string path
function keys.path(file, name, variables, place)
  if #variables == 1 then return name end
  local given = file.get("protocol." .. name)
  if not is_list(given) or #given ~= #variables then
    file.reject("protocol." .. name, ("expected a list of %d, with an item for each variable"):format(#variables))
  end
  return name .. "." .. place
end

---A number above 0 for each variable, or an empty list if the key is absent.
---@param file orrery.RunFile
---@param name string
---@param variables orrery.Variable[]
---@param is_stiffness? boolean an energy over the square of the variable's unit, and not that unit
---@return number[]
function keys.sizes(file, name, variables, is_stiffness)
  local given, sizes = file.get("protocol." .. name), {}
  for place, variable in ipairs(given and variables or {}) do
    local unit, path = variable.unit, is_list(given) and #given == 1 and #variables == 1 and name .. ".1"
    if is_stiffness then
      unit = unit == "" and "kJ/mol" or (unit:find "^%a+$" and "kJ/mol/%s^2" or "kJ/mol/(%s)^2"):format(unit)
    end
    sizes[place] = file.read(path or keys.path(file, name, variables, place), { unit = unit, above = "0 " .. unit })
  end
  return sizes
end

---@class orrery.Series: { [integer]: number } the values, if they were listed
---@field from? number
---@field to? number
---@field count? integer

---Reads a list of rising values, or {from, to, count}.
---@param file orrery.RunFile
---@param path string
---@param key orrery.Key of one value
---@param may_lack_count? boolean
---@return orrery.Series
function keys.series(file, path, key, may_lack_count)
  local given, series = file.get("protocol." .. path), {}
  if type(given) ~= "table" then file.reject("protocol." .. path, "expected a list, or {from, to, count}") end
  for place in ipairs(given --[[@as table]]) do
    series[place] = file.read(path .. "." .. place, key)
    if place > 1 and series[place] <= series[place - 1] then file.reject("protocol." .. path, "the list must rise") end
  end
  if #series == 1 then file.reject("protocol." .. path, "expected at least two values") end
  if #series > 0 then return series end
  file.check_keys(path, "from, to, count")
  series.from, series.to = file.read(path .. ".from", key), file.read(path .. ".to", key)
  series.count = file.read(path .. ".count", { type = "integer", at_least = "2", at_most = "1000",
                                               optional = may_lack_count })
  if series.from == series.to then file.reject("protocol." .. path, "'from' and 'to' must differ") end
  if series.from > series.to then series.from, series.to = series.to, series.from end
  return series
end

---The path of the bath's temperature. Refuses a run file with no bath, or one whose groups have their own temperatures.
---@param file orrery.RunFile
---@return string
function keys.bath(file)
  for place, group in ipairs(file.get "thermostat.groups" or {} --[[@as any]]) do
    if type(group) == "table" and group.temperature then
      file.reject(("thermostat.groups.%d.temperature"):format(place), "this protocol needs one temperature for all")
    end
  end
  if file.get "thermostat.temperature" then return "thermostat.temperature" end
  if not file.get "integrator.temperature" then
    file.reject("protocol", "this protocol needs a thermostat, or the integrator langevin")
  end
  return "integrator.temperature"
end

---Refuses a run file that does not sample one ensemble.
---@param file orrery.RunFile
---@return number temperature
function keys.temperature(file)
  local paths = { keys.bath(file), "barostat.pressure", "barostat.surface_tension" }
  for place, bias in ipairs(file.get "biases" or {} --[[@as any]]) do
    if bias.type == "metadynamics" then file.reject("biases." .. place, "this protocol needs fixed biases") end
    for key in pairs(bias) do paths[#paths + 1] = ("biases.%d.%s"):format(place, key) end
  end
  for _, path in ipairs(paths) do
    if file.get(path .. ".from") then file.reject(path, "this protocol needs a constant, and not a schedule") end
  end
  local temperature = file.check().temperature or 0
  if temperature <= 0 then file.reject(paths[1], "this protocol needs a temperature above 0 K") end
  return temperature
end

---Checks the run file with these overrides, and blames a fault on a key of the protocol.
---@param file orrery.RunFile
---@param path string such as "protocol.solute"
---@param overrides table<string, any>
function keys.try(file, path, overrides)
  local is_sound, fault = pcall(file.check, overrides)
  if not is_sound then file.reject(path, (tostring(fault):gsub("^[^ ]*:%d+: ", ""):gsub("^the protocol: ", ""))) end
end

---Refuses more simulations than a folder can hold.
---@param file orrery.RunFile
---@param count integer
function keys.need_room(file, count)
  if count <= MOST_SIMULATIONS then return end
  file.reject("protocol", ("this makes %d simulations, and at most %d can be run"):format(count, MOST_SIMULATIONS))
end

---Refuses a key that is not a whole number of another's intervals.
---@param file orrery.RunFile
---@param settings table<string, any>
---@param name string
---@param part string
function keys.need_multiple(file, settings, name, part)
  if settings[name] % settings[part] == 0 then return end
  file.reject("protocol." .. name, ("it is %d steps, and must be a multiple of '%s', which is %d"):format(
    settings[name], part, settings[part]))
end

return keys
