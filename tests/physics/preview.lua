-- preview.lua: sim:energy() before dynamics has begun.
local Cell = require "support.cell"
local simulation = require "support.simulation"
local systems = require "support.systems"
local test = require "support.test"
local vector = require "support.vector"

--- The state after a minimization and a short run, with `look` called at each stage.
local function final_bits(model, look)
  local settings = simulation.merge(simulation.LANGEVIN, { ["minimizer.tolerance"] = "200 kJ/mol/nm" })
  local sim = simulation.load(model, settings)
  look(sim)
  sim:minimize()
  look(sim)
  sim:run(20)
  return simulation.bits(sim)
end

for _, has_clash in ipairs { false, true } do
  test.long_case(("a look at atoms %s a clash changes no bit"):format(has_clash and "with" or "without"), function()
    local model = systems.solution(Cell.new(1.4), 4)
    if has_clash then systems.move_last_water(model, 1, vector.plus(model.positions[5], { 0.08, 0.05, 0 })) end
    local seen = {}
    local looked = final_bits(model, function(sim) seen[#seen + 1] = sim:energy() end)
    assert(looked == final_bits(model, function() end), "the runs differ")
    test.at_most("the minimized energy", seen[2].potential, seen[1].potential)
    test.equal("whether the first look lacks a temperature", seen[1].temperature == nil, has_clash)
    test.near("the temperature", seen[2].temperature, 300, 30)
  end)
end

test.finish()
