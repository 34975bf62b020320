-- correlation.lua: how long a series remembers, and blocks of samples that are independent of each other.
local correlation = {}

local MOST_POINTS = 4096
local FEWEST_BLOCKS, MOST_BLOCKS = 5, 20
local MEMORIES_IN_A_BLOCK = 10
local FEWEST_INDEPENDENT_SAMPLES = 20
---More replicas share blocks, which bounds the time and memory.
local MOST_HISTORIES = 24
---A replica that stays in one state sets that state's mean, so only its halves can tell its error.
local MOST_ABSORBED = 2 / 3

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

---@class orrery.Blocks
---@field [integer] integer the block of each sample, run after run
---@field count integer
---@field absorbed number[] by block, the share of its variance that is lost to the means it is measured from

---@class orrery.Origins where the samples come from
---@field are_states? boolean each run has a mean of its own
---@field replicas? table<integer, integer[]> by run and sample, whose atoms those were; by default the run's own

---Cuts the samples by history, and then into equal parts of the time.
---@param origins orrery.Origins
---@return orrery.Blocks
local function cut(runs, origins, histories, parts)
  local blocks, sizes, total = { count = histories * parts, absorbed = {} }, {}, 0
  for block = 1, blocks.count do sizes[block], blocks.absorbed[block] = 0, 0 end
  for run, columns in ipairs(runs) do
    local length, replicas, counts = #(columns[1] or {}), (origins.replicas or {})[run] or {}, {}
    for k = 1, length do
      local block = (replicas[k] or run) % histories * parts + (k - 1) * parts // length + 1
      blocks[total + k], counts[block] = block, (counts[block] or 0) + 1
    end
    total = total + length
    for block, count in pairs(counts) do
      sizes[block], blocks.absorbed[block] = sizes[block] + count, blocks.absorbed[block] + count ^ 2 / length
    end
  end
  for block, size in ipairs(sizes) do
    blocks.absorbed[block] = origins.are_states and blocks.absorbed[block] / math.max(size, 1) or size / total
  end
  return blocks
end

---@param origins orrery.Origins
local function count_histories(runs, origins)
  local count = #runs
  for _, replicas in pairs(origins.replicas or {}) do
    for _, replica in ipairs(replicas) do count = math.max(count, replica) end
  end
  return math.min(count, MOST_HISTORIES)
end

---Two ways to cut the samples, each blind where the other sees. The same part of the time of every run allows for
---runs that act on each other. Long stretches of each replica allow for slow motions that the series hardly show.
---@param runs number[][][] for each run, its series
---@param periods (number|false)[] by series
---@param origins orrery.Origins
---@return orrery.Blocks[] cuts
---@return string? warning
function correlation.blocks(runs, periods, origins)
  local fewest, slowest = math.huge, 1
  for run, columns in ipairs(runs) do
    for k, values in ipairs(columns) do
      local independent = #values / correlation.inefficiency(values, periods[k])
      if independent > 0 and independent < fewest then fewest, slowest = independent, run end
    end
  end
  local count = math.floor(math.max(FEWEST_BLOCKS, math.min(fewest / MEMORIES_IN_A_BLOCK, MOST_BLOCKS)))
  local cuts, histories = { cut(runs, origins, 1, count) }, count_histories(runs, origins)
  local parts = (MOST_BLOCKS - 1) // histories + 1
  if parts < count then cuts[2] = cut(runs, origins, histories, parts) end
  if parts == 1 and math.max(table.unpack(cuts[2].absorbed)) > MOST_ABSORBED then
    cuts[2] = cut(runs, origins, histories, 2)
  end
  if fewest >= FEWEST_INDEPENDENT_SAMPLES then return cuts end
  return cuts, ("simulation %d has only about %.0f independent samples, so the errors may be too small; " ..
                "run longer"):format(slowest, fewest)
end

return correlation
