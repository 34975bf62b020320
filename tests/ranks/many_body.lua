-- many_body.lua: ReaxFF with QEq, EAM and Stillinger-Weber in a divided system, against one rank.
local command = require "support.command"
local files = require "support.files"
local metals = require "support.metals"
local ranks = require "support.ranks"
local reactive = require "support.reactive"
local runs = require "support.runs"
local test = require "support.test"
local vector = require "support.vector"

local function run_file(text, ...)
  local stem = files.new_name("job")
  files.write(stem .. ".yaml", text:format(...))
  return stem
end

--- Returns every number that `orrery energy` prints, by its name, and the forces.
local function evaluate(count, stem, more)
  local output = ranks.orrery(count, ("energy %s.yaml --forces forces.txt %s"):format(stem, more), 0)
  local numbers, forces = {}, {}
  for name, value in output:gmatch("([%w_-]+): ([-%d][^%s,}]*)") do numbers[name] = tonumber(value) end
  for line in files.read("forces.txt"):gmatch("[^\n]+") do forces[#forces + 1] = command.numbers(line) end
  return numbers, forces
end

--- Errors count as parts of the RMS force, and of the total energy or the largest pressure.
local function check_evaluation(stem, counts, precision, more)
  more = ("--precision %s %s"):format(precision, more or "")
  local rounding = precision == "double" and 1e-8 or 1e-4
  local expected, expected_forces = evaluate(1, stem, more .. " --device cpu")
  local pressure = math.max(math.abs(expected.xx), math.abs(expected.yy), math.abs(expected.zz))
  for _, count in ipairs(counts) do
    local actual, forces = evaluate(count, stem, more)
    for name, value in pairs(expected) do
      test.near(name, actual[name], value, rounding * (#name == 2 and pressure or math.abs(expected.total) / 10))
    end
    test.at_most("the worst force", select(2, vector.deviation(forces, expected_forces)),
                 rounding * vector.deviation(expected_forces))
  end
end

local function run(count, stem, folder, more, ...)
  folder = stem .. "-" .. folder
  ranks.orrery(count, ("run %s.yaml --output %s %s"):format(stem, folder, more or ""), 0, ...)
  return folder
end

local function check_path(actual, expected, part)
  local rows, expected_rows = runs.rows(actual .. "/energy.csv"), runs.rows(expected .. "/energy.csv")
  test.equal("the rows", #rows, #expected_rows)
  for row, values in ipairs(expected_rows) do
    for _, name in ipairs { "potential", "kinetic", "volume" } do
      test.near(name, rows[row][name], values[name], part * math.abs(values[name]))
    end
  end
end

local SHORT_TAPER = files.write("short.ffield", (reactive.PARAMETERS:gsub("10%.0( +! end of the taper)", "5.0%1")))

--- With a reach of 0.5 nm, so that a few hundred atoms can be divided.
local function mixture(tiles, rest, system)
  return run_file([[
system: {coordinates: %s, replicate: [%s]}
forcefield: {type: reaxff, parameters: %s, hbond_cutoff: 0.5 nm}
%s]], reactive.write(system or reactive.mixture()), tiles, SHORT_TAPER, rest or "")
end

local TIGHT = "electrostatics.type=qeq electrostatics.tolerance=1e-11"

test.case("ReaxFF has one rank's energies and forces", function()
  check_evaluation(mixture("2, 2, 2"), { 2 }, "mixed")
end)

test.long_case("the same in double precision, with a net charge, and with ranks that have next to no atoms", function()
  check_evaluation(mixture("5, 3, 2"), { 3, 4 }, "double", TIGHT .. " 'electrostatics.net_charge=3 e'")
  local drop = reactive.mixture()
  drop.box = { { 2, 0, 0 }, { 0, 2, 0 }, { 0, 0, 2 } }
  check_evaluation(mixture("1, 1, 1", "", drop), { 4 }, "double", TIGHT)
  drop.elements, drop.positions = { "C", "O" }, { drop.positions[7], drop.positions[8] }
  check_evaluation(mixture("1, 1, 1", "", drop), { 3 }, "double", TIGHT)
end)

test.long_case("a narrow cell is refused, with advice", function()
  local _, errors = ranks.orrery(2, ("energy %s.yaml"):format(mixture("1, 2, 2")), 2)
  test.mentions(ranks.only_error(errors), "too small to split", "system.replicate")
end)

--- Its lists expire every few tens of steps.
local HOT = [[
integrator: {type: leapfrog, timestep: 0.2 fs}
thermostat: {type: v-rescale, temperature: 3000 K, tau: 20 fs}
barostat: {type: c-rescale, pressure: 10000 bar, tau: 0.2 ps, compressibility: 1e-6 /bar}
run: {steps: 230, seed: 1, first_step: 170}
outputs:
  - {type: energies, every: 10 steps}
  - {type: species, every: 30 steps}
  - {type: bond-orders, every: 30 steps}
  - {type: charges, every: 30 steps}
]]

test.long_case("a hot run follows one rank's, resumes on other ranks, and iterates alike however it is cut", function()
  local stem, more = mixture("3, 2, 2", HOT), "--precision double electrostatics.type=qeq electrostatics.tolerance=1e-9"
  local one = run(1, stem, "one", more .. " run.steps=60")
  run(2, stem, "many", more .. " run.steps=40")
  local many = run(3, stem, "many", more .. " run.steps=60", "at step 200")
  check_path(many, one, 1e-7)
  local rows = runs.rows(many .. "/energy.csv")
  for row, values in ipairs(runs.rows(run(4, stem, "four", more .. " run.steps=60") .. "/energy.csv")) do
    test.near("the iterations", rows[row]["qeq iterations"], values["qeq iterations"], 1)
  end
  for _, name in ipairs { "species.txt", "bonds.csv" } do
    test.equal(name, files.read(many .. "/" .. name), files.read(one .. "/" .. name))
  end
  for name, tolerance in pairs { ["charges.txt"] = 1e-6, ["bond-orders.txt"] = 2e-5 } do
    local function numbers(folder) return command.numbers(files.read(folder .. "/" .. name):match("\n(.*)")) end
    local actual = numbers(many)
    for k, value in ipairs(numbers(one)) do test.near(name, actual[k], value, tolerance) end
  end
end)

test.long_case("neither outputs nor resuming change a bit", function()
  local stem = mixture("2, 2, 2", HOT)
  local whole = run(2, stem, "whole", "run.steps=260")
  run(2, stem, "parts", "run.steps=40")
  runs.assert_same(run(2, stem, "parts", "run.steps=260", "at step 200"), whole)
  local quiet = run(2, stem, "quiet", "run.steps=260 'outputs=[{type: energies, every: 1000 steps}]'")
  assert(files.read(quiet .. "/final.xyz") == files.read(whole .. "/final.xyz"), "the outputs changed the run")
end)

test.long_case("a cell that shrinks too far stops the run", function()
  local words = ("run %s.yaml 'barostat.pressure=3e6 bar' 'barostat.tau=0.1 ps'"):format(mixture("2, 2, 2", HOT))
  test.mentions(ranks.only_error(select(2, ranks.orrery(2, words, 1))), "step %d+: the cell has become too small")
end)

test.long_case("ReaxFF is minimized as on one rank", function()
  local stem = mixture("2, 2, 2", [[
integrator: {type: leapfrog, timestep: 0.1 fs}
minimizer: {max_steps: 12}
run: {steps: 0, seed: 1, minimize: true, velocities: 300 K}
outputs: [{type: energies}]
]])
  local more = "--precision double " .. TIGHT
  check_path(run(2, stem, "two", more), run(1, stem, "one", more), 1e-7)
end)

local function alloy(rest)
  local system = metals.write_system(metals.crystal({ 2, 2, 2 }, { 1, 2, 3, 3, 1 }))
  return run_file([[
system: {topology: %s, units: metal, elements: [%s], replicate: [4, 3, 3]}
forcefield: {type: eam, parameters: %s}
%s]], system.topology, table.concat(system.elements, ", "), metals.write_tables("fs")[1], rest)
end

local SOLID = [[
integrator: {type: leapfrog, timestep: 2 fs}
run: {steps: 50, seed: 1, first_step: 170, velocities: 2000 K}
outputs: [{type: energies, every: 10 steps}]
]]

test.long_case("an alloy has one rank's energies, forces and path", function()
  local stem = alloy(SOLID)
  check_evaluation(stem, { 2 }, "mixed")
  check_evaluation(stem, { 4 }, "double")
  check_path(run(3, stem, "three", "--precision double"), run(1, stem, "one", "--precision double"), 1e-8)
end)

--- The longer reach gives each atom more neighbors than one message holds.
test.long_case("Stillinger-Weber follows one rank's path", function()
  local stem = run_file([[
system: {lattice: {type: diamond, species: Si, constant: 0.5431 nm, cells: [4, 3, 3]}}
forcefield:
  cutoff: 0.4 nm
  terms:
    - {type: stillinger-weber, model: silicon}
    - {type: stillinger-weber, name: far, model: silicon, a: 2.4, epsilon: 10 kJ/mol, atoms: not index 7}
%s]], SOLID)
  check_path(run(4, stem, "four", "--precision double"), run(1, stem, "one", "--precision double"), 1e-8)
end)

test.finish()
