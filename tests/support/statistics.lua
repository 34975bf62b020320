-- statistics.lua: means of time series, with standard errors from block averages.
local test = require "support.test"

local statistics = {}

local BLOCKS, STANDARD_ERRORS = 25, 4

---@alias Estimate {mean: number, error: number}

local function mean_of(values, first, last)
  local sum = 0
  for k = first, last do sum = sum + values[k] end
  return sum / (last - first + 1)
end

--- A twenty-fifth of the series must outlast its correlations.
---@param values number[]
---@return Estimate
function statistics.mean(values)
  local length, squares = #values // BLOCKS, 0
  local mean = mean_of(values, 1, length * BLOCKS)
  for block = 1, BLOCKS do
    squares = squares + (mean_of(values, (block - 1) * length + 1, block * length) - mean) ^ 2
  end
  return { mean = mean, error = math.sqrt(squares / (BLOCKS * (BLOCKS - 1))) }
end

---@param values number[]
---@return Estimate
function statistics.variance(values)
  local mean, squares = mean_of(values, 1, #values), {}
  for k, value in ipairs(values) do squares[k] = (value - mean) ^ 2 end
  return statistics.mean(squares)
end

--- Checks agreement within four standard errors, and that those are small enough for this to mean something.
---@param what string
---@param estimate Estimate
---@param expected Estimate|number
---@param resolution number the largest standard error to accept, as a part of the expected value
function statistics.agree(what, estimate, expected, resolution)
  if type(expected) == "number" then expected = { mean = expected, error = 0 } end
  local standard_error = math.sqrt(estimate.error ^ 2 + expected.error ^ 2)
  print(("      %s: %.6g +- %.2g, expected %.6g"):format(what, estimate.mean, standard_error, expected.mean))
  test.at_most("the standard error of " .. what, standard_error, resolution * math.abs(expected.mean))
  test.near(what, estimate.mean, expected.mean, STANDARD_ERRORS * standard_error)
end

return statistics
