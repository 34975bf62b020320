-- tables.lua: reads and writes columns of numbers.
local tables = {}

---@class orrery.Column
---@field [integer] number
---@field name string
---@field unit? string

---@class orrery.Table the columns, by place and by name
---@field [integer|string] orrery.Column

---A named copy of a list.
---@param values (number|string)[]
---@param name string
---@param unit? string
---@return orrery.Column
function tables.column(values, name, unit)
  return table.move(values, 1, #values, 1, { name = name, unit = unit })
end

local function new_column(heading)
  local name, unit = heading:match("^(.*) %((.*)%)$")
  return { name = name or heading, unit = unit }
end

---@param line string with no line ending
---@return orrery.Column[] columns with no rows
function tables.csv_header(line)
  local columns, cell, is_quoted = {}, {}, false
  for character in (line .. "\n"):gmatch(".") do
    if character == '"' then is_quoted = not is_quoted end
    if character == "\n" or character == "," and not is_quoted then
      local text = table.concat(cell):gsub('^"(.*)"$', function(inner) return (inner:gsub('""', '"')) end)
      columns[#columns + 1] = new_column(text)
      cell = {}
    else
      cell[#cell + 1] = character
    end
  end
  return columns
end

---Two lines of words after a "#": the names, and the units, with 1 for none.
local function spaced_header(names, units)
  local columns, next_unit = {}, units:gmatch("%S+", 2)
  for name in names:gmatch("%S+", 2) do
    local unit = next_unit()
    columns[#columns + 1] = { name = name, unit = unit ~= "1" and unit or nil }
  end
  return columns
end

local NOT_FINITE = { [""] = 0 / 0, nan = 0 / 0, ["-nan"] = 0 / 0, inf = math.huge, ["-inf"] = -math.huge }

---Reads a CSV file such as energy.csv, or the file of the output `variables`. An empty cell reads as NaN, and a last
---line that is still being written is left out.
---@param path string
---@param after? number keep only the rows whose `time` is later than this
---@return orrery.Table
function tables.read(path, after)
  local file <close>, problem = io.open(path, "rb")
  local header = (file or error(problem, 0)):read("l") or error(path .. " is empty", 0)
  ---@cast file -nil
  local is_spaced = header:find("^#")
  local units = is_spaced and file:read("l") or "#"
  if not units:find("^#") then error(path .. ":2: expected # and the columns' units", 0) end
  local columns = is_spaced and spaced_header(header, units) or tables.csv_header((header:gsub("\r$", "")))
  for _, column in ipairs(columns) do
    column.name = column.name:gsub("^'([-=+@\t\r])", "%1")
    columns[column.name] = columns[column.name] or column
  end
  if after and not columns.time then error(path .. " has no column 'time'", 2) end
  local pattern, width, row = is_spaced and "%S+" or "([^,\r\n]*)\r?[,\n]", #columns, 1
  local line_number = is_spaced and 2 or 1
  for line in file:lines("L") do
    if line:byte(-1) ~= 10 then break end
    line_number = line_number + 1
    if line:byte() == 35 then error(("%s:%d: the columns change here"):format(path, line_number), 0) end
    local count = 0
    for cell in line:gmatch(pattern) do
      count = count + 1
      local value = tonumber(cell) or NOT_FINITE[cell]
      if not value then error(("%s:%d: '%s' is not a number"):format(path, line_number, cell), 0) end
      if count <= width then columns[count][row] = value + 0.0 end
    end
    if count ~= width then
      error(("%s:%d: there are %d numbers for %d columns"):format(path, line_number, count, width), 0)
    end
    if not after or columns.time[row] > after then row = row + 1 end
  end
  for _, column in ipairs(columns) do column[row] = nil end
  return columns
end

---A reader sees the old file or the new one, and never a part.
---@param path string
---@param text string
---@param draft? string a path beside it, which no other process uses
function tables.replace(path, text, draft)
  draft = draft or path:gsub("[^/]*$", ".%0.draft", 1)
  local file, problem = io.open(draft, "wb")
  if file then
    local _, write_problem = file:write(text)
    local _, close_problem = file:close()
    problem = write_problem or close_problem or select(2, os.rename(draft, path))
  end
  if not problem then return end
  os.remove(draft)
  error(("cannot write %s: %s"):format(path, problem:match("[^:]*$"):gsub("^ ", "")), 0)
end

---@param column { name: string, unit?: string }
---@return string
function tables.heading(column)
  return column.unit and ("%s (%s)"):format(column.name, column.unit) or column.name
end

---Text is quoted as in RFC 4180, and gets an apostrophe in front if a spreadsheet would take it for a formula.
local function csv_cell(value)
  if type(value) == "number" then return value ~= value and "nan" or ("%.12g"):format(value) end
  local text = value:gsub("^[-=+@\t\r]", "'%0"):gsub("[\r\n]", " ")
  return text:find('[,"]') and '"' .. text:gsub('"', '""') .. '"' or text
end

---Writes the whole file at once.
---@param path string
---@param columns orrery.Column[] of equal length; a profile will do. Cells may also be text
function tables.write_csv(path, columns)
  local lines, cells = {}, {}
  for _, column in ipairs(columns) do
    if #column ~= #columns[1] then
      error(("the column '%s' has %d rows, and the first has %d"):format(column.name, #column, #columns[1]), 2)
    end
  end
  for row = 0, #columns[1] do
    for k, column in ipairs(columns) do cells[k] = csv_cell(row == 0 and tables.heading(column) or column[row]) end
    lines[row + 1] = table.concat(cells, ",") .. "\n"
  end
  tables.replace(path, table.concat(lines))
end

return tables
