-- replicas.lua: run.replicas, and a user's own protocol.
local Cell = require "support.cell"
local command = require "support.command"
local files = require "support.files"
local runs = require "support.runs"
local simulation = require "support.simulation"
local systems = require "support.systems"
local test = require "support.test"

local model = simulation.equilibrated(systems.solution(Cell.new(1.4), 3), {}, 300)
local BATH = [[
integrator: {type: langevin, timestep: 2 fs, temperature: 300 K}
outputs: [{type: energies, every: 100 steps}, {type: trajectory, every: 500 steps}]
]]

test.case("replicas are independent, and a longer duration extends them", function()
  local stem = command.run_file(model, BATH .. "run: {replicas: 3, steps: 1200, seed: 4, velocities: 300 K}")
  command.shell(runs.line(stem, "whole"), 0, "dynamics: ran 7.2 ps in all")
  assert(files.read "whole/replica-1/final.rst7" ~= files.read "whole/replica-2/final.rst7", "two replicas are alike")
  test.mentions(files.read "whole/report.html", "replica%-3")
  command.shell(runs.line(stem, "parts", "run.steps=400"), 0)
  command.shell(runs.line(stem, "parts", "--threads 2"), 0, "continuing")
  runs.assert_same("parts", "whole")
  command.shell(runs.line(stem, "parts"), 0, "already finished")
  command.shell(runs.line(stem, "parts", "run.steps=600"), 2, "has reached 1200")
  command.shell(runs.line(stem, "parts", "run.replicas=4"), 2, "run.replicas was 3")
  command.shell(runs.line(stem, "long", "run.steps=100000000 --max-time 1s"), 3, "the same command continues")
end)

test.case("each replica goes on from its own end of the stage before", function()
  local stem = command.run_file(model, BATH .. [[
stages:
  - {name: one, run: {steps: 100}}
  - {name: two, run: {steps: 100, replicas: 2}}
  - {name: three, run: {steps: 100, replicas: 2}}]])
  command.shell(runs.line(stem, "staged"), 0)
  for from, to in pairs { one = "two/replica-2", ["two/replica-1"] = "three/replica-1",
                          ["two/replica-2"] = "three/replica-2" } do
    test.near("the first potential of " .. to, runs.rows("staged/" .. to .. "/energy.csv")[1].potential,
              runs.rows("staged/" .. from .. "/energy.csv")[2].potential, 0.1)
  end
  command.orrery(("check %s.yaml stages.three.run.replicas=1"):format(stem), 2, "has 2 replicas")
end)

test.case("replicas with no noise draw their own velocities, but only where they share a start", function()
  local stem = command.run_file(model, [[
integrator: {type: leapfrog, timestep: 2 fs}
outputs: [{type: energies, every: 20 steps}]
stages:
  - {name: one, run: {steps: 20, velocities: 250 K}}
  - {name: two, run: {steps: 20, replicas: 2}}
  - {name: three, run: {steps: 20, replicas: 2}}]])
  command.shell(runs.line(stem, "plain"), 0)
  local function rows(folder) return runs.rows("plain/" .. folder .. "/energy.csv") end
  assert(rows "two/replica-1"[2].potential ~= rows "two/replica-2"[2].potential, "two replicas are alike")
  test.near("the drawn temperature", rows "two/replica-2"[1].temperature, rows "one"[2].temperature, 25)
  test.mentions(files.read "plain/three/replica-2/run.log", "velocities: from the previous stage")
end)

files.write("mine.lua", [[
local orrery = require "orrery"
return {
  summary = "A test",
  keys = { { name = "duration", type = "interval" }, { name = "variable", type = "tree" },
           { name = "center", type = "tree" },
           { name = "k", unit = "kJ/mol/nm^2", default = "1 kcal/mol/A^2" } },
  prepare = function(settings, file)
    local unit = file.check { ["variables.s"] = settings.variable }.variables.s.unit
    settings.center = file.read("center", { unit = unit })
  end,
  run = function(settings, file)
    local bias = { type = "harmonic", variable = "s", center = settings.center, k = settings.k }
    local sim = file.load("only", { ["variables.s"] = settings.variable, biases = { bias } })
    orrery.run_phase("sample", sim, settings.duration)
    print(settings.k, settings.center, sim:step())
  end,
}]])
local SECTION = [=[
protocol:
  type: mine.lua
  variable: {type: distance, atoms: [1, 9]}
  center: 4 A
  duration: 0.2 ps]=]

test.case("a protocol's keys are read as a plugin's are", function()
  local stem = command.run_file(model, BATH .. "run: {duration: 1 ns}\n" .. SECTION)
  test.mentions(command.orrery(("check %s.yaml"):format(stem), 0), "k: 1 kcal/mol/A^2")
  test.equal("the output", command.shell(runs.line(stem, "own"), 0), "418.4\t0.4\t100\n")
  test.equal("that of a longer run", command.shell(runs.line(stem, "own", "protocol.duration=0.4ps"), 0),
             "418.4\t0.4\t200\n")
  command.shell(runs.line(stem, "own", "protocol.center=5A"), 2, "protocol.center was")
  for change, patterns in pairs { ["center: 4 A"] = { "centre: 4 A", ":9:", "did you mean 'center'" },
                                  ["4 A"] = { "4 deg", ":9: protocol.center" }, ["1, 9"] = { "1, 2000", ":8:", "2000" },
                                  ["mine.lua"] = { "umbrela", ":7: protocol.type", "no protocol" } } do
    local text = SECTION:gsub(change, patterns[1])
    command.orrery(("check %s.yaml"):format(command.run_file(model, BATH .. "run: {seed: 1}\n" .. text)), 2,
                   table.unpack(patterns, 2))
  end
end)

test.case("a protocol beside stages takes the last", function()
  local stem = command.run_file(model, BATH .. "stages: [{name: warm, run: {steps: 100}}, {name: sample}]\n" .. SECTION)
  command.shell(runs.line(stem, "last"), 0)
  test.near("the first Coulomb energy", runs.rows "last/sample/only/energy.csv"[1].coulomb,
            runs.rows "last/warm/energy.csv"[2].coulomb, 0.1)
  command.shell(runs.line(stem, "last"), 0, "already finished")
end)

test.finish()
