-- correlation.lua: how long a series remembers, and blocks of time that outlast that.
local correlation = {}

local MOST_POINTS = 4096
local FEWEST_BLOCKS, MOST_BLOCKS = 5, 20
local MEMORIES_IN_A_BLOCK = 10
local FEWEST_INDEPENDENT_SAMPLES = 20

---Geyer's initial monotone sequence: neighboring autocovariances are summed in pairs while those are positive.
---@param offsets number[] from their mean
---@return number variance of the mean, times the count
local function long_run_variance(offsets)
  local count = #offsets
  local function covariance(lag)
    local sum = 0.0
    for k = 1, count - lag do sum = sum + offsets[k] * offsets[k + lag] end
    return sum / count
  end
  local total, pair = -covariance(0), math.huge
  for lag = 0, count - 2, 2 do
    pair = math.min(pair, covariance(lag) + covariance(lag + 1))
    if pair <= 0 then break end
    total = total + 2 * pair
  end
  return total
end

---A long series is first averaged over stretches, which keeps the variance of its mean.
local function plain_inefficiency(values)
  local stretch = (#values - 1) // MOST_POINTS + 1
  if #values < 2 then return 1 end
  local count = #values - #values % stretch
  local mean, variance, offsets = 0.0, 0.0, {}
  for k = 1, count do mean = mean + (values[k] - values[1]) / count end
  for point = 1, count // stretch do
    local sum = 0.0
    for k = (point - 1) * stretch + 1, point * stretch do
      local offset = values[k] - values[1] - mean
      sum, variance = sum + offset, variance + offset * offset / count
    end
    offsets[point] = sum / stretch
  end
  return variance > 0 and math.max(1, stretch * long_run_variance(offsets) / variance) or 1
end

---The statistical inefficiency: how many consecutive samples are worth one independent sample.
---@param values number[] at equal intervals
---@param period? number|false of an angle; the result is then the greater of its sine's and its cosine's
---@return number at_least_one
function correlation.inefficiency(values, period)
  if not period then return plain_inefficiency(values) end
  local sines, cosines = {}, {}
  for k = 1, #values do
    local angle = 2 * math.pi * values[k] / period
    sines[k], cosines[k] = math.sin(angle), math.cos(angle)
  end
  return math.max(plain_inefficiency(sines), plain_inefficiency(cosines))
end

---Cuts each run into the same number of blocks of time. Runs that exchange are correlated with each other, so the
---same part of every run makes one block.
---@param runs number[][][] for each run, its series
---@param periods (number|false)[] by series
---@return integer[] blocks of each sample, run after run
---@return integer count
---@return string? warning
function correlation.blocks(runs, periods)
  local fewest, slowest = math.huge, 1
  for run, columns in ipairs(runs) do
    for k, values in ipairs(columns) do
      local independent = #values / correlation.inefficiency(values, periods[k])
      if independent > 0 and independent < fewest then fewest, slowest = independent, run end
    end
  end
  local count = math.floor(math.max(FEWEST_BLOCKS, math.min(fewest / MEMORIES_IN_A_BLOCK, MOST_BLOCKS)))
  local blocks = {}
  for _, columns in ipairs(runs) do
    local before, length = #blocks, #(columns[1] or {})
    for k = 1, length do blocks[before + k] = (k - 1) * count // length + 1 end
  end
  if fewest >= FEWEST_INDEPENDENT_SAMPLES then return blocks, count end
  return blocks, count, ("simulation %d has only about %.0f independent samples, so the errors may be too small; " ..
                         "run longer"):format(slowest, fewest)
end

return correlation
