-- run_file.lua: builds the text of a run file.

---@class import.RunFile
---@field sections table<string, string[]|string>
local RunFile = {}
RunFile.__index = RunFile

local ORDER = { "system", "forcefield", "electrostatics", "minimizer", "integrator", "thermostat", "barostat",
                "momentum", "run", "outputs" }

---@return import.RunFile
function RunFile.new() return setmetatable({ sections = {} }, RunFile) end

--- Adds a line to a section.
---@param section string
---@param format string
---@param ... any
function RunFile:add(section, format, ...)
  self.sections[section] = self.sections[section] or {}
  table.insert(self.sections[section] --[[@as string[] ]], format:format(...))
end

--- Adds a line, unless the section has it.
---@param section string
---@param line string
function RunFile:add_once(section, line)
  for _, other in ipairs(self.sections[section] --[[@as string[] ]] or {}) do
    if other == line then return end
  end
  self:add(section, "%s", line)
end

--- Adds a key with a number.
---@param section string
---@param key string
---@param value number
---@param unit? string
function RunFile:number(section, key, value, unit)
  self:add(section, "%s: %.12g%s", key, value, unit and " " .. unit or "")
end

--- Text as a YAML scalar.
---@param text string
---@return string
function RunFile.quoted(text) return "'" .. text:gsub("'", "''") .. "'" end

--- A temperature that goes from one value to another, as a schedule.
---@param from number
---@param to number
---@param steps number
---@return string
function RunFile.ramp(from, to, steps)
  return ("{from: %.12g K, to: %.12g K, over: %.0f steps}"):format(from, to, steps)
end

--- Adds an item to a key's list. Nothing else may be added to the section between two items.
---@param section string
---@param key string
---@param format string
---@param ... any
function RunFile:item(section, key, format, ...)
  local lines = self.sections[section] or {}
  if not (lines[#lines] or ""):find("^  %- ") then self:add(section, "%s:", key) end
  self:add(section, "  - " .. format, ...)
end

--- Adds a key with a list of texts, unless it is empty.
---@param section string
---@param key string
---@param texts string[]
function RunFile:list(section, key, texts)
  local quoted = {}
  for k, text in ipairs(texts) do quoted[k] = RunFile.quoted(text) end
  if #texts > 0 then self:add(section, "%s: [%s]", key, table.concat(quoted, ", ")) end
end

--- Gives a whole section one value, such as `none`.
---@param section string
---@param value string
function RunFile:set(section, value) self.sections[section] = value end

--- Adds an output, unless `steps` is 0.
---@param kind string
---@param file string
---@param steps integer
---@param keys? string[] further ones, with their values
function RunFile:output(kind, file, steps, keys)
  self.sections.outputs = self.sections.outputs or {}
  local fields = { ("type: %s, file: %s, every: %d steps"):format(kind, file, steps), table.unpack(keys or {}) }
  if steps > 0 then self:add("outputs", "- {%s}", table.concat(fields, ", ")) end
end

---@return string
function RunFile:text()
  local lines = {}
  for _, name in ipairs(ORDER) do
    local section = self.sections[name]
    if type(section) == "table" and #section > 0 then
      lines[#lines + 1] = name .. ":\n  " .. table.concat(section, "\n  ")
    elseif section then
      lines[#lines + 1] = name .. ": " .. (type(section) == "string" and section or "[]")
    end
  end
  return table.concat(lines, "\n") .. "\n"
end

return RunFile
