-- run.lua: what the folder of one run, or of one stage, has to tell.
local figures = require "report.figures"
local gnuplot = require "report.gnuplot"
local series = require "report.series"

---@class report.Folder as the program describes it, with every value as text
---@field name string
---@field path string
---@field status? table status.yaml; a stage that has not begun has none

---@class report.Panel: report.Plot
---@field title string
---@field x_label string
---@field labels string[] of the curves

---@class report.Table
---@field file string
---@field data report.Series
---@field is_timed boolean its first column is time
---@field panels report.Panel[]

---@class report.Run
---@field name string
---@field state string
---@field system? string
---@field device? string
---@field steps? number
---@field seconds? number
---@field timestep? number in ps
---@field settings? string the text of settings.yaml
---@field tables report.Table[]
---@field citations table<string, string> by plugin

---The columns of an energy file that are read, and the plot that each goes in. Groups' temperatures join the whole's.
local ENERGY_PANELS = { time = false, volume = false, kinetic = false, total = "Total energy",
                        potential = "Potential energy", conserved = "Conserved energy", temperature = "Temperature",
                        pressure = "Pressure", density = "Density" }
local LOG_HEAD_BYTES = 1 << 14

local function energy_panel(column)
  return ENERGY_PANELS[column.unit == "K" and column.name:match("^temperature") or column.name]
end

local function label(name, unit)
  return unit and ("%s (%s)"):format(name, unit) or name
end

---@param data report.Series
---@param title_of fun(column: report.Column): string|false|nil columns of one title and unit share a plot
---@return report.Panel[]
local function make_panels(data, title_of)
  local across, points = data.columns[1], series.points(data, 1)
  local unit, size, x = across.unit, 1, {}
  if unit == "ps" then unit, size = figures.time_unit(points[#points].high) end
  for k, point in ipairs(points) do x[k] = point.mean / size end
  local panels, by_title = {}, {}
  for k = 2, #data.columns do
    local column = data.columns[k]
    local title = title_of(column)
    if title then
      title = label(title, column.unit)
      if not by_title[title] or #by_title[title].curves == #gnuplot.COLOURS then
        by_title[title] = { title = title, x_label = label(across.name, unit), x = x, curves = {}, labels = {} }
        table.insert(panels, by_title[title])
      end
      table.insert(by_title[title].curves, series.points(data, k))
      table.insert(by_title[title].labels, column.name)
    end
  end
  return panels
end

---@return report.Table?
local function read_table(folder, file, is_energies)
  local data = series.read(folder.path .. "/" .. file, function(column)
    if is_energies then return energy_panel(column) ~= nil end
    return column.name ~= "step"
  end)
  if not data then return nil end
  local function own_title(column)
    for k = 2, #data.columns do
      if column.unit and column ~= data.columns[k] and column.unit == data.columns[k].unit then return file end
    end
    return ("%s: %s"):format(file, column.name)
  end
  return { file = file, data = data, is_timed = data.columns[1].name == "time",
           panels = data.rows > 0 and make_panels(data, is_energies and energy_panel or own_title) or {} }
end

---Energy files come first.
local function read_tables(folder)
  local settings, is_energies, tables = folder.status.settings or {}, {}, {}
  for key, value in pairs(settings) do
    local output = value == "energies" and key:match("^(outputs%.%d+)%.type$")
    if output and settings[output .. ".file"] then is_energies[settings[output .. ".file"]] = true end
  end
  for _, wants_energies in ipairs { true, false } do
    for _, file in ipairs(folder.status.files or {}) do
      if wants_energies and is_energies[file] or not (wants_energies or is_energies[file]) and file:find("%.csv$") then
        tables[#tables + 1] = read_table(folder, file, wants_energies)
      end
    end
  end
  return tables
end

---@return string?
local function read_file(folder, name, amount)
  local file <close> = io.open(folder.path .. "/" .. name, "rb")
  return file and file:read(amount)
end

---@param folder report.Folder
---@return report.Run
return function(folder)
  local status = folder.status
  if not status then return { name = folder.name, state = "not started", tables = {}, citations = {} } end
  local progress, timestep = status.progress or {}, (status.settings or {})["integrator.timestep"]
  return {
    name = folder.name,
    state = status.state,
    system = (read_file(folder, "run.log", LOG_HEAD_BYTES) or ""):match("\nsystem: ([^\n]*)\n"),
    device = progress.device,
    steps = tonumber(progress.steps or ""),
    seconds = tonumber(progress.seconds or ""),
    timestep = tonumber(timestep and timestep:match("^(%S+) ps$") or ""),
    settings = read_file(folder, "settings.yaml", "a"),
    tables = read_tables(folder),
    citations = status.citations or {},
  }
end
