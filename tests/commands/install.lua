-- install.lua: an installed tree works after it is moved, and takes plugins from outside.
local command = require "support.command"
local files = require "support.files"
local systems = require "support.systems"
local test = require "support.test"

local build = assert(os.getenv("ORRERY_TEST_BUILD"), "ORRERY_TEST_BUILD must name the build tree")
command.shell(("cmake --install %s --prefix first && mv first 'moved tree'"):format(command.quote(build)), 0)

local MOVED = "'moved tree/bin/orrery'"
local job = command.run_file(systems.solution():with { torsions = {} }) .. ".yaml"
local energy = ("%s energy %s --device cpu"):format(MOVED, job)

test.case("the moved tree gives the build's result, through a link too", function()
  local expected = command.orrery("energy " .. job, 0)
  test.equal("the result", command.shell(energy, 0), expected)
  command.shell("ln -s " .. MOVED .. " link", 0)
  test.equal("the result", command.shell("./link energy --device cpu " .. job, 0), expected)
  files.write("script.lua", ('print(require("orrery").load("%s"):time())'):format(job))
  test.equal("the time", tonumber((command.shell(MOVED .. " run script.lua --device cpu", 0))), 0)
end)

test.case("the program links no NVIDIA library, and no test device is installed", function()
  local libraries = command.shell("ldd " .. MOVED .. " 'moved tree'/lib/orrery/*.so", 0)
  assert(not libraries:find("libcu[df]") and not libraries:find("libnv"), libraries)
  assert(not files.exists("moved tree/lib/orrery/test-gpu.so"), "the test GPU is installed")
end)

test.case("a plugin built against the installed headers loads, but only when asked for", function()
  command.shell("cc -shared -fPIC -Wall -Wextra -Werror -I 'moved tree/include' -o charge-scale.so "
    .. command.quote(test.root .. "/tests/commands/charge-scale.c"), 0)
  local plain, scaled = command.number(command.shell(energy, 0), "coulomb"), energy .. " system.charge_scale=0.5"
  for _, line in ipairs { scaled .. " 'plugins=[charge-scale.so]'", "ORRERY_PLUGIN_PATH=$PWD " .. scaled } do
    test.near("the Coulomb energy", command.number(command.shell(line, 0), "coulomb"), plain / 4, 1e-3)
  end
  command.shell(scaled, 2, "charge_scale")
end)

test.case("a broken plugin is an error only when it is needed", function()
  files.write("moved tree/lib/orrery/langevin.so", "not a library")
  command.shell(energy, 0)
  command.shell(("%s check %s integrator.type=langevin"):format(MOVED, job), 2, "langevin")
end)

test.finish()
