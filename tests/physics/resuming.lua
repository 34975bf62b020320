-- resuming.lua: every plugin's state survives a checkpoint, so a run that is made longer equals one that was long.
local Cell = require "support.cell"
local command = require "support.command"
local files = require "support.files"
local orrery = require "orrery"
local runs = require "support.runs"
local simulation = require "support.simulation"
local systems = require "support.systems"
local test = require "support.test"

local OUTPUTS = [[
run: {seed: 3}
outputs:
  - {type: energies, every: 10 steps}
  - {type: trajectory, file: trajectory.xtc, every: 30 steps}
  - {type: trajectory, file: trajectory.dcd, every: 50 steps}
]]

local solution

--- Runs to each of `lengths` in turn, and compares with one run to the last. Returns the folder.
local function extend(model, settings, lengths, more)
  solution = solution or simulation.equilibrated(systems.solution(Cell.new(1.6), 5), nil, 200)
  local stem = command.run_file(model or solution, settings .. OUTPUTS)
  local function run(folder, steps, ...)
    command.shell(runs.line(stem, stem .. folder, ("run.steps=%d %s"):format(steps, more or "")), 0, ...)
  end
  run("-whole", lengths[#lengths])
  for k, steps in ipairs(lengths) do run("-parts", steps, k > 1 and "continuing from the checkpoint" or "") end
  runs.assert_same(stem .. "-parts", stem .. "-whole")
  return stem .. "-parts"
end

test.long_case("rescaling baths, while the box shrinks so far that the mesh and the lists are chosen anew", function()
  local folder = extend(simulation.equilibrated(systems.water(5, 0.35), nil, 100), [[
integrator: {type: leapfrog, timestep: 2 fs}
thermostat: {type: v-rescale, temperature: 300 K, tau: 0.1 ps}
barostat: {type: c-rescale, tau: 1 ps, pressure: 2000 bar}
]], { 230, 1000, 1207, 1450 })
  local rows = runs.rows(folder .. "/energy.csv")
  test.at_most("the volume at step 1000, of the first", rows[101].volume / rows[1].volume, 0.85)
end)

test.long_case("Langevin dynamics with a schedule, under the Monte Carlo barostat", function()
  extend(nil, [[
integrator: {type: langevin, timestep: 2 fs, temperature: {from: 200 K, to: 300 K, over: 300 steps}}
barostat: {type: monte-carlo, every: 20 steps, coupling: semi-isotropic}
]], { 0, 90, 200, 430 })
end)

test.long_case("velocity Verlet with Nose-Hoover groups, all bonds constrained, and restraints", function()
  extend(nil, [[
integrator: {type: velocity-verlet, timestep: 2 fs}
thermostat: {type: nose-hoover, temperature: 300 K, groups: [water, not water]}
barostat: {type: c-rescale}
]], { 210, 420 }, [[forcefield.constraints=all-bonds \
'forcefield.terms=[{type: position-restraint, atoms: index 1 to 3, k: 500 kJ/mol/nm^2}]']])
end)

test.long_case("a cluster with no box", function()
  extend(simulation.equilibrated(systems.solution(), nil, 100), "integrator: {type: leapfrog, timestep: 2 fs}\n",
         { 400, 1100 }, "'run.velocities=50 K'")
end)

test.long_case("frozen atoms", function()
  extend(nil, "integrator: {type: langevin, timestep: 2 fs, temperature: 300 K}\n", { 210, 250 },
         "'system.frozen=not water'")
end)

for example, more in pairs { implicit = "", martini = "", silicon = "'system.lattice.cells=[3, 3, 3]'" } do
  test.long_case("the example " .. example .. ", with an analysis", function()
    local line = ("%s run.duration=%%q 'outputs.2={type: msd, atoms: all, every: 30 steps}' run.seed=1"):format(more)
    local stem = command.quote(test.root) .. "/examples/" .. example .. "/run"
    command.shell(runs.line(stem, example .. "-whole", line:format("260 steps")), 0)
    command.shell(runs.line(stem, example, line:format("210 steps")), 0)
    command.shell(runs.line(stem, example, line:format("260 steps")), 0, "at step 200")
    runs.assert_same(example, example .. "-whole")
  end)
end

test.long_case("a run that passes step 2^31", function()
  local first = (1 << 31) - 300
  local folder = extend(nil, "integrator: {type: langevin, timestep: 2 fs, temperature: 300 K}\n",
                        { 20, 260, 500, 700 }, ("run.first_step=%d 'run.velocities=300 K'"):format(first))
  local rows = runs.rows(folder .. "/energy.csv")
  test.equal("the number of rows", #rows, 70)
  for k, row in ipairs(rows) do
    test.equal("the step", row.step, first + 2 + 10 * (k - 1))
    test.near("the time", row.time, 0.002 * row.step, 1e-6)
    test.near("the temperature", row.temperature, 300, 100)
  end
end)

test.case("a checkpoint of the CPU goes on here, and the other way round", function()
  local stem = command.run_file(simulation.equilibrated(systems.water(4), nil, 100), [[
integrator: {type: leapfrog, timestep: 2 fs}
run: {seed: 3, first_step: 196}
outputs: [{type: energies, every: 1 step}]
]])
  command.shell(runs.line(stem, "cpu", "run.steps=8 --device cpu"), 0)
  command.shell(runs.line(stem, "both", "run.steps=4 --device cpu"), 0)
  command.shell(runs.line(stem, "both", "run.steps=6"), 0, "at step 200")
  local here = runs.rows("both/energy.csv")
  command.shell(runs.line(stem, "both", "run.steps=8 --device cpu"), 0, "at step 200")
  for k, row in ipairs(runs.rows("cpu/energy.csv")) do
    if here[k] then test.near("the potential", here[k].potential, row.potential, 0.05) end
  end
  test.equal("the rows on " .. orrery.device, #here, 7)
  test.equal("the energies", files.read("both/energy.csv"), files.read("cpu/energy.csv"))
end)

test.long_case("a blow-up names its term and atoms, and leaves the last good frame", function()
  local stem = command.run_file(simulation.equilibrated(systems.water(4), nil, 100), [[
integrator: {type: leapfrog, timestep: 2 fs}
run: {seed: 3, steps: 1000}
checkpoint: {every: 200 steps}
]])
  command.shell(runs.line(stem, "blown", [['forcefield.terms=[{type: expression, name: shove, acts_on: positions,
    atoms: index 4, energy: "where(t < 0.499, 0, 1e9) * x"}]']]), 1,
    "step 250", "largest force is from shove: 1e%+09 kJ/mol/nm on atom 4 %(%w+ of %w+ 2%)", "last%-good%.pdb")
  test.equal("the atoms in the frame", select(2, files.read("blown/last-good.pdb"):gsub("\nATOM ", "")), 192)
end)

test.finish()
