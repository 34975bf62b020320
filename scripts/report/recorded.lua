-- recorded.lua: the plots, notes and tables that a script has recorded with orrery.plots.
local tables = require "orrery.analysis.tables"

local MOST_POINTS, MOST_CELLS = 1000, 40000

---@class report.Item one of a panel, a note, a warning and a table
---@field panel? report.Panel
---@field note? string
---@field warning? string
---@field title string
---@field headings string[]
---@field rows? string[][]

local function as_list(value) return type(value) == "table" and value or { value } end

---@return orrery.Column[]
local function pick(data, names, file)
  local columns = {}
  for k, name in ipairs(as_list(names)) do
    columns[k] = data[name] or error(("%s has no column '%s'"):format(file, name), 0)
  end
  return columns
end

---The rows in which every column is finite.
local function finite_rows(...)
  local rows, columns = {}, { ... }
  for row = 1, #columns[1] do
    local zero = 0
    for _, column in ipairs(columns) do zero = zero + (column[row] - column[row]) end
    if zero == 0 then rows[#rows + 1] = row end
  end
  return #rows > 0 and rows or error("there are no rows to show", 0)
end

local function fill_map(panel, x, y, z)
  local rows = finite_rows(x, y, z)
  if #rows > MOST_CELLS then error(("a map may have at most %d cells"):format(MOST_CELLS), 0) end
  panel.map, panel.caption = { y = {}, z = {} }, tables.heading(z)
  panel.x_label = ("%s across, %s up"):format(tables.heading(x), tables.heading(y))
  for k, row in ipairs(rows) do panel.x[k], panel.map.y[k], panel.map.z[k] = x[row], y[row], z[row] end
end

---A long file is thinned.
local function fill_curves(panel, x, lines, errors)
  local rows = finite_rows(x, table.unpack(table.move(errors, 1, #errors, #lines + 1, { table.unpack(lines) })))
  local stride = (#rows - 1) // MOST_POINTS + 1
  for k, line in ipairs(lines) do
    panel.curves[k], panel.labels[k] = {}, line.name
    for place = 1, #rows, stride do
      local row, point = rows[place], #panel.curves[k] + 1
      local spread = errors[k] and errors[k][row] or 0
      panel.x[point] = x[row]
      panel.curves[k][point] = { mean = line[row], low = line[row] - spread, high = line[row] + spread }
    end
  end
  panel.caption = #lines == 1 and tables.heading(lines[1]) or lines[1].unit
end

---@param plot orrery.Plot
---@return report.Panel
local function read_panel(folder, plot)
  if ("/" .. plot.file .. "/"):find("/%.%./") then error("its file is outside the run's folder", 0) end
  local data = tables.read(folder.path .. "/" .. plot.file)
  local x, lines = pick(data, plot.x, plot.file)[1], pick(data, plot.y, plot.file)
  for _, column in ipairs(plot.y and {} or data) do lines[#lines + 1] = column ~= x and column or nil end
  if #lines == 0 then error("it has no column to show", 0) end
  local panel = { title = plot.title, x_label = tables.heading(x), x = {}, curves = {}, labels = {} }
  if plot.z then
    fill_map(panel, x, lines[1], pick(data, plot.z, plot.file)[1])
  else
    fill_curves(panel, x, lines, pick(data, plot.error, plot.file))
  end
  return panel
end

---A plot that cannot be made becomes a warning.
---@param folder report.Folder
---@return report.Item[]
---@return table<string, boolean> is_shown by file
return function(folder)
  local items, is_shown = {}, {}
  for k, item in ipairs(folder.plots and folder.plots.items or {}) do
    if item.file then
      local is_made, result = pcall(read_panel, folder, item)
      is_shown[item.file] = true
      item = is_made and { panel = result } or { warning = ("The plot “%s” is missing: %s"):format(item.title, result) }
    end
    items[k] = item
  end
  return items, is_shown
end
