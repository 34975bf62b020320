-- ensembles.lua: protocols, replicas and scripts whose simulations are spread over ranks.
local Cell = require "support.cell"
local command = require "support.command"
local files = require "support.files"
local orrery = require "orrery"
local ranks = require "support.ranks"
local runs = require "support.runs"
local systems = require "support.systems"
local test = require "support.test"
local wells = require "support.wells"

--- A GPU rounds by the size of its batch, so only the CPU gives the same bytes on any number of ranks.
local function cpu_case(name, body)
  if orrery.device == "cpu" then test.case(name, body) end
end

--- Runs a file into a new folder, and gives that and the standard output.
local function run(count, file, more, ...)
  local folder = files.new_name "folder"
  return folder, ranks.orrery(count, ("run %s --output %s %s"):format(file, folder, more or ""), 0, ...)
end

local GAS = [[
system: {lattice: {type: sc, species: C, constant: 4 nm, cells: [2, 2, 2]}}
forcefield: {terms: []}
integrator: {type: langevin, timestep: 10 fs, temperature: 300 K, friction: 1e-9 /ps}
outputs: [{type: energies, every: 10 steps}]
run: {seed: 1}
]]
files.write("gas.yaml", GAS)

test.case("swaps between ranks scale the velocities", function()
  local temperatures = { 300, 400, 600, 900 } -- with no potential energy, every swap is accepted
  local folder = run(2, files.write("flight.yaml", GAS .. [[
protocol: {type: remd, temperatures: [300 K, 400 K, 600 K, 900 K], exchange_every: 10 steps, duration: 40 steps}]]), "",
    "4 simulations run on 2 ranks")
  test.mentions(files.read(folder .. "/replicas.csv"), "\n0,2,1,4,3\n0.1,3,1,4,2\n0.2,4,2,3,1\n0.3,4,3,2,1\n")
  for state, temperature in ipairs(temperatures) do
    local rows = runs.rows(("%s/state-%d/energy.csv"):format(folder, state))
    test.equal("the count of rows", #rows, 5)
    for _, row in ipairs(rows) do test.near("a temperature", row.temperature, temperature, 0.1) end
  end
end)

local solution = command.run_file(systems.solution(Cell.new({ 1.4, 1.5, 1.6 }, { 80, 105, 70 })), [[
integrator: {type: leapfrog, timestep: 1 fs}
thermostat: {type: v-rescale, temperature: 300 K}
barostat: {type: c-rescale, pressure: 1 bar}
run: {seed: 1, minimize: true}
outputs:
  - {type: energies, every: 5 steps}
  - {type: trajectory, file: frames.lammpstrj, every: 15 steps, velocities: true}
checkpoint: {every: 20 steps}
protocol: {type: remd, temperatures: [300 K, 320 K, 340 K], solute: resid 1, solute_temperatures: [300 K, 400 K],
           exchange_every: 10 steps, duration: 80 steps}]]) .. ".yaml"

cpu_case("an exchange gives the same bytes on 1, 2 and 4 ranks", function()
  local alone = run(1, solution)
  local accepted, tried = 0, 0
  for _, row in ipairs(runs.rows(alone .. "/exchanges.csv")) do
    accepted, tried = accepted + row.accepted, tried + row.tried
  end
  assert(accepted > tried / 3 and accepted < tried, ("%d of %d swaps were accepted"):format(accepted, tried))
  runs.assert_same(run(2, solution), alone)
  runs.assert_same(run(4, solution), alone)
  local more = "--precision double protocol.trajectories=replica"
  runs.assert_same(run(4, solution, more), (run(1, solution, more)))
end)

cpu_case("an exchange that is killed on 4 ranks goes on with 2, and gives the bytes of an unbroken run", function()
  local words = ("run %s protocol.type=%s --output cut"):format(solution, runs.mortal "remd")
  command.shell("DIE=6 " .. ranks.line(4, words), 137)
  -- The other ranks may hold their folders for a moment longer than the launcher lasts.
  command.shell("for lock in cut/*/.lock; do flock --timeout 20 $lock true; done", 0)
  ranks.orrery(2, words, 0, "continuing from the phase 'exchange', of which 25%%")
  ranks.orrery(1, (words:gsub("cut", "whole")), 0)
  runs.assert_same("cut", "whole")
  ranks.orrery(2, words, 0, "already finished")
end)

for name, keys in pairs(wells.BRIEF) do
  cpu_case(name .. " gives the same bytes on 3 ranks", function()
    local file = wells.run_file(("type: %s, %s"):format(name:match "%a+", keys),
                                "outputs: [{type: energies, every: 70 steps}, {type: trajectory, every: 50 steps}]")
    runs.assert_same(run(3, file .. ".yaml"), (run(1, file .. ".yaml")))
  end)
end

cpu_case("stages that lead to replicas give the same bytes on 2 ranks", function()
  local file = files.write("stages.yaml", GAS:gsub("1e%-9", "1") .. [[
stages:
  - {name: one, run: {steps: 20}}
  - {name: three, run: {replicas: 3, steps: 20}}
  - {name: longer, run: {replicas: 3, steps: 1200}}
]])
  runs.assert_same(run(2, file, "", "rank 0 runs it alone", "3 simulations run on 2 ranks"), (run(1, file)))
end)

local SCRIPT = [[
local orrery = require "orrery"
local function show(what, ...) print(what, ("%q "):rep(select("#", ...)):format(...)) end
local sims = {}
orrery.expect_ladder(4)
for index = 1, 4 do
  sims[index] = orrery.load("gas.yaml", { ["run.seed"] = index, ["integrator.friction"] = 1, ["forcefield.terms"] = {
    { type = "expression", acts_on = "positions", energy = function(x) return 2 * x ^ 2 end } } })
end
local a, b, c = sims[2], sims[3], sims[4]
b:every(15, function(sim) show("callback", sim:step(), sim:time(), sim:energy().total) end)
orrery.run(sims, "0.3 ps")
c:run(7)
orrery.swap(a, b, 1.1)
orrery.swap(b, c)
show("potentials", table.unpack(orrery.cross_potentials(sims, { b, false, sims[1], false })))
c:restore(a:snapshot(), 0.5)
a:set_positions(b:positions())
a:set_velocities(c:velocities())
b:set_box { { 9, 0, 0 }, { 0, 9, 0 }, { 0, 0, 9 } }
b:set("integrator.temperature", 400)
b:add_variable("d", { type = "distance", atoms = { 1, 2 } })
orrery.run(sims, 20)
show("read", b:get "integrator.temperature", b:variables().d, b:box()[2][2], a:evaluate().forces[3][1], #c:select "all")
for _ = 1, 3 do
  local copy <close> = b:clone({}, { output = false })
  copy:run(5)
  show("clone", copy:positions()[1][1])
end
show("file", #io.open(b:file "energy.csv"):read "a")
for _, wrong in ipairs {
  function() b:set("integrator.temprature", 1) end,
  function() b:run "2 K" end,
  function() a:set_positions { print } end,
  function() orrery.swap(a, b, -1) end,
  function() a.step() end,
  function() a:clone { ["integrator.timestep"] = "2 nm" } end,
  function() a:close() a:step() end,
} do show("error", select(2, pcall(wrong))) end
orrery.swap(b, c)
orrery.append("notes.txt", "the end\n")
]]

cpu_case("a script prints, fails and writes the same on 3 ranks", function()
  files.write("steering.lua", SCRIPT)
  local alone, expected = run(1, "steering.lua")
  local spread, output = run(3, "steering.lua")
  test.mentions(expected, "steering.lua:31:.*temprature", "steering.lua:37: the simulation is closed")
  test.equal("the output", output, expected)
  runs.assert_same(spread, alone)
end)

cpu_case("a script with one simulation says that the other ranks are idle, and they sleep", function()
  ranks.write_script("lone.lua", [[
require("orrery").load "gas.yaml":run(10)
local function ticks()
  local sum = io.popen "cat /proc/OTHER_ID/stat":read "a"
  local user, system = sum:match("%) " .. ("%S+ "):rep(11) .. "(%d+) (%d+)")
  return user + system
end
local before = ticks()
os.execute "sleep 1"
print(ticks() - before)]])
  local folder, output = run(2, "lone.lua")
  test.mentions(files.read(folder .. "/run.log"), "warning: one simulation runs alone, so 1 of the 2 ranks is idle")
  test.at_most("the idle rank's hundredths of a second", tonumber(output), 10)
end)

--- Given an ACTION, it does that in the second round, and is slow enough to be stopped.
local SIGNALLED = [[
local orrery = require "orrery"
local sims = {}
for index = 1, 2 do sims[index] = orrery.load("gas.yaml", {}, { name = "gas-" .. index }) end
orrery.iterate("rounds", 200, function(round)
  if round == 2 then os.execute(os.getenv "ACTION" or "") end
  orrery.swap(sims[1], sims[2], 1.001)
  orrery.run(sims, 1)
  if os.getenv "ACTION" then os.execute "sleep 0.01" end
end)]]

cpu_case("a signal to any rank, or the time limit, stops all cleanly", function()
  local words = "run " .. files.write("rounds.lua", SIGNALLED) .. " --output stopped "
  for _, stop in ipairs {
    { "kill -USR1 " .. ranks.LAUNCHER_ID, "", "by a signal" },
    { "kill -TERM " .. ranks.OTHER_ID, "--overwrite", "by a signal" },
    { "", "--overwrite --max-time 0.5s", "at the time limit" },
  } do
    local _, errors = command.shell(("ACTION=%s %s"):format(command.quote(stop[1]), ranks.line(2, words .. stop[2])), 3)
    test.mentions(ranks.only_error(errors), "stopped " .. stop[3], "the same command continues")
  end
  ranks.orrery(2, words, 0, "continuing")
  runs.assert_same("stopped", (run(1, "rounds.lua")))
end)

test.finish()
