-- jarzynski.lua: a free-energy difference from the work of independent pulls that start in equilibrium.
local profiles = require "orrery.analysis.profiles"

local FEWEST_EFFECTIVE_PULLS = 10

---@class orrery.Jarzynski
---@field free_energy number -kT ln <exp(-W / kT)>
---@field error number by a jackknife
---@field mean_work number
---@field effective_pulls number how many carry the average
---@field warning? string if those are few; the estimate is then too high, and its error too small

---@param left_out? integer
---@return number free_energy
---@return number effective_pulls
local function exponential_average(works, kT, left_out)
  local least, sum, squares = math.huge, 0, 0
  for pull, work in ipairs(works) do least = pull ~= left_out and work < least and work or least end
  for pull, work in ipairs(works) do
    local weight = pull ~= left_out and math.exp((least - work) / kT) or 0
    sum, squares = sum + weight, squares + weight ^ 2
  end
  return least - kT * math.log(sum / (#works - (left_out and 1 or 0))), sum ^ 2 / squares
end

---@param works number[] one for each pull
---@param temperature number
---@return orrery.Jarzynski
return function(works, temperature)
  local kT, count = profiles.thermal_energy(temperature), #works
  if count < 2 then error("Jarzynski's estimate needs at least two pulls", 2) end
  local mean_work, lowest = 0, 1
  for pull, work in ipairs(works) do
    if work - work ~= 0 then error(("the work of pull %d is not finite"):format(pull), 2) end
    mean_work, lowest = mean_work + work / count, work < works[lowest] and pull or lowest
  end
  local estimate, effective = exponential_average(works, kT)
  local sum, squares = 0, 0
  for pull, work in ipairs(works) do
    -- Taking the lowest pull's weight from the total could leave no digits.
    local shift = pull == lowest and exponential_average(works, kT, pull) - estimate or
        -kT * math.log((count - math.exp((estimate - work) / kT)) / (count - 1))
    sum, squares = sum + shift, squares + shift ^ 2
  end
  return {
    free_energy = estimate,
    error = math.sqrt(math.max(0, squares - sum ^ 2 / count) * (count - 1) / count),
    mean_work = mean_work,
    effective_pulls = effective,
    warning = effective < FEWEST_EFFECTIVE_PULLS and ("only about %.0f of %d pulls carry the average, so it may be " ..
      "too high and its error too small; pull more slowly or more often"):format(effective, count) or nil,
  }
end
