-- validate.lua: `orrery validate` passes a good device, and finds each kind of fault.
local checks = require "validate.checks"
local command = require "support.command"
local files = require "support.files"
local orrery = require "orrery"
local test = require "support.test"

test.case("this machine passes", function()
  local output = command.orrery("validate --seconds 0.1", 0)
  test.mentions(output, "CPU, 1 thread", "ok +peptide in water +double +energies",
                "ok +implicit solvent +mixed +forces", "ok +4968 atoms +mixed +a run, twice +the same bits")
  test.equal("a fault", output:find("FAULT"), nil)
end)

test.case("a wrong stored energy or force is a fault", function()
  local tree = command.quote(assert(os.getenv("ORRERY_TEST_PROGRAM")):match("^(.*)/bin/"))
  command.shell(("mkdir copy && cp -RL %s/bin %s/share copy && ln -s %s/lib copy"):format(tree, tree, tree), 0)
  local path = "copy/share/orrery/scripts/validate/stored.lua"
  files.write(path, (files.read(path):gsub("solvation = ", "%0 0.1 + "):gsub("%[62%] = {", "%0 0.5 +")))
  local output = command.shell("copy/bin/orrery validate --device cpu --threads 1 --seconds 0.1", 1, "failed")
  test.mentions(output, "FAULT +implicit solvent +mixed +energies +solvation is off by 0%.1",
                "FAULT +peptide in water +mixed +forces +atom 62", "ok +peptide in water +mixed +energies")
end)

test.case("two runs that differ in a last digit are a fault", function()
  local function repeats(nudge)
    local temperature = 100
    return checks.repeats(function()
      temperature = temperature + nudge
      return orrery.load({
        system = { lattice = { type = "fcc", species = "Ar", constant = 0.53, cells = { 4, 4, 4 } } },
        forcefield = { cutoff = 0.7,
                       terms = { { type = "lennard-jones", parameters = { sigma = 0.34, epsilon = 1 } } } },
        integrator = { type = "leapfrog", timestep = 0.002 },
        run = { seed = 1, velocities = temperature },
      }, {}, { output = false })
    end, 0.02).passed
  end
  test.equal("the same", repeats(0), true)
  test.equal("nudged", repeats(3e-5), false)
end)

test.case("each GPU has a process, and the one that fails or crashes is named", function()
  files.write("it's a program", '#!/bin/sh\ncase $CUDA_VISIBLE_DEVICES in 1) exit 1 ;; 2) kill -KILL $$ ;; esac\n')
  files.write("machine.lua", [[
local passed, faulty = require "validate.machine" {
  program = "./it's a program", threads = "1", seconds = "1", devices = { { name = "cuda", count = "3" } } }
print(table.concat(passed, ", ") .. " | " .. table.concat(faulty, ", "))]])
  local line = ("chmod +x it*program && %%s %s run machine.lua"):format(command.PROGRAM)
  test.mentions(command.shell(line:format("env -u CUDA_VISIBLE_DEVICES"), 0), "cuda 0 | cuda 1, cuda 2", "signal 9")
  test.mentions(command.shell(line:format("CUDA_VISIBLE_DEVICES=GPU-ab,1,5"), 0), "cuda GPU%-ab, cuda 5 | cuda 1")
end)

test.case("bad usage is refused, and a missing GPU is a fault", function()
  command.orrery("validate --seconds soon", 2, "--seconds must be")
  command.orrery("validate run.yaml", 2, "takes no file")
  command.orrery("validate --device cpus", 2, "did you mean 'cpu'")
  if command.orrery("plugins", 0):find("cuda") then command.orrery("validate --device cuda", 1, "not present") end
end)

test.finish()
