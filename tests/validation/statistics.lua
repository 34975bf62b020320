-- statistics.lua: means with block errors, and slopes.
local statistics = {}

---@param values number[]
---@return number mean
---@return number error the standard error, from ten blocks
function statistics.mean(values)
  local blocks, length, sum, squares = 10, #values // 10, 0, 0
  for block = 0, blocks - 1 do
    local mean = 0
    for k = 1, length do
      mean = mean + values[block * length + k] / length
    end
    sum, squares = sum + mean, squares + mean * mean
  end
  return sum / blocks, math.sqrt((squares - sum * sum / blocks) / (blocks - 1) / blocks)
end

---@param values number[]
---@return number slope of the least-squares line, for each step of the index
function statistics.slope(values)
  local middle, moment, spread = (#values + 1) / 2, 0, 0
  for k, value in ipairs(values) do
    moment, spread = moment + (k - middle) * (value - values[1]), spread + (k - middle) ^ 2
  end
  return moment / spread
end

---Runs `count` intervals, and observes after each.
---@return table<string, number[]> series by observable
function statistics.sample(sim, interval, count)
  local series = {}
  for k = 1, count do
    sim:run(interval)
    for name, value in pairs(sim:energy()) do
      series[name] = series[name] or {}
      series[name][k] = value
    end
  end
  return series
end

return statistics
