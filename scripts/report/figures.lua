-- figures.lua: numbers as a reader wants them.
local figures = {}

---@param count number
---@return string
function figures.count(count)
  return (("%.0f"):format(count):reverse():gsub("%d%d%d", "%0,"):gsub(",$", ""):reverse())
end

---With so many significant digits, but every digit before the point.
---@param value number
---@param digits integer
---@param scale? number whose digits count in place of the value's
---@return string
function figures.rounded(value, digits, scale)
  scale = math.abs(scale or value)
  local decimals = scale > 0 and digits - 1 - math.floor(math.log(scale, 10)) or 0
  return ("%%.%df"):format(math.max(0, math.min(decimals, 12))):format(value)
end

---The error has two digits, and the value ends where the error does.
---@param mean report.Mean
---@return string
function figures.mean(mean)
  if not mean.error or mean.error == 0 then return figures.rounded(mean.value, 6) end
  return ("%s ± %s"):format(figures.rounded(mean.value, 2, mean.error), figures.rounded(mean.error, 2))
end

---@param picoseconds number
---@return string unit that suits a run of that length
---@return number size in ps
function figures.time_unit(picoseconds)
  if picoseconds >= 2e6 then return "µs", 1e6 end
  if picoseconds >= 2e3 then return "ns", 1e3 end
  return "ps", 1
end

---@param picoseconds number
---@return string
function figures.simulated_time(picoseconds)
  local unit, size = figures.time_unit(picoseconds)
  return ("%.6g %s"):format(picoseconds / size, unit)
end

---@param seconds number
---@return string
function figures.wall_time(seconds)
  for _, unit in ipairs { { "days", 86400 }, { "h", 3600 }, { "min", 60 } } do
    if seconds >= 2 * unit[2] then return figures.rounded(seconds / unit[2], 3) .. " " .. unit[1] end
  end
  return figures.rounded(seconds, 3) .. " s"
end

return figures
