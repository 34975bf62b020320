-- The module `orrery.ladder`: temperatures for replica exchange.
-- If the potential energy is Gaussian with a heat capacity of C k, two temperatures exchange with the probability
-- erfc(x), where x = sqrt(C) ln(T2 / T1) / 2. So x measures length along a ladder.
local ladder = {}

---The x at which erfc(x) is `acceptance`, to 0.2 %, by Winitzki's formula.
local function length_of(acceptance)
  local share = math.min(math.max(acceptance, 0.001), 0.99)
  local logarithm = math.log(share * (2 - share))
  local middle = 2 / (math.pi * 0.147) + logarithm / 2
  return math.sqrt(math.sqrt(middle ^ 2 - logarithm / 0.147) - middle)
end

---@param series orrery.Series a list, which stands; or the ends, between which the ratios are equal
---@param capacity number the heat capacity of the potential energy, in k; it gives a count that is missing
---@param acceptance number the share of swaps to aim at
---@return number[]
function ladder.temperatures(series, capacity, acceptance)
  if #series > 0 then return { table.unpack(series) } end
  local ratio, temperatures = series.to / series.from, {}
  local count = series.count or math.ceil(math.sqrt(capacity) * math.log(ratio) / 2 / length_of(acceptance)) + 1
  for place = 1, count do temperatures[place] = series.from * ratio ^ ((place - 1) / (count - 1)) end
  return temperatures
end

---The ladder with the same ends on which all neighbors would exchange alike, at least as often as `acceptance`.
---@param temperatures number[]
---@param measured number[] the acceptance between each and the next
---@param acceptance number
---@return number[]
function ladder.refine(temperatures, measured, acceptance)
  local reach, refined, below = { 0 }, {}, 1
  for place = 2, #temperatures do reach[place] = reach[place - 1] + length_of(measured[place - 1]) end
  local gaps = math.ceil(reach[#reach] / length_of(acceptance) - 1e-9)
  for place = 0, gaps do
    local goal = reach[#reach] * place / gaps
    while below + 1 < #reach and reach[below + 1] < goal do below = below + 1 end
    local part = (goal - reach[below]) / (reach[below + 1] - reach[below])
    refined[place + 1] = temperatures[below] * (temperatures[below + 1] / temperatures[below]) ^ part
  end
  return refined
end

---@param temperatures number[]
---@return string list as a run file takes it
function ladder.text(temperatures)
  local words = {}
  for place, temperature in ipairs(temperatures) do words[place] = ("%.5g K"):format(temperature) end
  return "[" .. table.concat(words, ", ") .. "]"
end

return ladder
