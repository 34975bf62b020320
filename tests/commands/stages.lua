-- stages.lua: what a stage inherits and hands on, and which changes a staged run takes.
local command = require "support.command"
local files = require "support.files"
local runs = require "support.runs"
local systems = require "support.systems"
local test = require "support.test"

local argon = systems.atoms(systems.ARGON, 4, 0.4)
local COMMON = [[
integrator: {type: leapfrog, timestep: 2 fs}
thermostat: {type: v-rescale, temperature: 100 K, tau: 1 ps}
run: {seed: 1, velocities: 80 K}
outputs: [{type: energies, every: 10 steps}]
stages:
]]
local STAGES = COMMON .. [[
  - {name: relax, run: {minimize: true}}
  - {name: warm, run: {steps: 50}, thermostat: {temperature: 120 K}, barostat: {type: c-rescale, tau: 1 ps}}
  - {name: free, run: {duration: 0.1 ps}, thermostat: none}
]]

local function new_run(text)
  local stem = command.run_file(argon, text or STAGES)
  return "run " .. stem .. ".yaml ", stem .. ".out/", stem
end

test.case("each stage overrides the file, and goes on from the state of the one before", function()
  local run, folder = new_run()
  local _, log = command.orrery(run, 0, "stage relax", "stage free")
  test.equal("the times that velocities were drawn", select(2, log:gsub("drawn at 80 K", "")), 1)
  test.mentions(files.read(folder .. "warm/run.log"), "drawn at 80 K")
  test.mentions(files.read(folder .. "warm/settings.yaml"), "temperature: 120 K", "tau: 1 ps")
  local warm, free = runs.rows(folder .. "warm/energy.csv"), runs.rows(folder .. "free/energy.csv")
  for _, column in ipairs { "potential", "kinetic", "volume" } do
    test.near(column, free[1][column], warm[#warm][column], 1e-3)
  end
  assert(warm[1].volume ~= free[1].volume, "the barostat did nothing")
  test.equal("the last volume", free[#free].volume, free[1].volume)
  command.orrery(run, 0, "already finished")
end)

test.case("what `check` prints, and the recorded settings, repeat the run", function()
  local run, folder, stem = new_run()
  command.orrery(run, 0)
  files.write("checked.yaml", (command.orrery("check " .. stem .. ".yaml", 0)))
  for k, file in ipairs { "checked.yaml", folder .. "settings.yaml" } do
    command.orrery(("run %s --output again%d"):format(file, k), 0)
    test.equal("the energies", files.read("again" .. k .. "/free/energy.csv"), files.read(folder .. "free/energy.csv"))
  end
end)

test.case("each stage has noise of its own", function()
  local run, folder = new_run(COMMON .. "  - {name: a}\n  - {name: b}\n")
  command.orrery(run .. "run.steps=10 thermostat=none "
    .. "'integrator={type: langevin, timestep: 2 fs, temperature: 100 K, friction: 100000 /ps}'", 0)
  local a, b = runs.rows(folder .. "a/energy.csv")[2], runs.rows(folder .. "b/energy.csv")[2]
  assert(math.abs(a.kinetic - b.kinetic) > 0.01, "both stages met the same noise")
end)

test.case("the last stage may grow and others may follow, but none that has been built on may change", function()
  local run, folder = new_run((STAGES:gsub("seed: 1, ", "")))
  command.orrery(run, 0)
  local warm = files.read(folder .. "warm/energy.csv")
  command.orrery(run .. "stages.2.run.steps=100", 2, "stage free", "stage warm")
  command.orrery(run .. "'stages.2.thermostat.temperature=130 K'", 2, "stage warm", "thermostat%.temperature")
  command.orrery(run .. "stages.2.name=hot", 2, "the stage warm has begun")
  local _, log = command.orrery(run .. "'stages.free.run.duration=0.2 ps' 'stages.4={name: more, run: {steps: 9}}'", 0)
  assert(not log:find("stage warm"), log)
  test.equal("the rows", #runs.rows(folder .. "free/energy.csv"), 11)
  test.equal("the rows", #runs.rows(folder .. "more/energy.csv"), 1)
  command.orrery(run .. "--overwrite", 0, "moved the earlier run")
  test.equal("the earlier energies", files.read(folder .. "previous-1/warm/energy.csv"), warm)
  assert(files.exists(folder .. "previous-1/more/energy.csv"), "a stage was left behind")
  assert(files.read(folder .. "warm/energy.csv") ~= warm, "the seed was not drawn anew")
end)

test.case("a stage that minimizes does not take the file's length, and one that does nothing is refused", function()
  local run, folder = new_run(COMMON .. "  - {name: relax, run: {minimize: Yes}}\n  - {name: go}\n")
  command.orrery(run .. "'stages.go.integrator.timestep=1 fs'", 2, "stage go", "nothing to run")
  command.orrery(run .. "run.steps=10", 0)
  assert(not files.exists(folder .. "relax/energy.csv"), "the minimization went on to dynamics")
  test.equal("the rows", #runs.rows(folder .. "go/energy.csv"), 2)
end)

test.case("a stage with other masses starts at the same temperature", function()
  files.write("masses.yaml", [[
system: {lattice: {type: fcc, species: Ar, constant: 0.55 nm, cells: [3, 3, 3]}}
forcefield: {cutoff: 0.6 nm, terms: [{type: lennard-jones, parameters: {sigma: 0.34 nm, epsilon: 1 kJ/mol}}]}
]] .. COMMON .. [[
  - {name: light}
  - {name: heavy, system: {types: {Ar: {mass: 160 u}}}}
]])
  command.orrery("run masses.yaml run.steps=10", 0)
  test.mentions(files.read("masses.out/heavy/settings.yaml"), "160 u")
  test.near("the temperature", runs.rows("masses.out/heavy/energy.csv")[1].temperature,
            runs.rows("masses.out/light/energy.csv")[2].temperature, 0.5)
end)

test.case("a finished stage whose last checkpoint is damaged makes it again for the next", function()
  local run, folder = new_run()
  command.orrery(run .. "--output unbroken", 0)
  command.orrery(run, 0)
  command.shell(("cd %s && rm -r free && truncate -s 100 warm/checkpoint.orr"):format(folder), 0)
  command.orrery(run, 0, "stage warm", "Falling back", "stage free")
  runs.assert_same(folder, "unbroken")
end)

test.case("a mistake in any stage is refused, with its line, before the first has run", function()
  for stage, message in pairs {
    ["{name: b, thermostat: {temprature: 3 K}}"] = ":9: thermostat%.temprature.*'temperature'",
    ["{name: b, steps: 10}"] = ":9: stages%.2%.steps: unknown key",
    ["{run: {steps: 10}}"] = ":9: stages%.2: the key 'name' is missing",
    ["{name: A}"] = "an earlier stage is named",
    ["{name: ../b}"] = ":9: stages%.2%.name",
    ["{name: b, system: {replicate: [2, 1, 1]}}"] = "atoms, coordinates and box must be the first's",
  } do
    local run, folder = new_run(COMMON .. "  - {name: a}\n  - " .. stage .. "\n")
    command.orrery(run .. "run.steps=10", 2, message)
    assert(not files.exists(folder), "a folder was made")
  end
end)

test.finish()
