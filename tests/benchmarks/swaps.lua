-- swaps.lua: what a swap adds to a round of two replicas. docs/scaling.md describes it.
local orrery = require "orrery"

local file = os.getenv "RUN_FILE" or error "set RUN_FILE to the absolute path of a run file with a thermostat"
local ROUNDS, STEPS = tonumber(os.getenv "ROUNDS" or 100), 10

---@return number milliseconds the median of a round
local function time_rounds(sims, name, swaps)
  local times = {}
  orrery.iterate(name, ROUNDS, function(round)
    local began = orrery.clock()
    if swaps then orrery.swap(sims[1], sims[2], 1.0001) end
    orrery.run(sims, STEPS)
    times[round] = orrery.clock() - began
  end)
  table.sort(times)
  return 1000 * times[(ROUNDS + 1) // 2]
end

print "the states differ in,ms a round,with a swap"
for _, key in ipairs { "temperature", "tau" } do
  local sims = {}
  for index = 1, 2 do
    local value = key == "tau" and 1 + index or 299 + index
    sims[index] = orrery.load(file, { ["thermostat." .. key] = value }, { name = key .. "-" .. index, quiet = true })
  end
  local with = time_rounds(sims, key .. " with swaps", true)
  print(("%s,%.3f,%.3f"):format(key, time_rounds(sims, key, false), with))
  for _, sim in ipairs(sims) do sim:close() end
end
