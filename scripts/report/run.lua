-- run.lua: what the folder of one run, or of one stage, has to tell.
local figures = require "report.figures"
local gnuplot = require "report.gnuplot"
local read_recorded = require "report.recorded"
local series = require "report.series"
local heading = require "orrery.analysis.tables".heading

---@class report.Folder as the program describes it, with every value as text
---@field name string
---@field path string
---@field status? table status.yaml; a stage that has not begun has none
---@field plots? table plots.yaml
---@field simulations? report.Folder[] those of a protocol

---@class report.Panel: report.Plot
---@field title string
---@field x_label string
---@field caption? string after the title
---@field labels string[] of the curves

---@class report.Table
---@field file string
---@field data report.Series
---@field is_energies boolean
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
---@field recorded report.Item[]
---@field simulations report.Run[]
---@field citations table<string, string> by plugin

---The columns of an energy file that are read, and the plot that each goes in. Groups' temperatures join the whole's.
local ENERGY_PANELS = { time = false, volume = false, kinetic = false, total = "Total energy",
                        potential = "Potential energy", conserved = "Conserved energy", temperature = "Temperature",
                        pressure = "Pressure", density = "Density" }
local LOG_HEAD_BYTES = 1 << 14

local function energy_panel(column)
  return ENERGY_PANELS[column.unit == "K" and column.name:match("^temperature") or column.name]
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
      title = heading { name = title, unit = column.unit }
      if not by_title[title] or #by_title[title].curves == #gnuplot.COLOURS then
        by_title[title] = { title = title, x_label = heading { name = across.name, unit = unit }, x = x, curves = {},
                            labels = {} }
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
  return { file = file, data = data, is_energies = is_energies, is_timed = data.columns[1].name == "time",
           panels = data.rows > 0 and make_panels(data, is_energies and energy_panel or own_title) or {} }
end

---Energy files come first. Other files are left out if `skips` says so.
---@param skips fun(file: string): boolean
local function read_tables(folder, skips)
  local settings, is_energies, tables = folder.status.settings or {}, {}, {}
  for key, value in pairs(settings) do
    local output = value == "energies" and key:match("^(outputs%.%d+)%.type$")
    if output and settings[output .. ".file"] then is_energies[settings[output .. ".file"]] = true end
  end
  for _, wants_energies in ipairs { true, false } do
    for _, file in ipairs(folder.status.files or {}) do
      local is_other = not is_energies[file] and file:find("%.csv$") and not skips(file)
      if wants_energies and is_energies[file] or not wants_energies and is_other then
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
---@param is_member? boolean it is one of a protocol's simulations, of which only the energies count
---@return report.Run
local function read_run(folder, is_member)
  local status = folder.status
  if not status then
    return { name = folder.name, state = "not started", tables = {}, recorded = {}, simulations = {}, citations = {} }
  end
  local recorded, is_shown = read_recorded(folder)
  local simulations, citations = {}, status.citations or {}
  for k, member in ipairs(folder.simulations or {}) do
    simulations[k] = read_run(member, true)
    for name, text in pairs(simulations[k].citations) do citations[name] = text end
  end
  local progress, timestep = status.progress or {}, (status.settings or {})["integrator.timestep"]
  return {
    name = folder.name,
    state = status.state,
    system = (read_file(folder, "run.log", LOG_HEAD_BYTES) or ""):match("\nsystem: ([^\n]*)\n")
        or simulations[1] and simulations[1].system,
    device = progress.device,
    steps = tonumber(progress.steps or ""),
    seconds = tonumber(progress.seconds or ""),
    timestep = tonumber(timestep and timestep:match("^(%S+) ps$") or ""),
    settings = read_file(folder, "settings.yaml", "a"),
    tables = read_tables(folder, function(file) return is_member or #simulations > 0 or is_shown[file] end),
    recorded = recorded,
    simulations = simulations,
    citations = citations,
  }
end

return read_run
