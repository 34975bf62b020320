-- pressure.lua: barostats and restraints through checkpoints and stages.
local Cell = require "support.cell"
local command = require "support.command"
local files = require "support.files"
local simulation = require "support.simulation"
local systems = require "support.systems"
local test = require "support.test"

local SOLUTION = simulation.equilibrated(systems.solution(Cell.new({ 1.5, 1.6, 1.7 }, { 85, 100, 80 }), 4), {}, 300)

local RESTRAINED = [[
integrator: {type: velocity-verlet, timestep: 2 fs}
thermostat: {type: v-rescale, temperature: 300 K}
run: {steps: 600, seed: 1}
outputs: [{type: energies, every: 20 steps}]
]]

--- Writes a run file whose first chain, a net, is restrained.
local function restrained(rest)
  local stem = command.run_file(SOLUTION, RESTRAINED .. rest)
  local keys = "constraints: all-bonds, terms: [{type: position-restraint, atoms: residue 1, k: 1000 kJ/mol/nm^2}],"
  files.write(stem .. ".yaml", (files.read(stem .. ".yaml"):gsub("forcefield: {", "%0" .. keys)))
  return stem
end

for _, barostat in ipairs { "monte-carlo", "c-rescale" } do
  test.case(barostat .. " resumes with the bits of an unbroken run", function()
    local stem = restrained(("barostat: {type: %s, coupling: anisotropic, every: 10 steps}\n"):format(barostat))
    command.orrery(("run %s.yaml --output %s-whole"):format(stem, stem), 0)
    command.orrery(("run %s.yaml run.steps=200"):format(stem), 0)
    command.orrery(("run %s.yaml"):format(stem), 0, "step 200")
    assert(files.read(stem .. ".out/energy.csv") == files.read(stem .. "-whole/energy.csv"), "the energies differ")
  end)
end

--- A column's values in the first and last rows of an energy file.
local function ends_of(path, name)
  local text, place = files.read(path), 1
  for _ in text:match("^(.-)" .. name .. " %("):gmatch(",") do place = place + 1 end
  return command.numbers(text:match("\n(.-)\n"))[place], command.numbers(text:match("([^\n]*)\n$"))[place]
end

test.case("a later stage keeps the input's references, in the box that it inherits", function()
  local stem = restrained [[
barostat: {type: monte-carlo, pressure: 2000 bar, every: 40 steps}
stages: [{name: squeeze}, {name: hold, barostat: none}]
]]
  command.orrery(("run %s.yaml"):format(stem), 0)
  local first, last = ends_of(stem .. ".out/squeeze/energy.csv", "volume")
  test.at_most("the volume", last, 0.9 * first)
  local _, before = ends_of(stem .. ".out/squeeze/energy.csv", "restraint")
  test.at_most("a small energy", 5, before)
  test.near("the restraints' energy", (ends_of(stem .. ".out/hold/energy.csv", "restraint")), before, 0.01)
end)

test.case("a barostat is refused with frozen atoms", function()
  for _, barostat in ipairs { "monte-carlo", "c-rescale" } do
    local stem = command.run_file(systems.atoms(systems.ARGON, 4, 0.4))
    command.orrery(("check %s.yaml system.frozen=1 barostat=%s"):format(stem, barostat), 2, "would move frozen atoms")
  end
end)

test.finish()
