-- usage.lua: the commands, their options and their exit statuses.
local Cell = require "support.cell"
local command = require "support.command"
local ewald = require "support.ewald"
local files = require "support.files"
local reference = require "support.reference"
local systems = require "support.systems"
local test = require "support.test"

local argon = systems.atoms(systems.ARGON, 4, 0.4)
local job = command.run_file(argon) .. ".yaml"

test.case("help and version go to standard output", function()
  test.mentions(command.orrery("--help", 0), "orrery run", "orrery energy", "orrery check", "orrery plugins")
  test.mentions(command.orrery("--version", 0), "^orrery %d+%.%d+%.%d+")
end)

test.case("bad usage ends with status 2 and prints no result", function()
  for _, usage in ipairs {
    { "", "orrery run" },
    { "rnu " .. job, "rnu.*run" },
    { "run", "run file" },
    { "run missing.yaml", "missing.yaml" },
    { "run missing.lua", "missing.lua" },
    { "run " .. job .. " --devise cpu", "%-%-device" },
    { "run " .. job .. " --device tpu", "tpu" },
    { "run " .. job .. " --device cuda", "cuda" },
    { "run " .. job .. " --threads 0", "threads" },
    { "run " .. job .. " --precision half", "mixed or double" },
    { "run " .. job .. " --output", "needs a value" },
    { "plugins leapfrg", "leapfrog" },
  } do
    test.equal("the output of " .. usage[1], command.orrery(usage[1], 2, usage[2]), "")
  end
end)

test.case("plugins lists them, and the keys of one", function()
  test.mentions(command.orrery("plugins", 0), "cpu", "pme", "v%-rescale", "lennard%-jones", "prmtop")
  test.mentions(command.orrery("plugins v-rescale", 0), "temperature", "tau", "2 ps")
end)

test.case("energy prints the terms and the pressure, and writes the forces", function()
  local model = systems.solution(Cell.new({ 1.4, 1.5, 1.6 }, { 80, 105, 70 }))
  local expected = ewald.add(reference.evaluate(model, { cutoff = 0.6 }), model)
  local output = command.orrery("energy " .. command.run_file(model, "") .. ".yaml --precision double --forces f.txt"
    .. " forcefield.constraints=none forcefield.rigid_water=false forcefield.dispersion_correction=false"
    .. " 'electrostatics.force_error=0.001 kJ/mol/nm'", 0)
  test.equal("the atom count", command.number(output, "atoms"), #model.kinds)
  for name, energy in pairs(expected.terms) do test.near(name, command.number(output, name), energy, 0.01) end
  for name, virial in pairs(expected.virial) do
    test.near(name, command.number(output, name), reference.BAR * virial / model.cell.volume, 0.1)
  end
  local forces = command.numbers(files.read("f.txt"))
  test.equal("the count of force components", #forces, 3 * #model.kinds)
  for k, force in ipairs(forces) do
    test.near("force " .. k, force, expected.forces[(k + 2) // 3][(k + 2) % 3 + 1], 0.01)
  end
end)

test.case("a result that cannot be written is a failure", function()
  command.orrery("energy " .. job .. " >/dev/full", 1, "cannot write")
  command.orrery("energy " .. job .. " --forces /dev/full", 1, "cannot write")
end)

test.case("forces are not written over an input", function()
  local before = files.read(job)
  command.orrery(("energy %s --forces ./%s"):format(job, job), 2, "overwrite")
  test.equal("the run file", files.read(job), before)
end)

test.case("a run that blows up ends with status 1", function()
  command.orrery("run " .. job .. " 'run.velocities=1e10 K'", 1, "step %d+", "atom %d+")
end)

test.case("a script's results go to standard output, and its errors name their line", function()
  local script = 'local sim = require("orrery").load("%s")\nsim:run("0.02 ps")\nprint(sim:step())'
  files.write("good.lua", script:format(job))
  test.equal("the output", command.orrery("run good.lua", 0), "10\n")
  command.orrery("run " .. files.write("broken.lua", "\nlocal = 1\n"), 2, "broken.lua:2:")
  command.orrery("run " .. files.write("failing.lua", "\n\nerror('on purpose')\n"), 1, "failing.lua:3:", "on purpose")
end)

test.finish()
