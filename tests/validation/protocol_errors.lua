-- protocol_errors.lua: each protocol's estimates for a double well, over many seeds, against the exact answer.
--
--     tests/run build/bin/orrery cpu mixed tests/validation/protocol_errors.lua
--
-- SEEDS sets their number, by default 40. Each figure is over the bins that every seed reports, except the lowest.
local test = require "support.test"
local wells = require "support.wells"

local SEEDS = math.tointeger(os.getenv "SEEDS") or 40

local function gather(case)
  local bins = {}
  for seed = 1, SEEDS do
    for _, row in ipairs(wells.estimate(case, seed)) do
      local key = ("%.4f %.4f"):format((row.x or row.center) + 10, (row.y or 0) + 10)
      bins[key] = bins[key] or {}
      table.insert(bins[key], row)
    end
  end
  return bins
end

for _, case in ipairs(wells.CASES) do
  test.case(case.name, function()
    local count, stated, ratio, bias, covered = 0, 0, 0, 0, 0
    for _, rows in pairs(gather(case)) do
      local mean, squares, errors, within, height = 0, 0, 0, 0, 0
      for _, row in ipairs(rows) do
        mean, squares = mean + row.deviation / SEEDS, squares + row.deviation ^ 2 / SEEDS
        errors, height = errors + row.error ^ 2 / SEEDS, height + (row["free energy"] - row.deviation) / SEEDS
        within = within + (math.abs(row.deviation) <= 2 * row.error and 1 / SEEDS or 0)
      end
      if #rows == SEEDS and math.abs(height) > 1e-9 then
        local variance = (squares - mean ^ 2) * SEEDS / (SEEDS - 1)
        count, stated, ratio = count + 1, stated + errors, ratio + variance / errors
        bias, covered = bias + mean ^ 2 / errors, covered + within
      end
    end
    ratio, bias = math.sqrt(count / ratio), math.sqrt(bias / count)
    print(("%d bins; stated error %.2f kJ/mol, or %.2f of the scatter; mean deviation %.2f errors; %.0f %% within two")
      :format(count, math.sqrt(stated / count), ratio, bias, 100 * covered / count))
    -- Bins are correlated, so these are three standard errors of a single one.
    test.near("the stated error over the scatter", ratio, 1, 3 / math.sqrt(2 * (SEEDS - 1)))
    test.at_most("the mean deviation, in stated errors", bias, 3 / math.sqrt(SEEDS))
  end)
end

test.finish()
