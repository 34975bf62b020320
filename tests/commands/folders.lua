-- folders.lua: one run, one folder, and nothing in it is ever lost.
local command = require "support.command"
local files = require "support.files"
local systems = require "support.systems"
local test = require "support.test"

local argon = systems.atoms(systems.ARGON, 4, 0.4)

--- The arguments that run a new job, its folder, and its input files.
local function new_job(rest)
  local stem, system = command.run_file(argon, rest)
  return "run " .. stem .. ".yaml", stem .. ".out/", system
end

test.case("a run talks on standard error, and fills its folder", function()
  local run, folder = new_job()
  test.equal("the output", command.orrery(run, 0, "64 atoms", "ns/day"), "")
  for _, name in ipairs { "energy.csv", "trajectory.xtc", "final.rst7" } do
    assert(files.exists(folder .. name), name)
  end
  command.orrery(run .. " --output deep/er", 0)
  test.equal("the energies", files.read("deep/er/energy.csv"), files.read(folder .. "energy.csv"))
end)

test.case("a finished run is not run again, and changed settings are refused by key", function()
  local run, folder, system = new_job()
  command.orrery(run, 0)
  files.write(folder .. "energy.csv", "kept")
  command.orrery(run, 0, "already finished")
  command.orrery(run .. " 'thermostat.temperature=310 K'", 2, "thermostat%.temperature", "%-%-overwrite")
  files.write(system.coordinates, (files.read(system.coordinates):gsub("^generated", "edited")))
  command.orrery(run, 2, "system%.coordinates")
  test.equal("the energies", files.read(folder .. "energy.csv"), "kept")
end)

test.case("--overwrite moves the run's own files aside, and leaves others", function()
  local run, folder = new_job()
  command.orrery(run, 0)
  files.write(folder .. "notes.txt", "mine")
  for number = 1, 2 do
    local earlier = files.read(folder .. "energy.csv")
    command.orrery(run .. " --overwrite run.seed=" .. number + 1, 0)
    test.equal("the earlier energies", files.read(folder .. "previous-" .. number .. "/energy.csv"), earlier)
    assert(files.read(folder .. "energy.csv") ~= earlier, "the run was not repeated")
  end
  test.equal("the notes", files.read(folder .. "notes.txt"), "mine")
end)

test.case("a stranger's file with an output's name is left alone", function()
  local run, folder = new_job()
  command.shell("mkdir " .. folder, 0)
  files.write(folder .. "energy.csv", "mine")
  command.orrery(run, 2, "energy%.csv")
  command.orrery(run .. " --overwrite", 2, "energy%.csv")
  test.equal("the file", files.read(folder .. "energy.csv"), "mine")
end)

test.case("a run that fails before its first step does not block the next", function()
  local clashing = argon:with { positions = { table.unpack(argon.positions) } }
  clashing.positions[2] = clashing.positions[1]
  local run = "run " .. command.run_file(clashing) .. ".yaml"
  command.orrery(run, 1, "step 0", "minimize")
  command.orrery(run .. " run.minimize=true", 0)
end)

test.case("a drawn seed is recorded, and repeats the run", function()
  local run, folder = new_job((command.DYNAMICS:gsub(", seed: 1", "")))
  local seed = select(2, command.orrery(run, 0)):match("seed (%d+)")
  command.orrery(run, 0, "already finished")
  command.orrery(run .. " --output same run.seed=" .. seed, 0)
  command.orrery(run .. " --output other", 0)
  test.equal("the energies", files.read("same/energy.csv"), files.read(folder .. "energy.csv"))
  assert(files.read("other/energy.csv") ~= files.read(folder .. "energy.csv"), "two runs drew one seed")
end)

test.case("a folder in use is refused, and a signal stops its run with the files whole", function()
  local run, folder = new_job()
  run = ("%s %s --device cpu --threads 1 run.steps=1000000000"):format(command.PROGRAM, run)
  local output = command.shell(([[
    %s & first=$!
    until [ -s %senergy.csv ] || ! kill -0 $first; do sleep 0.02; done
    %s; echo $?
    kill $first; wait $first]]):format(run, folder, run), 3, "in use", "signal")
  test.equal("the second run's status", output, "2\n")
  test.mentions(files.read(folder .. "energy.csv"), "%d\n$")
  assert(not files.exists(folder .. "final.rst7"), "an unfinished run has final coordinates")
end)

test.case("the lock is on a file, which other machines can see too", function()
  local run, folder = new_job()
  command.shell(("mkdir %s && flock %s.lock %s %s"):format(folder, folder, command.PROGRAM, run), 2, "in use")
end)

test.case("an output that cannot be written fails the run", function()
  local run = new_job()
  command.shell(("ulimit -f 16; %s %s --device cpu run.steps=2000"):format(command.PROGRAM, run), 1, "cannot write")
end)

test.finish()
