-- area.lua: prints the bilayer's area per lipid, as a mean over each 200 ps.
local orrery = require "orrery"

local LIPIDS_IN_A_LEAFLET, SAMPLES = 36, 100

local sim = orrery.load("run.yaml")
for _ = 1, 5 do
  local sum = 0
  for _ = 1, SAMPLES do
    sim:run("2 ps")
    local box = assert(sim:box())
    sum = sum + box[1][1] * box[2][2]
  end
  print(("%4.0f ps  %.3f nm^2"):format(sim:time(), sum / SAMPLES / LIPIDS_IN_A_LEAFLET))
end
