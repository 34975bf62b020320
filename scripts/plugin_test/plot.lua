-- plot.lua: energy and force along a scan, as an SVG file that needs nothing else.

local WIDTH, HEIGHT, LEFT, TOP, GAP = 620, 240, 80, 44, 56 -- of a panel, and around it
local MARK = "<!-- orrery plugin test -->"

local function escaped(text)
  return (text:gsub("[&<>\"%c]", function(c) return c:find("%c") and " " or ("&#%d;"):format(c:byte()) end))
end

---The limits of an axis and the step between its ticks, which is 1, 2 or 5 times a power of ten.
local function axis(low, high)
  if high - low < 1e-9 then low, high = low - 1, high + 1 end
  local step = 10 ^ math.floor(math.log((high - low) / 5, 10))
  for _, factor in ipairs { 2, 2.5, 2 } do step = (high - low) / step > 7 and step * factor or step end
  return { low = math.floor(low / step) * step, high = math.ceil(high / step) * step, step = step }
end

---A steep wall would flatten the rest, so the axis ends a little above a well's depth, or else above most points.
local function value_axis(points, key, has_wall)
  local values = {}
  for k, point in ipairs(points) do values[k] = point[key] end
  table.sort(values)
  local low, high = values[1], values[#values]
  if has_wall then high = math.min(high, math.max(-2 * low, low < 0 and 0 or values[math.ceil(0.75 * #values)])) end
  return axis(math.min(low, 0), math.max(high, 0))
end

local function ticks(of)
  local values = {}
  for k = 0, math.floor((of.high - of.low) / of.step + 0.5) do
    values[k + 1] = (math.floor(of.low / of.step + 0.5) + k) * of.step
  end
  return values
end

local function panel(add, top, scan, key, label)
  local path = scan.path
  local across, up = axis(path.to, path.from), value_axis(scan.points, key, path.symbol == "r")
  local function x_of(x) return WIDTH * (x - across.low) / (across.high - across.low) end
  local function y_of(y) return HEIGHT * math.max(-1, math.min((up.high - y) / (up.high - up.low), 2)) end
  add('<g transform="translate(%d %d)">', LEFT, top)
  for _, x in ipairs(ticks(across)) do
    add('<path d="M%.1f 0V%d" stroke="#ddd"/><text x="%.1f" y="%d">%g</text>', x_of(x), HEIGHT, x_of(x), HEIGHT + 16, x)
  end
  for _, y in ipairs(ticks(up)) do
    add('<path d="M0 %.1fH%d" stroke="%s"/>', y_of(y), WIDTH, y == 0 and "#888" or "#ddd")
    add('<text x="-6" y="%.1f" text-anchor="end">%g</text>', y_of(y) + 4, y)
  end
  add('<text x="%d" y="%d">%s (%s)</text>', WIDTH // 2, HEIGHT + 34, path.symbol, path.unit)
  add('<text transform="translate(-62 %d) rotate(-90)">%s</text>', HEIGHT // 2, label)
  add('<svg width="%d" height="%d" fill="none" stroke-width="2">', WIDTH, HEIGHT)
  local function line(field, style)
    local corners = {}
    for k, point in ipairs(scan.points) do corners[k] = ("%.1f,%.1f"):format(x_of(point.x), y_of(point[field])) end
    add('<polyline %s points="%s"/>', style, table.concat(corners, " "))
  end
  line(key, 'stroke="#1f6fb2"')
  if key == "force" then line("expected", 'stroke="#d9730d" stroke-dasharray="3 5"') end
  add("</svg></g>")
end

---Replaces only a file that this function wrote.
---@param file_name string
---@param title string
---@param scan plugin_test.Curve
---@return string? problem
return function(file_name, title, scan)
  local earlier <close> = io.open(file_name, "rb")
  if earlier and earlier:read(#MARK) ~= MARK then
    return file_name .. " is not an earlier plot, so it stays as it is"
  end
  local lines = { MARK }
  local function add(format, ...) lines[#lines + 1] = format:format(...) end
  add('<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" font-family="sans-serif" font-size="12" ' ..
      'text-anchor="middle"><rect width="100%%" height="100%%" fill="white"/>', LEFT + WIDTH + 24,
      TOP + 2 * (HEIGHT + GAP))
  add('<text x="%d" y="24" font-size="14">%s</text>', LEFT + WIDTH // 2, escaped(title))
  panel(add, TOP, scan, "energy", "energy (kJ/mol)")
  panel(add, TOP + HEIGHT + GAP, scan, "force", ("force (kJ/mol/%s); dashed: from the energy"):format(scan.path.unit))
  add("</svg>\n")
  local file, problem = io.open(file_name, "wb")
  if not file then return problem end
  local _, write_problem = file:write(table.concat(lines, "\n"))
  local _, close_problem = file:close()
  return write_problem or close_problem
end
