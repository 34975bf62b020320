-- main.lua: the command `orrery report`. It only reads the run's files, so the run may be going on.
local gnuplot = require "report.gnuplot"
local page = require "report.page"
local read_run = require "report.run"
local tables = require "orrery.analysis.tables"

---@class report.Request: report.Folder
---@field status table
---@field stages? report.Folder[]
---@field version string
---@field style string the path of the style sheet
---@field page string the path to write
---@field draft string a path beside it, which no other process uses

local function check_is_ours(path)
  local earlier <close> = io.open(path, "rb")
  if earlier and earlier:read(#page.MARK) ~= page.MARK then
    error(path .. " is not an earlier report, so it stays as it is; move it", 0)
  end
end

---@param request report.Request
---@return string? problem why plots are missing
return function(request)
  check_is_ours(request.page)
  local runs, plots = {}, {}
  for k, folder in ipairs(request.stages or { request }) do
    runs[k] = read_run(folder)
    for _, item in ipairs(runs[k].recorded) do plots[#plots + 1] = item.panel end
    for _, read in ipairs(runs[k].tables) do table.move(read.panels, 1, #read.panels, #plots + 1, plots) end
  end
  local problem = gnuplot.draw(plots)
  local style <close> = assert(io.open(request.style, "rb"))
  tables.replace(request.page, page.write(request, runs, style:read("a"), problem), request.draft)
  return problem
end
