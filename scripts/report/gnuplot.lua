-- gnuplot.lua: draws curves as SVG. Only numbers reach gnuplot: every name and unit is set in the page around a plot.
local gnuplot = {}

gnuplot.COLOURS = { "#2f7ed8", "#e8833a", "#2ca58d", "#c558a8", "#a08a2c", "#7d6ee7" }

local SETTINGS = [[
set border 3 lc rgb "#8a919c"
set tics nomirror out scale 0.5
set grid lt 1 lc rgb "#d0808080"
set format "%.9g"
set margins 10, 2.5, 2, 0.8
unset key
]]

---@class report.Plot
---@field x number[]
---@field curves report.Point[][] no more than there are colours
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

---@param plot report.Plot
local function write_plot(add, plot, number)
  local low, high, bands, lines = math.huge, -math.huge, {}, {}
  for k, points in ipairs(plot.curves) do
    local has_band = false
    add(("$curve%d << END\n"):format(k))
    for index, point in ipairs(points) do
      add(("%.12g %.12g %.12g %.12g\n"):format(plot.x[index], point.mean, point.low, point.high))
      low, high, has_band = math.min(low, point.low), math.max(high, point.high), has_band or point.low < point.high
    end
    add("END\n")
    local colour = gnuplot.COLOURS[k]
    if has_band then
      table.insert(bands, ('$curve%d using 1:3:4 with filledcurves fs transparent solid 0.2 noborder lc rgb "%s", ')
        :format(k, colour))
    end
    lines[k] = ('$curve%d using 1:2 with %s lw 1.5 lc rgb "%s"'):format(
      k, #points > 25 and "lines" or "linespoints pt 7 ps 0.45", colour)
  end
  add(('set terminal svg size 520,250 dynamic noenhanced name "plot%d" font "sans-serif,12"\n'):format(number))
  add(axis("x", math.min(table.unpack(plot.x)), math.max(table.unpack(plot.x)), 0.005))
  add(axis("y", low, high, 0.05))
  add(("plot %s%s\nunset output\n"):format(table.concat(bands), table.concat(lines, ", ")))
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
