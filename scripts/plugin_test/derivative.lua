-- derivative.lua: the slope of an energy by finite differences, and how far that can be trusted.

local RESOLUTION = 2.4e-10 -- of one addition to an energy, kJ/mol

---@param energy fun(shift: number): number
---@param step number
---@param additions integer that make up the energy
local function estimate(energy, step, additions)
  local ahead = energy(step)
  local near, far = (ahead - energy(-step)) / (2 * step), (energy(2 * step) - energy(-2 * step)) / (4 * step)
  local noise = 2 * (math.sqrt(additions) * RESOLUTION + 1e-14 * math.abs(ahead)) / step
  return (4 * near - far) / 3, noise, math.abs(near - far)
end

---Where two steps disagree there is a kink close by, and shorter ones may pass it.
---@param energy fun(shift: number): number
---@param additions integer that make up the energy
---@return number slope at 0
---@return number uncertainty
return function(energy, additions)
  local slope, noise, doubt = estimate(energy, 4e-5, additions)
  if doubt > noise + 1e-4 * math.abs(slope) then slope, noise, doubt = estimate(energy, 2e-6, additions) end
  return slope, noise + 2 * doubt + 1e-6 * math.abs(slope)
end
