-- gnuplot.lua: draws curves and maps as SVG. Only numbers reach gnuplot: names and units are set in the page.
local gnuplot = {}

gnuplot.COLOURS = { "#2f7ed8", "#e8833a", "#2ca58d", "#c558a8", "#a08a2c", "#7d6ee7" }

local SETTINGS = [[
set border 3 lc rgb "#8a919c"
set tics nomirror out scale 0.5
set grid lt 1 lc rgb "#d0808080"
set format "%.9g"
set palette defined (0 "#27306e", 1 "#2f7ed8", 2 "#5cc8b0", 3 "#f3e37c", 4 "#e8833a")
unset key
]]

---@class report.Plot
---@field x number[]
---@field curves report.Point[][] the colours repeat
---@field map? { y: number[], z: number[] } with `x`, the cells of a grid; it is drawn in place of curves
---@field svg? string the result

---Three to eight ticks, at a step of 1, 2 or 5 times a power of ten.
local function tick_step(span)
  local step = 10 ^ math.floor(math.log(span / 8, 10))
  for _, factor in ipairs { 2, 2.5, 2 } do step = span / step > 8 and step * factor or step end
  return step
end

local function axis(name, low, high, margin)
  local size = math.max(math.abs(low), math.abs(high))
  local extra = high - low > 1e-8 * size and margin * (high - low) or size > 0 and 0.01 * size or 1
  return ("set %srange [%.17g:%.17g]\nset %stics %.3e\n"):format(name, low - extra, high + extra, name,
                                                                 tick_step(high - low + 2 * extra))
end

---@return number low
---@return number high
---@return number spacing the least between two that differ
local function extent(values)
  local sorted, spacing = table.move(values, 1, #values, 1, {}), math.huge
  table.sort(sorted)
  for k = 2, #sorted do
    if sorted[k] > sorted[k - 1] then spacing = math.min(spacing, sorted[k] - sorted[k - 1]) end
  end
  return sorted[1], sorted[#sorted], spacing < math.huge and spacing or 1
end

---Cells are boxes, since the page may load no image.
---@param plot report.Plot
local function write_map(add, plot)
  local map = assert(plot.map)
  local left, right, width = extent(plot.x)
  local bottom, top, height = extent(map.y)
  local least, greatest = extent(map.z)
  add("$cells << END\n")
  for k, x in ipairs(plot.x) do add(("%.12g %.12g %.12g\n"):format(x, map.y[k], map.z[k])) end
  add("END\nset margins 10, 12, 2, 0.8\n")
  add(axis("x", left - width / 2, right + width / 2, 0))
  add(axis("y", bottom - height / 2, top + height / 2, 0))
  add(axis("cb", least, greatest, 0))
  add(("plot $cells using 1:2:(%.12g):(%.12g):3 with boxxyerror fs solid noborder lc palette\n")
    :format(width / 2, height / 2))
end

---@param plot report.Plot
local function write_curves(add, plot)
  local low, high, bands, lines = math.huge, -math.huge, {}, {}
  for k, points in ipairs(plot.curves) do
    local has_band = false
    add(("$curve%d << END\n"):format(k))
    for index, point in ipairs(points) do
      add(("%.12g %.12g %.12g %.12g\n"):format(plot.x[index], point.mean, point.low, point.high))
      low, high, has_band = math.min(low, point.low), math.max(high, point.high), has_band or point.low < point.high
    end
    add("END\n")
    local colour = gnuplot.COLOURS[(k - 1) % #gnuplot.COLOURS + 1]
    if has_band then
      table.insert(bands, ('$curve%d using 1:3:4 with filledcurves fs transparent solid 0.2 noborder lc rgb "%s", ')
        :format(k, colour))
    end
    lines[k] = ('$curve%d using 1:2 with %s lw 1.5 lc rgb "%s"'):format(
      k, #points > 25 and "lines" or "linespoints pt 7 ps 0.45", colour)
  end
  local left, right = extent(plot.x)
  add("set margins 10, 2.5, 2, 0.8\n")
  add(axis("x", left, right, 0.005))
  add(axis("y", low, high, 0.05))
  add(("plot %s%s\n"):format(table.concat(bands), table.concat(lines, ", ")))
end

---@param plot report.Plot
local function write_plot(add, plot, number)
  add(('set terminal svg size 520,%d dynamic noenhanced name "plot%d" font "sans-serif,12"\n')
    :format(plot.map and 380 or 250, number))
  if plot.map then write_map(add, plot) else write_curves(add, plot) end
  add("unset output\n")
end

---The path is the C library's own choice, so it needs no quoting. -d leaves out the user's start-up file.
---@return string output
---@return integer? status
local function run(script)
  local path = os.tmpname()
  local _ <close> = setmetatable({}, { __close = function() os.remove(path) end })
  local file = assert(io.open(path, "wb"))
  assert(file:write(script))
  assert(file:close())
  local pipe = assert(io.popen("gnuplot -d " .. path .. " 2>/dev/null </dev/null"))
  local output = pipe:read("a")
  return output, (select(3, pipe:close()))
end

---Gives each plot its `svg`, with one start of gnuplot.
---@param plots report.Plot[]
---@return string? problem why some have none
function gnuplot.draw(plots)
  if #plots == 0 then return nil end
  local script = { SETTINGS }
  for number, plot in ipairs(plots) do write_plot(function(text) script[#script + 1] = text end, plot, number) end
  local has_run, output, status = pcall(run, table.concat(script))
  if not has_run then return "gnuplot could not be started: " .. output end
  if status == 127 then return "gnuplot is not installed, or is not on the PATH (Debian's package is gnuplot-nox)" end
  local count = 0
  for svg in output:gmatch("<svg.-</svg>") do
    count = count + 1
    -- Browsers would show gnuplot's titles as tips.
    if plots[count] then plots[count].svg = svg:gsub("<title>.-</title>", ""):gsub("%s+", " ") end
  end
  return count < #plots and ("gnuplot failed, with exit status %s"):format(status) or nil
end

return gnuplot
