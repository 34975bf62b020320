-- The module `orrery.plots`: what a script wants shown at the top of report.html. docs/report.md describes it.
local tables = require "orrery.analysis.tables"

local plots = {}

---@class orrery.Plot of columns, by their names without units
---@field title string
---@field file string a CSV file or one of the output `variables`, from the run's folder
---@field x string
---@field y? string|string[] a line for each; by default every other column
---@field error? string|string[] a band about the `y` in the same place
---@field z? string makes it a map, with this column as the colour over a grid of `x` and `y`

---@class orrery.Note
---@field note? string
---@field warning? string a note that stands out

---@class orrery.SmallTable
---@field title string
---@field headings string[]
---@field rows (string|number)[][]

---The keys that an item may have, in the order in which they are written.
local KEYS = { "title", "file", "x", "y", "error", "z", "note", "warning", "headings", "rows" }

---YAML takes only UTF-8, and not all of that unescaped.
local function quoted(text)
  if not utf8.len(text) then text = text:gsub("[\128-\255]", "\u{FFFD}") end
  return '"' .. text:gsub("\0", "\u{FFFD}"):gsub(utf8.charpattern, function(character)
    local is_plain = character:find("[ -~]") and not character:find('["\\]')
    return is_plain and character or ("\\U%08X"):format(utf8.codepoint(character))
  end) .. '"'
end

local function as_yaml(value)
  if math.type(value) == "float" then value = ("%.5g"):format(value) end
  if type(value) ~= "table" then return quoted(tostring(value)) end
  local items = {}
  for k, item in ipairs(value) do items[k] = as_yaml(item) end
  return "[" .. table.concat(items, ", ") .. "]"
end

---Records the items in plots.yaml, in place of any earlier ones. The files are read when the report is written.
---@param items (orrery.Plot|orrery.Note|orrery.SmallTable)[]
---@param path_of fun(name: string): string such as orrery.output_path
function plots.write(items, path_of)
  local lines = {}
  for place, item in ipairs(items) do
    local entries, unknown = {}, {}
    for key in pairs(item) do unknown[key] = true end
    for _, key in ipairs(KEYS) do
      entries[#entries + 1], unknown[key] = item[key] and key .. ": " .. as_yaml(item[key]) or nil, nil
    end
    if next(unknown) then
      error(("item %d has the key '%s'; the keys are %s"):format(place, next(unknown), table.concat(KEYS, ", ")), 2)
    end
    if not (item.note or item.warning or item.title and (item.file and item.x or item.headings and item.rows)) then
      error(("item %d needs a note; a warning; a title, file and x; or a title, headings and rows"):format(place), 2)
    end
    lines[place] = ("\n  {%s}"):format(table.concat(entries, ", "))
  end
  tables.replace(path_of("plots.yaml"), ("items: [%s]\n"):format(table.concat(lines, ",")))
end

return plots
