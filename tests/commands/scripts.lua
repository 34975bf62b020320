-- scripts.lua: what a script can do to its simulations, and how it is continued.
local Cell = require "support.cell"
local command = require "support.command"
local files = require "support.files"
local frames = require "support.frames"
local runs = require "support.runs"
local simulation = require "support.simulation"
local systems = require "support.systems"
local test = require "support.test"

local model = simulation.equilibrated(systems.solution(Cell.new(1.4), 3), {}, 300)
local stem = command.run_file(model, [[
integrator: {type: langevin, timestep: 2 fs, temperature: 300 K}
variables: {gap: {type: distance, atoms: [1, 9]}}
run: {seed: 1}
checkpoint: {every: 1 steps}
outputs: [{type: energies, every: 10 steps}, {type: trajectory, every: 30 steps}, {type: variables, every: 5 steps}]
]])

--- Writes a script whose first line loads `sim`, and gives the arguments that run it.
local function script(text)
  local name = files.new_name "script"
  files.write(name .. ".lua", ('local orrery = require "orrery"; local sim = orrery.load "%s.yaml"\n%s'):format(stem,
                                                                                                                text))
  return ("run %s.lua"):format(name), name .. ".out"
end

test.case("settings, biases and outputs change as it runs", function()
  local arguments, folder = script [[
    sim:run(20)
    local gap = sim:variables().gap
    sim:add_bias { type = "harmonic", name = "pull", variable = "gap", k = 500,
                   center = { from = gap, to = gap + 0.1, over = 40 } }
    assert(sim:step() == 20 and sim:energy().pull < 1e-6, "the schedule must start now")
    sim:add_output { type = "energies", file = "later.csv", every = 10 }
    sim:run(40)
    assert(math.abs(sim:energy().pull - 250 * (sim:variables().gap - gap - 0.1) ^ 2) < 1e-3, "it must have ended")
    local work = sim:energy()["pull work"]
    sim:set("integrator.temperature", "10 K")
    assert(sim:energy()["pull work"] == work and sim:get "integrator.temperature" == "10 K")
    assert(not pcall(sim.set, sim, "integrator.temperatur", 1) and not pcall(sim.set, sim, "integrator.timestep",
                                                                             0.001))
    sim:set("integrator.friction", 100)
    sim:remove_bias "pull"
    sim:run(100)
    assert(sim:energy().temperature < 100 and sim:energy().pull == nil)
    sim:remove_output "later.csv"
    sim:run(20)]]
  command.orrery(arguments, 0)
  local rows, later = runs.rows(folder .. "/energy.csv"), files.read(folder .. "/later.csv")
  test.equal("the count of rows", #rows, 19)
  for index, row in ipairs(rows) do test.equal("a row's step", row.step, 10 * (index - 1)) end
  test.mentions(later, "pull work", "\n30,", "\n160,[^\n]*nan[^\n]*\n$")
  test.equal("the count of frames", #frames.read(folder .. "/trajectory.xtc"), 7)
  command.orrery(arguments, 0, "already finished")
end)

test.case("an output keeps its own counts when another is removed, and that one is finished", function()
  local OUTPUTS = [[
    sim:set("outputs", { { type = "trajectory", file = "a.dcd", every = 10 },
                         { type = "rdf", file = "a.csv", every = 10, atoms = "all" },
                         { type = "trajectory", file = "b.dcd", every = 20 },
                         { type = "rdf", file = "b.csv", every = 20, atoms = "all" } })
    sim:run(40)]]
  local short, short_folder = script(OUTPUTS)
  local long, long_folder = script(OUTPUTS .. "; sim:run(40)")
  local cut, cut_folder = script(OUTPUTS .. "; sim:remove_output 'a.dcd'; sim:remove_output 'a.csv'; sim:run(40)")
  for _, arguments in ipairs { short, long, cut } do command.orrery(arguments, 0) end
  test.equal("the header's count of frames", ("<i4"):unpack(files.read(cut_folder .. "/b.dcd"), 9), 5)
  test.equal("the removed output", files.read(cut_folder .. "/a.csv"), files.read(short_folder .. "/a.csv"))
  local kept, whole = runs.rows(cut_folder .. "/b.csv"), runs.rows(long_folder .. "/b.csv")
  for bin, row in ipairs(whole) do test.near("the other's g", kept[bin].g, row.g, 0.02) end
end)

test.case("a change that set-up refuses leaves the simulation as it was", function()
  command.orrery(script [[
    sim:add_bias { type = "metadynamics", name = "hills", variables = { "gap" }, height = 1, width = { 0.1 },
                   every = 5, bias_factor = 5, grid = { { from = 0, to = 2 } } }
    sim:run(20)
    local energy = sim:energy().hills
    assert(not pcall(sim.set, sim, "biases.hills.grid.1.to", 3))
    assert(sim:energy().hills == energy and sim:get "biases.hills.grid.1.to" == "2 nm")
    sim:run(20)]], 0)
end)

test.case("a stopped script goes on in a folder that has moved, with the files that its changes name", function()
  command.shell("mkdir here", 0)
  files.write("here/three.xyz", "3\n\nAr 0 0 0\nAr 4 0 0\nAr 0 4 0\n")
  files.write("here/run.lua", [[
    local orrery = require "orrery"
    local sim = orrery.load { system = { coordinates = "three.xyz" }, forcefield = { terms = {} },
                              integrator = { type = "langevin", timestep = 0.002, temperature = 300 } }
    sim:add_variable("shape", { type = "rmsd", atoms = "all", reference = "three.xyz" })
    orrery.iterate("rounds", 2, function(round)
      sim:run(10)
      if round == 1 then os.execute "kill $PPID" end
    end)]])
  command.orrery("run here/run.lua --output here/out", 3)
  command.shell("mv here there", 0)
  command.orrery("run there/run.lua --output there/out", 0, "continuing")
end)

test.case("callbacks come at their steps, and a condition ends a run", function()
  local output = command.orrery(script [[
    local cancel = sim:every(15, function() print(sim:step()) end)
    sim:run(40)
    print(sim:run_until(function() return sim:step() > 55 end, 10), sim:step())
    cancel()
    print(sim:run_until(function() return false end, 10, 25), sim:step())]], 0)
  test.equal("the output", output, "15\n30\n45\n60\ntrue\t60\nfalse\t85\n")
end)

test.case("a misuse is an error at the script's line", function()
  for line, pattern in pairs {
    ["sim.run(10)"] = "expected a simulation", ["sim:restore {}"] = "snapshot", ["orrery.run {}"] = "list",
    ["orrery.run({ sim, sim }, 1)"] = "same simulation", ["orrery.run({ sim, 3 }, 1)"] = "expected a simulation",
    ["orrery.run({ sim }, 1, { 2 })"] = "walkers", ["orrery.swap(sim)"] = "expected a simulation",
    ["orrery.swap(sim, sim, -1)"] = "above 0", ["sim:set_velocities { 1 }"] = "list of",
    ["sim:set_box {}"] = "3 vectors",
    ["sim:set 'x'"] = "a path and a value", ["sim:set('system.box', 3)"] = "sim:clone",
    ["sim:remove_bias 'x'"] = "none of",
    ["sim:add_bias { type = 'harmonic', variable = 'gapp' }"] = "did you mean 'gap'",
    ["sim:every(0, print)"] = "above 0",
    ["sim:clone({}, { name = '../x' })"] = "cannot name a folder", ["orrery.output_path 'run.log'"] = "own files",
    ["sim:clone({}, { name = 'a' }); sim:clone({}, { name = 'a' })"] = "has been named",
    ["orrery.state = {}"] = "replaced",
    ["orrery.phase('a', function() orrery.state.f = print end)"] = "orrery.state.f is a function",
    ["orrery.phase('a', function() orrery.phase('b', print) end)"] = "has not ended",
    ["sim:run(1); orrery.phase('a', print)"] = "outside any phase",
    ["orrery.iterate('a', 1.5, print)"] = "whole number",
    ["sim:add_bias()"] = "an item of `biases`", ["sim:get()"] = "a path", ["sim:evaluate(1)"] = "a table",
    ["sim.close()"] = "expected a simulation", ["orrery.convert('2 nm', {})"] = "a unit",
    ["orrery.run({ sim, nil, sim:clone() }, 1)"] = "no gaps",
    ["sim:run(1); orrery.append('energy.csv', 'x')"] = "an output writes",
    ["sim:run(1); sim:set('outputs.2.atoms', 'resid 1')"] = "other settings",
    ["sim:run(1); sim:remove_output 'trajectory.xtc'; sim:add_output { type = 'trajectory' }"] = "another file",
    ["sim:close(); sim:snapshot()"] = "closed", ["orrery.convert('2 nm', 'ps')"] = "ps",
  } do
    command.orrery(script(line), 2, "script%-?%d+%.lua:2:", pattern)
  end
end)

test.case("pairs has one order, and math.random follows the run's seed", function()
  local arguments = script [[
    for key in pairs { zeta = 1, alpha = 1, [2.5] = 1, 1, mid = 1, [true] = 1 } do io.write(tostring(key), " ") end
    print(math.random(1 << 40))]]
  local output = command.orrery(arguments, 0)
  test.mentions(output, "^1 2.5 alpha mid zeta true %d+")
  test.equal("a second output", command.orrery(arguments, 0), output)
  assert(command.orrery(arguments .. " run.seed=2", 0) ~= output, "another seed gives the same numbers")
  files.write("own.lua", ('math.randomseed(5); require "orrery".load "%s.yaml"; print(math.random(0))'):format(stem))
  test.equal("with a seed of its own", command.orrery("run own.lua run.seed=2", 0), command.orrery("run own.lua", 0))
end)

--- It dies, or gets the signal SIGNAL, on passing the point that DIE counts to.
local PHASED = [[
  local state, points = orrery.state, 0
  local function point()
    points = points + 1
    if points == tonumber(os.getenv "DIE") then os.execute("kill -" .. (os.getenv "SIGNAL" or "KILL") .. " $PPID") end
  end
  state.log = {}
  local log = state.log
  orrery.phase("prepare", function()
    sim:minimize()
    point()
    sim:run(33)
    local trial = sim:clone()
    trial:run(10)
    point()
    state.center = trial:variables().gap
    sim:add_bias { type = "harmonic", variable = "gap", center = state.center, k = 50 }
  end)
  log[#log + 1] = math.random(1000)
  local other = sim:clone({ ["biases.harmonic.center"] = state.center + 0.05 }, { name = "other" })
  local brief = sim:clone({}, { name = "brief" })
  orrery.run_phase("brief", brief, 20)
  brief:close()
  point()
  sim:set("integrator.temperature", 320)
  orrery.iterate("exchange", 5, function(round)
    orrery.run({ sim, other }, 70)
    point()
    if math.random() < 0.7 then orrery.swap(sim, other, 1.01) end
    log[#log + 1] = orrery.potentials { sim, other }[2]
    orrery.append("rounds.txt", round .. "\n")
    if round == 2 then other:set("biases.harmonic.k", 80) end
  end)
  point()
  sim:run(10)
  point()
  orrery.append("log.txt", table.concat(log, " "))]]

test.case("a script that is killed anywhere goes on to the same bytes", function()
  local arguments = script(PHASED)
  command.orrery(arguments .. " --output whole", 0)
  test.equal("the rounds", files.read "whole/rounds.txt", "1\n2\n3\n4\n5\n")
  for point = 1, 10 do
    local line = ("%s %s --threads 1 --device cpu --output cut-%d"):format(command.PROGRAM, arguments, point)
    command.shell(("DIE=%d %s; exit $?"):format(point, line), 137)
    if point == 6 then command.shell(("DIE=2 SIGNAL=TERM %s"):format(line), 3, "the same command continues") end
    command.shell(line, 0, "continuing from the phase")
    runs.assert_same("cut-" .. point, "whole")
  end
  command.orrery(arguments .. " --output cut-6", 0, "already finished")
  command.orrery(arguments .. " integrator.friction=2/ps --output cut-6", 2, "other settings")
  command.orrery(arguments .. " --output cut-6 --overwrite", 0)
  runs.assert_same("cut-6", "whole")
  runs.assert_same("cut-6/previous-1", "whole")
end)

test.case("damaged progress falls back to the previous", function()
  local arguments, folder = script(PHASED)
  local line = ("%s %s --threads 1 --device cpu run.seed=1"):format(command.PROGRAM, arguments)
  command.shell(line .. " --output sound", 0)
  command.shell(("DIE=7 %s; exit $?"):format(line), 137)
  files.write(folder .. "/checkpoint.orr", files.read(folder .. "/checkpoint.orr"):sub(1, -9))
  command.shell(line, 0, "Falling back")
  runs.assert_same(folder, "sound")
end)

test.case("a script with no phases is refused, and its files stay", function()
  for _, start in ipairs { "sim:run(20)", "sim:clone({}, { name = 'a' }):run(20)" } do
    local arguments, folder = script(start .. "; os.execute 'kill -KILL $PPID'")
    command.orrery(arguments .. " --max-time 1h", 2, "orrery.phase")
    command.orrery(arguments .. "; exit $?", 137)
    local listing = command.shell("ls -lR --full-time " .. folder, 0)
    command.orrery(arguments, 2, "no phases")
    test.equal("the folder", command.shell("ls -lR --full-time " .. folder, 0), listing)
  end
end)

test.finish()
