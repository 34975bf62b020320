-- export.lua: samples in the forms that other programs read.
local profiles = require "orrery.analysis.profiles"
local tables = require "orrery.analysis.tables"

local export = {}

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

---Writes samples-N.dat for each state, with the sample's number and its columns, and states.dat, with a line for each
---state: its file, then `center`, `k` and `factor` as far as it has them. For windows at one temperature, that is the
---metadata file of Grossfield's WHAM. A state that has a temperature of its own gets that last, and its `energies` go
---in energies-N.dat.
---@param ensemble orrery.Ensemble
---@param path_of fun(name: string): string such as orrery.output_path
function export.write_samples(ensemble, path_of)
  local lines = { "# file, centers, k of k/2 (s - center)^2, factors, own temperature; in nm, rad, kJ/mol and K" }
  for k, state in ipairs(ensemble.states) do
    local name = ("samples-%d.dat"):format(k)
    tables.replace(path_of(name), series_text(state.samples or {}))
    if state.energies then tables.replace(path_of(("energies-%d.dat"):format(k)), series_text { state.energies }) end
    local parts = { { state.center or {} }, { state.k or {} }, { state.factor or {} }, { { state.temperature } } }
    lines[k + 1] = name .. " " .. numbers_line(profiles.joined(parts, 1))
  end
  tables.replace(path_of("states.dat"), table.concat(lines, "\n") .. "\n")
end

return export
