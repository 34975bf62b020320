-- page.lua: the report's layout.
local figures = require "report.figures"
local gnuplot = require "report.gnuplot"
local html = require "report.html"
local series = require "report.series"
local tables = require "orrery.analysis.tables"

local fill = html.fill
local page = {}

---How each report begins.
page.MARK = "<!DOCTYPE html>\n<!-- orrery report -->\n"

local TEMPLATE = page.MARK .. [[
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>%s: Orrery report</title>
<style>
%s</style>
<header><p>Orrery report</p><h1>%s %s</h1></header>
%s<footer>Written by Orrery %s. <code>orrery report</code> on this folder brings the page up to date.</footer>
</html>
]]

local function badge(state)
  return fill('<span class="badge %s">%s</span>', state == "finished" and "good" or "wary", state)
end

---@param run report.Run
---@return string simulated_time
---@return string speed
---@return string wall_time
local function pace(run)
  if not (run.steps and run.seconds and run.timestep) or run.steps == 0 or run.seconds <= 0 then return "", "", "" end
  local time = run.steps * run.timestep
  return figures.simulated_time(time), figures.rounded(86.4 * time / run.seconds, 4) .. " ns/day",
         figures.wall_time(run.seconds)
end

---@param run report.Run
local function tiles(run)
  local made = {}
  local function tile(name, value, detail)
    made[#made + 1] = fill('<div class="card"><p>%s</p><b>%s</b><p>%s</p></div>\n', name, value, detail)
  end
  local atoms, box = (run.system or ""):match("^(%d+) atoms,? (.*)")
  if atoms then
    tile("System", figures.count(tonumber(atoms) or 0) .. " atoms", (box:gsub("^in a (.*)box of ", "%1")))
  end
  local time, speed, wall_time = pace(run)
  if time ~= "" then
    local name = run.state == "finished" and "Simulated" or "Simulated, at the last checkpoint"
    tile(name, time, ("%s steps of %g fs"):format(figures.count(run.steps), 1000 * run.timestep))
    tile("Speed", speed, figures.rounded(1e6 * run.seconds / run.steps, 3) .. " µs a step")
    tile("Wall time", wall_time, run.device or "")
  end
  return fill('<div class="tiles">\n%s</div>\n', made)
end

---@param panel report.Panel
local function figure(panel)
  local legend = {}
  for k, name in ipairs(#panel.labels > 1 and #panel.labels <= #gnuplot.COLOURS and panel.labels or {}) do
    legend[k] = fill('<span><i style="background:%s"></i>%s</span>', gnuplot.COLOURS[k], name)
  end
  return fill('<figure class="card"><figcaption><b>%s</b>%s</figcaption>\n%s\n<p>%s</p><p>%s</p></figure>\n',
              panel.title, panel.caption and fill(" <small>%s</small>", panel.caption) or {},
              html.trusted(panel.svg), panel.x_label, legend)
end

---@param run report.Run
local function plots(run)
  local made = {}
  for _, read in ipairs(run.tables) do
    for _, panel in ipairs(read.panels) do made[#made + 1] = panel.svg and figure(panel) end
  end
  return #made > 0 and fill('<div class="plots">\n%s</div>\n', made) or {}
end

---In the script's order. Plots that follow each other share a grid.
---@param run report.Run
local function recorded(run)
  local parts, grid = {}, {}
  for k, item in ipairs(run.recorded) do
    if item.panel then
      grid[#grid + 1] = item.panel.svg and figure(item.panel)
      if not (run.recorded[k + 1] or {}).panel then
        parts[#parts + 1], grid = fill('<div class="plots">\n%s</div>\n', grid), {}
      end
    elseif item.rows then
      parts[#parts + 1] = { fill("<h3>%s</h3>\n", item.title), html.table(item.headings, item.rows) }
    else
      parts[#parts + 1] = fill('<p class="%s">%s</p>\n', item.warning and "wary card" or "card",
                               item.warning or item.note)
    end
  end
  return parts
end

local SUMMED_UP = { "temperature", "potential", "density" }

---@param run report.Run
---@return string? mean
---@return string? heading
local function energy_mean(run, name)
  local read = run.tables[1]
  for k, column in ipairs(read and read.is_energies and read.data.rows > 0 and read.data.columns or {}) do
    if column.name == name then return figures.mean((series.means(read.data, k))), tables.heading(column) end
  end
end

---@param runs report.Run[]
local function simulations(runs)
  if #runs == 0 then return {} end
  local headings, rows = { "Simulation", "State", "Simulated", "Speed" }, {}
  for k, run in ipairs(runs) do
    local time, speed = pace(run)
    rows[k] = { run.name, badge(run.state), time, speed }
  end
  for _, name in ipairs(SUMMED_UP) do
    local cells, title = {}, nil
    for k, run in ipairs(runs) do
      local mean, heading = energy_mean(run, name)
      cells[k], title = mean or "", title or heading
    end
    headings[#headings + 1] = title and "Mean " .. title
    for k, row in ipairs(title and rows or {}) do row[#row + 1] = cells[k] end
  end
  return { fill("<h3>Simulations <small>each in the folder of its name</small></h3>\n"), html.table(headings, rows) }
end

---As a minimization leaves.
---@param read report.Table
local function only_row(read)
  local rows = {}
  for k, column in ipairs(read.data.columns) do
    rows[k] = { column.name, column.unit or "", figures.rounded(read.data.origin[k], 6) }
  end
  return { fill("<h3>Values <small>in the only row of %s</small></h3>\n", read.file),
           html.table({ "Quantity", "Unit", "Value" }, rows) }
end

---@param read report.Table
local function means(read)
  local data, rows = read.data, {}
  local note = data.unreadable == 0 and {} or
      fill('<p class="wary card">Rows of %s that are not numbers, and were left out: %s</p>\n', read.file,
           figures.count(data.unreadable))
  if data.rows == 0 then return { only_row(read), note } end
  if not read.is_timed then return note end
  for k = 2, #data.columns do
    local whole, late, is_changing = series.means(data, k)
    rows[k - 1] = { { data.columns[k].name, is_changing and { " ", badge("still changing") } or {} },
                    data.columns[k].unit or "", figures.mean(whole), figures.rounded(whole.deviation, 3),
                    figures.mean(late) }
  end
  return { fill("<h3>Means <small>of %s, over the %s after the first</small></h3>\n", read.file,
                data.rows == 1 and "row" or figures.count(data.rows) .. " rows"),
           html.table({ "Quantity", "Unit", "Mean", "Standard deviation", "Mean of the second half" }, rows), note }
end

---The file's own text, so that it can be copied into a run file. Each section is a block.
local function settings(text, is_open)
  if not text then return {} end
  local blocks = {}
  for block in text:gsub("\n(%w)", "\n\0%1"):gmatch("[^\0]+") do
    local key, rest = block:match("^([^:]*:?)(.*)$")
    blocks[#blocks + 1] = fill("<pre><b>%s</b>%s</pre>", key, rest)
  end
  return fill('<details%s><summary>Settings</summary><div class="card settings">%s</div></details>\n',
              is_open and " open" or "", blocks)
end

---@param run report.Run
local function body(run, is_alone)
  local parts = { tiles(run), recorded(run), simulations(run.simulations), plots(run) }
  for _, read in ipairs(run.tables) do parts[#parts + 1] = means(read) end
  parts[#parts + 1] = settings(run.settings, is_alone)
  return parts
end

---@param runs report.Run[]
local function stages(runs)
  local rows, sections = {}, {}
  for k, run in ipairs(runs) do
    local number = tostring(k)
    rows[k] = { fill('<a href="#stage-%s">%s. %s</a>', number, number, run.name), badge(run.state), pace(run) }
    sections[k] = fill('<h2 id="stage-%s">%s. %s %s</h2>\n%s', number, number, run.name, badge(run.state), body(run))
  end
  return { html.table({ "Stage", "State", "Simulated", "Speed", "Wall time" }, rows), sections }
end

---@param runs report.Run[]
local function citations(runs, version)
  local by_plugin, names = {}, {}
  for _, run in ipairs(runs) do
    for name, text in pairs(run.citations) do
      if not by_plugin[name] then names[#names + 1] = name end
      by_plugin[name] = text
    end
  end
  table.sort(names)
  local items = { fill("<dt>The program</dt><dd>Orrery %s</dd>\n", version) }
  for _, name in ipairs(names) do
    items[#items + 1] = fill("<dt>%s</dt>", name)
    for line in by_plugin[name]:gmatch("[^\n]+") do
      local paper, doi = line:match("^(.*)doi:(10%.%S+)$")
      local link = doi and fill('<a href="https://doi.org/%s">doi:%s</a>', doi, doi)
      items[#items + 1] = fill("<dd>%s%s</dd>\n", paper or line, link or "")
    end
  end
  return fill('<h2>What to cite</h2>\n<dl class="card">\n%s</dl>\n<p class="note">%s</p>\n', items,
              "Also cite your force field and water model, which the input files do not name.")
end

local ON_ERRORS = "Means have standard errors from ten blocks, which hold only if a tenth of the run outlasts the " ..
    "quantity's memory. “Still changing” means that the two halves differ by more than four standard errors. In a " ..
    "long run, a line shows the means of consecutive rows and a band their range."

---@param request report.Request
---@param runs report.Run[]
---@param style string CSS
---@param plot_problem? string
---@return string
function page.write(request, runs, style, plot_problem)
  local parts = {
    plot_problem and fill('<p class="wary card">Plots are missing, because %s.</p>\n', plot_problem) or {},
    request.stages and stages(runs) or body(runs[1], true),
    fill('<p class="note">%s</p>\n', ON_ERRORS),
    citations(runs, request.version),
  }
  return fill(TEMPLATE, request.name, html.trusted(style), request.name, badge(request.status.state), parts,
              request.version).source
end

return page
