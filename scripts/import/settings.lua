-- settings.lua: another program's settings. It keeps track of what becomes of each, so that none is dropped unseen.

---@class import.Setting
---@field name string as it was written
---@field text string
---@field line? integer nil for a default
---@field is_settled? boolean it is in the run file, or in the report

---@class import.Settings
---@field path string
---@field given import.Setting[] in the file's order
---@field by_key table<string, import.Setting>
---@field defaults table<string, string>
---@field changes string[] what the run file does differently
---@field remarks { heading: string, names: string[] }[] what it leaves out at no loss
local Settings = {}
Settings.__index = Settings

--- GROMACS and Fortran ignore case, and GROMACS also dashes and underscores.
---@param name string
---@return string
local function key_of(name) return (name:lower():gsub("[-_]", "")) end

---@param path string
---@param defaults table<string, string|number> the program's, for every name that is asked for
---@return import.Settings
function Settings.new(path, defaults)
  local self = setmetatable({ path = path, given = {}, by_key = {}, defaults = {},
      changes = {}, remarks = {} }, Settings)
  for name, value in pairs(defaults) do self.defaults[key_of(name)] = tostring(value) end
  return self
end

--- Refuses the file.
---@param line? integer
---@param format string
---@param ... any
---@return any never
function Settings:reject(line, format, ...)
  error(("%s%s: %s"):format(self.path, line and ":" .. line or "", format:format(...)), 0)
end

--- Adds something that no name will ask for.
---@param name string
---@param text string
---@param line integer
---@return import.Setting
function Settings:add_other(name, text, line)
  self.given[#self.given + 1] = { name = name, text = text, line = line }
  return self.given[#self.given]
end

--- Returns the setting of that name which this one replaces, if any.
---@param name string
---@param text string
---@param line integer
---@return import.Setting?
function Settings:add(name, text, line)
  local earlier = self.by_key[key_of(name)]
  self.by_key[key_of(name)] = self:add_other(name, text, line)
  return earlier
end

--- The file's setting or else the default. It now counts as carried over.
---@param name string
---@return import.Setting
function Settings:take(name)
  local key = key_of(name)
  local setting = self.by_key[key] or { name = name, text = assert(self.defaults[key], name) }
  setting.is_settled = true
  return setting
end

---@param name string
---@return boolean
function Settings:has(name) return self.by_key[key_of(name)] ~= nil end

---@param name string
---@return string[]
function Settings:words(name)
  local words = {}
  for word in self:take(name).text:gmatch("%S+") do words[#words + 1] = word end
  return words
end

---@param word string
---@return number?
local function number_of(word)
  local number = word:find("^[-+.%d][-+.%ddDeE]*$") and tonumber((word:gsub("[dD]", "e")))
  return number and math.abs(number) < math.huge and number or nil
end
Settings.number_of = number_of

--- At least one number.
---@param name string
---@return number[]
function Settings:numbers(name)
  local setting, numbers = self:take(name), {}
  for k, word in ipairs(self:words(name)) do
    numbers[k] = number_of(word) or self:reject(setting.line, "expected a number for %s, but found '%s'", name, word)
  end
  if #numbers == 0 then self:reject(setting.line, "the other settings need a value for %s", name) end
  return numbers
end

---@param name string
---@return number
function Settings:number(name)
  local numbers = self:numbers(name)
  if #numbers > 1 then self:reject(self:take(name).line, "expected one number for %s, but found %d", name, #numbers) end
  return numbers[1]
end

---@param name string
---@return integer
function Settings:integer(name)
  local setting = self:take(name)
  return math.tointeger(self:number(name))
    or self:reject(setting.line, "expected a whole number for %s, but found '%s'", name, setting.text)
end

--- The one of `choices` that the setting names, spelled as it is there.
---@param name string
---@param choices string separated by blanks
---@return string
function Settings:choice(name, choices)
  local setting = self:take(name)
  for choice in choices:gmatch("%S+") do
    if key_of(choice) == key_of(setting.text) then return choice end
  end
  return self:reject(setting.line, "expected one of %s for %s, but found '%s'",
      choices:gsub(" ", ", "), name, setting.text)
end

---@param setting import.Setting
---@param consequence string
function Settings:report(setting, consequence)
  local place = setting.line and "line " .. setting.line or "by default"
  local text = setting.text == "" and "" or " = " .. setting.text
  setting.is_settled = true
  self.changes[#self.changes + 1] = ("%s%s (%s): %s"):format(setting.name, text, place, consequence)
end

--- Reports that the run file departs from a setting.
---@param name string
---@param consequence string
function Settings:change(name, consequence) self:report(self:take(name), consequence) end

--- Whether a setting has the program's default. Lists of numbers are compared with its first.
---@param name string
---@return boolean
function Settings:is_default(name)
  local default, words = self.defaults[key_of(name)], self:words(name)
  if not tonumber(default) then return key_of(table.concat(words, " ")) == key_of(default) end
  for _, word in ipairs(words) do
    if number_of(word) ~= tonumber(default) then return false end
  end
  return true
end

--- Reports each of these settings that is not at its default.
---@param consequences [string, string][] names separated by blanks, and what the run file does without them
function Settings:expect_defaults(consequences)
  for _, entry in ipairs(consequences) do
    for name in entry[1]:gmatch("%S+") do
      if not self:is_default(name) then self:change(name, entry[2]) end
    end
  end
end

--- Lists under a heading the settings that are left and have one of these names. A * stands for any characters.
---@param heading string
---@param names string separated by blanks
function Settings:remark(heading, names)
  local patterns, found = {}, {}
  for name in names:gmatch("%S+") do patterns[#patterns + 1] = "^" .. key_of(name):gsub("%*", ".*") .. "$" end
  for _, setting in ipairs(self.given) do
    for _, pattern in ipairs(patterns) do
      if not setting.is_settled and key_of(setting.name):find(pattern) then
        setting.is_settled, found[#found + 1] = true, setting.name
      end
    end
  end
  if #found > 0 then self.remarks[#self.remarks + 1] = { heading = heading, names = found } end
end

--- The last call: reports whatever is left.
---@param tuning string names of settings that only tune the other program's algorithms
---@param idle string names of settings that have no effect unless they were asked for
function Settings:finish(tuning, idle)
  self:remark("Left to Orrery, which tunes its own algorithms and log", tuning)
  self:remark("Left out, as they belong to features that are off or listed above", idle)
  for _, setting in ipairs(self.given) do
    if not setting.is_settled then self:report(setting, "Orrery has no equivalent, or the name is misspelled") end
  end
end

return Settings
