-- mbar.lua: solves seeded problems, and leaves their samples and results for mbar.py, which runs it.
local analysis = require "orrery.analysis"

local function normal() return math.sqrt(-2 * math.log(1 - math.random())) * math.cos(2 * math.pi * math.random()) end

local function solve(name, ensemble)
  local function path_of(file) return name .. "/" .. file end
  local solution = analysis.mbar(ensemble)
  local rows = {}
  for k, row in ipairs(solution.overlap) do rows[k] = analysis.column(row, tostring(k)) end
  analysis.write_samples(ensemble, path_of)
  analysis.write_csv(path_of "f.csv", { analysis.column(solution.free_energies, "f") })
  analysis.write_csv(path_of "weights.csv", { analysis.column(solution:weights(1), "weight") })
  analysis.write_csv(path_of "overlap.csv", rows)
end

math.randomseed(1)

-- Two angles, with windows of uneven strength and length.
local windows = {}
for place = 0, 63 do
  local center, k = { (place // 8 - 3.5) * math.pi / 4, (place % 8 - 3.5) * math.pi / 4 }, {}
  local samples = { {}, {} }
  for axis = 1, 2 do
    k[axis] = 20 + 20 * math.random()
    for sample = 1, 200 + 3 * place do
      local angle = center[axis] + 0.3 * math.sin(center[1] + center[2]) + math.sqrt(2.5 / k[axis]) * normal()
      samples[axis][sample] = (angle + math.pi) % (2 * math.pi) - math.pi
    end
  end
  windows[place + 1] = { center = center, k = k, samples = samples }
end
solve("windows", { states = windows, temperature = 300, periods = { 2 * math.pi, 2 * math.pi } })

-- Energy and volume along a ladder of temperatures and pressures.
local ladder = {}
for rung = 1, 12 do
  local samples = { {}, {} }
  for sample = 1, 1000 do
    samples[1][sample], samples[2][sample] = -30000 + 250 * rung + 200 * normal(), 22 + 0.1 * rung + 0.2 * normal()
  end
  ladder[rung] = { temperature = 290 + 8 * rung, factor = { 1, 0.06 * rung }, samples = samples }
end
solve("ladder", { states = ladder })
