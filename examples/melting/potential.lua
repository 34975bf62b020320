-- potential.lua: prints copper.eam.alloy, a setfl table of the second-moment model of copper, in eV and angstroms.
local A, XI, P, Q, R0 = 0.0855, 1.224, 10.960, 2.278, 2.556
local FADE_FROM, CUTOFF, MOST_DENSITY, POINTS = 4.5, 5.5, 100, 500

--- Falls smoothly from 1 to 0 as the distance nears the cutoff.
---@param r number
---@return number
local function fade(r)
  local t = math.max(0, (r - FADE_FROM) / (CUTOFF - FADE_FROM))
  return 1 - t ^ 3 * (10 - 15 * t + 6 * t * t)
end

---@param last number
---@param value_at fun(x: number): number
local function tabulate(last, value_at)
  for point = 0, POINTS - 1 do
    io.write(("%.10e"):format(value_at(last * point / (POINTS - 1))), point % 5 == 4 and "\n" or " ")
  end
end

print("UNITS: metal. Copper in the second-moment model, written by potential.lua")
print("Constants of Cleri and Rosato, Phys. Rev. B 48, 22 (1993)")
print(("Faded out from %g to %g A"):format(FADE_FROM, CUTOFF))
print("1 Cu")
print(("%d %.15g %d %.15g %g"):format(POINTS, MOST_DENSITY / (POINTS - 1), POINTS, CUTOFF / (POINTS - 1), CUTOFF))
print("29 63.546 3.615 fcc")
tabulate(MOST_DENSITY, function(density) return -math.sqrt(density) end)
tabulate(CUTOFF, function(r) return XI ^ 2 * math.exp(-2 * Q * (r / R0 - 1)) * fade(r) end)
tabulate(CUTOFF, function(r) return r * 2 * A * math.exp(-P * (r / R0 - 1)) * fade(r) end)
