-- export.lua: samples in the forms that other programs read, and back from those.
local profiles = require "orrery.analysis.profiles"
local tables = require "orrery.analysis.tables"

local export = {}

local BY_COLUMN, BY_SAMPLE = { "center", "k", "factor" }, { "energies", "replicas" }

local function numbers_line(numbers)
  local words = {}
  for k, number in ipairs(numbers) do words[k] = ("%.15g"):format(number) end
  return table.concat(words, " ")
end

local function series_text(columns)
  local lines, row = {}, {}
  for sample = 1, #(columns[1] or {}) do
    row[1] = sample
    for k, values in ipairs(columns) do row[k + 1] = values[sample] end
    lines[sample] = numbers_line(row) .. "\n"
  end
  return table.concat(lines)
end

---@return number[][]? columns less the samples' numbers; nil if there is no such file
local function read_series(path)
  local file <close>, columns = io.open(path), {}
  if not file then return nil end
  for line in file:lines() do
    local row, place = #(columns[0] or {}) + 1, 0
    for word in line:gmatch "%S+" do
      columns[place] = columns[place] or {}
      columns[place][row] = tonumber(word) or error(("%s:%d: '%s' is not a number"):format(path, row, word), 0)
      place = place + 1
    end
  end
  return { table.unpack(columns) }
end

---states.dat does not say which of its numbers is which. This has a row for each state and column.
---@param ensemble orrery.Ensemble
local function settings_table(ensemble)
  local columns, width = {}, 1
  for place, name in ipairs { "state", "temperature", "period", table.unpack(BY_COLUMN) } do
    columns[place] = tables.column({}, name)
  end
  for _, state in ipairs(ensemble.states) do width = math.max(width, #(state.samples or {})) end
  for k, state in ipairs(ensemble.states) do
    for column = 1, width do
      local row = { k, state.temperature or ensemble.temperature, (ensemble.periods or {})[column] }
      for place, key in ipairs(BY_COLUMN) do row[3 + place] = (state[key] or {})[column] end
      for place, values in ipairs(columns) do values[#values + 1] = row[place] or "" end
    end
  end
  return columns
end

---Writes samples-N.dat for each state, with the sample's number and its columns, and states.dat, with a line for each
---state: its file, then `center`, `k` and `factor` as far as it has them. For windows at one temperature, that is the
---metadata file of Grossfield's WHAM. A state that has a temperature of its own gets that last, its `energies` go in
---energies-N.dat, and its `replicas` in replicas-N.dat.
---@param ensemble orrery.Ensemble
---@param path_of fun(name: string): string such as orrery.output_path
function export.write_samples(ensemble, path_of)
  local lines = { "# file, centers, k of k/2 (s - center)^2, factors, own temperature; in nm, rad, kJ/mol and K" }
  for k, state in ipairs(ensemble.states) do
    local name = ("samples-%d.dat"):format(k)
    tables.replace(path_of(name), series_text(state.samples or {}))
    for _, key in ipairs(BY_SAMPLE) do
      if state[key] then tables.replace(path_of(("%s-%d.dat"):format(key, k)), series_text { state[key] }) end
    end
    local parts = { { state.center or {} }, { state.k or {} }, { state.factor or {} }, { { state.temperature } } }
    lines[k + 1] = name .. " " .. numbers_line(profiles.joined(parts, 1))
  end
  tables.replace(path_of("states.dat"), table.concat(lines, "\n") .. "\n")
  tables.write_csv(path_of "ensemble.csv", settings_table(ensemble))
end

---The ensemble that write_samples, or a protocol, has left in a folder.
---@param folder string
---@return orrery.Ensemble
function export.read_samples(folder)
  local settings, states, periods, column = tables.read(folder .. "/ensemble.csv"), {}, {}, 0
  for row, k in ipairs(settings.state) do
    local function given(key) return settings[key][row] == settings[key][row] and settings[key][row] or nil end
    local function path(key) return ("%s/%s-%d.dat"):format(folder, key, k) end
    if not states[k] then
      states[k], column = { samples = read_series(path "samples") or error(path "samples" .. " is missing", 0),
                            temperature = given "temperature", center = {}, k = {}, factor = {} }, 0
      for _, key in ipairs(BY_SAMPLE) do states[k][key] = (read_series(path(key)) or {})[1] end
    end
    column = column + 1
    periods[column] = given "period" or false
    for _, key in ipairs(BY_COLUMN) do states[k][key][column] = given(key) end
  end
  return { states = states, periods = periods, temperature = states[1].temperature }
end

return export
