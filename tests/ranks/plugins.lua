-- plugins.lua: integrators, baths, constraints, sites, restraints and biases give the same path on several ranks as on
-- one. Each run passes step 200, where atoms change hands at the latest.
local Beads = require "support.beads"
local Cell = require "support.cell"
local command = require "support.command"
local files = require "support.files"
local ranks = require "support.ranks"
local runs = require "support.runs"
local simulation = require "support.simulation"
local systems = require "support.systems"
local test = require "support.test"

local OUTPUTS = "outputs: [{type: energies, every: 20 steps}%s]\n"

--- Lists then expire every few steps, also while minimizing and in trials, and each time atoms change hands.
local THIN_SKIN = "neighbors: {type: clusters, skin: 0.02 nm, inner_skin: 0.01 nm}\n"

local function run(count, stem, folder, more)
  ranks.orrery(count, ("run %s.yaml --precision double --output %s-%s %s"):format(stem, stem, folder, more or ""), 0)
  return runs.rows(("%s-%s/energy.csv"):format(stem, folder))
end

--- Rounding starts at 1e-11, from the sums of forces and the nets' tolerance, and grows along the path. A
--- pressure is what is left of far larger terms, the nets' virial among them.
local function assert_same(actual, expected, ...)
  test.equal("the number of rows", #actual, #expected)
  for index, row in ipairs(expected) do
    for name, value in pairs(row) do
      local size = math.abs(value) + (tostring(name):find "^pressure" and 1000 or 1)
      test.near(("'%s' in row %d"):format(name, index), actual[index][name], value, 1e-6 * size)
    end
  end
  for _, name in ipairs { ... } do assert(math.abs(expected[#expected][name]) > 1e-3, name .. " is idle") end
end

local function zigzag(count)
  local points, links = {}, {}
  for k = 1, count do
    points[k] = { 0.11 * (k - (count + 1) / 2), k % 2 * 0.12, k // 2 % 2 * 0.08 }
    links[k - 1] = k > 1 and { k - 1, k } or nil
  end
  return points, links
end

local function molecule(count, fields)
  local points, links = zigzag(count)
  return simulation.merge({ points = points, links = links }, fields)
end

local function site(parents, line) return { section = "virtual_sites" .. parents, line = line } end

local MOLECULES = {
  molecule(7, { sites = { site("n", "2 1 2 3 4 5 6 7") } }), -- a net, with a mean of many parents
  molecule(3, { sites = { site(3, "2 1 3 4 0.2 -0.1 3") } }), -- a star that holds its site
  molecule(4), -- a knot
  molecule(6),
  molecule(5, { springs = true, sites = { site(2, "7 1 1 0.4"), site(3, "3 4 5 1 0.2 0.5") }, more = [[
[ angles ]
1 2 3 1 90 300
2 3 4 1 90 300
3 4 5 1 90 300
[ dihedrals ]
1 2 3 4 11 2 1 2 -1 1 0.5
[ cmap ]
1 2 3 4 5 1]] }),
}
local CMAP = "[ cmaptypes ]\nB B B B B 1 4 4\\\n1 3 2 0 4 1 0 2 3 3 1 5 0 2 4 1\n"

local function bead_file(rest, molecules)
  local beads = Beads.new(molecules or MOLECULES, Cell.new({ 3.6, 3.5, 3.4 }, { 85, 100, 80 }), 4)
  local stem = files.new_name("beads")
  files.write(stem .. ".top", (beads:topology():gsub("%[ moleculetype", CMAP .. "%0", 1)))
  files.write(stem .. ".gro", beads:coordinates())
  files.write(stem .. ".yaml", ("system: {topology: %s.top, coordinates: %s.gro}\n"):format(stem, stem) ..
    "forcefield: {preset: martini3, cutoff: 0.8 nm}\n" .. OUTPUTS:format("") .. rest)
  return stem
end

test.long_case("nets, sites and listed forces, under velocity Verlet, Nose-Hoover groups and c-rescale", function()
  local stem = bead_file [[
integrator: {type: velocity-verlet, timestep: 4 fs}
thermostat: {type: nose-hoover, temperature: 400 K, tau: 0.8 ps, groups: [resid 1 to 20, not resid 1 to 20]}
barostat: {type: c-rescale, tau: 2 ps, compressibility: 1e-3 /bar}
run: {steps: 220, seed: 1}
]]
  assert_same(run(4, stem, "divided"), run(1, stem, "whole"), "cmap", "torsion", "temperature_2")
end)

test.long_case("minimizing, and then v-rescale and trial boxes with nets", function()
  local stem = bead_file(THIN_SKIN .. [[
minimizer: {type: l-bfgs, max_steps: 12, tolerance: 0 kJ/mol/nm}
integrator: {type: leapfrog, timestep: 4 fs}
thermostat: {type: v-rescale, temperature: 400 K, tau: 0.2 ps}
barostat: {type: monte-carlo, every: 10 steps}
run: {minimize: true, steps: 220, seed: 1}
]])
  local whole = run(1, stem, "whole")
  assert_same(run(2, stem, "divided"), whole)
  assert(whole[#whole].volume ~= whole[1].volume, "no trial was accepted")
end)

test.long_case("a net that cannot be solved ends all ranks, and its atoms are named", function()
  local misshapen = molecule(7)
  misshapen.links[6][3] = 0.01
  local stem = bead_file("integrator: {type: leapfrog, timestep: 4 fs}\nrun: {steps: 20}\n", { molecule(6), misshapen })
  local _, errors = ranks.orrery(2, ("run %s.yaml"):format(stem), 2)
  test.mentions(ranks.only_error(errors), "%(B6 of MOL %d+%) and atom %d+ %(B7 of MOL %d+%) are nowhere near")
end)

local SOLUTION = simulation.equilibrated(systems.solution(Cell.new({ 2.2, 1.9, 1.8 }, { 80, 105, 70 }), 4), {}, 100)

test.long_case("variables, biases and a boost under Langevin dynamics, resumed on other ranks", function()
  local stem = command.run_file(SOLUTION, OUTPUTS:format(", {type: variables, every: 10 steps}") .. THIN_SKIN .. [[
electrostatics: {type: reaction-field}
integrator: {type: langevin, timestep: 2 fs, temperature: 400 K, friction: 5 /ps}
run: {steps: 220, seed: 1}
variables:
  apart: {type: distance, atoms: [resid 1, resid 2]}
  phi: {type: dihedral, atoms: [1, 5, 8, 10]}
  bend: {type: angle, atoms: [1, resid 3, resid 10 to 14]}
  shape: {type: rmsd, atoms: resid 1}
  size: {type: gyration, atoms: resid 1 to 2}
  near: {type: coordination, atoms: [resid 3, water], radius: 0.35 nm, cutoff: 0.6 nm}
biases:
  - {type: harmonic, name: pull, variable: apart, center: {from: 0.5 nm, to: 0.4 nm, over: 1 ps}, k: 900 kJ/mol/nm^2}
  - {type: expression, name: hold, energy: "90 * shape + 40 * size + 3 * near"}
  - {type: nmr, k: 500 kJ/mol/nm^2, restraints: [{atoms: [resid 2, index 1 2 5], upper: 0.2 nm},
     {atoms: [2, index 14 15], upper: 0.2 nm}]}
  - {type: metadynamics, variables: [phi], height: 2 kJ/mol, width: 20 deg, every: 20 steps, bias_factor: 8}
  - {type: gamd, total_threshold: 500 kJ/mol, total_k: 1e-4 mol/kJ, dihedral_threshold: 90 kJ/mol,
     dihedral_k: 4e-3 mol/kJ}
]])
  run(3, stem, "divided", "run.steps=200")
  local resumed = run(2, stem, "divided")
  assert_same(resumed, run(1, stem, "whole"), "pull work", "nmr", "metadynamics offset", "gamd", "near")
  local function samples(folder)
    return command.numbers((files.read(stem .. folder .. "/variables.dat"):gsub("#[^\n]*", "")))
  end
  assert_same({ samples("-divided") }, { samples("-whole") })
end)

test.long_case("frozen and restrained atoms among rigid water", function()
  local stem = command.run_file(SOLUTION, OUTPUTS:format("") .. [[
electrostatics: {type: reaction-field}
integrator: {type: langevin, timestep: 2 fs, temperature: 400 K}
run: {steps: 220, seed: 1}
]])
  local more = [['system.frozen=resid 2 to 6' 'forcefield.terms=[{type: position-restraint, atoms: resid 20 to 40,
    k: 100 kJ/mol/nm^2}]']]
  assert_same(run(2, stem, "divided", more), run(1, stem, "whole", more), "restraint")
end)

test.finish()
