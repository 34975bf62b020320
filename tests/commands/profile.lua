-- profile.lua: `orrery run --profile`, and the benchmarks' command.
local command = require "support.command"
local files = require "support.files"
local systems = require "support.systems"
local test = require "support.test"

test.case("on the CPU the plugins' shares add up, and no bit changes", function()
  local stem = command.run_file(systems.water(4, 0.34), (command.DYNAMICS:gsub("steps: 20", "steps: 200")))
  test.equal("output without it", command.orrery(("run %s.yaml --output plain"):format(stem), 0), "")
  local output = command.orrery(("run %s.yaml --output timed --profile"):format(stem), 0)
  test.mentions(output, "profile of %d+ steps on CPU", "%% +lennard%-jones\n", "%% +pme\n", "spread\n", "leapfrog")
  local sum = 0
  for share in output:gmatch("([%d.]+) %% +%a[^\n]*") do sum = sum + tonumber(share) end
  -- That counts the whole step too. The rest is scheduling, and whatever else the machine was doing meanwhile.
  test.near("the plugins' share", sum - 100, 75, 26)
  test.equal("energies", files.read("timed/energy.csv"), files.read("plain/energy.csv"))
end)

test.case("on a GPU it also gives the clock, and warns of throttling", function()
  local plugins = (os.getenv("ORRERY_TEST_BUILD") or ".") .. "/tests/plugins"
  if not files.exists(plugins .. "/test-gpu.so") then return print("skip  this build has no test GPU") end
  files.write("gas.yaml", [[
system: {lattice: {type: sc, species: Ar, constant: 0.5 nm, cells: [2, 2, 2]}, box: none}
forcefield: {cutoff: none, terms: [{type: lennard-jones, parameters: {sigma: 0.34 nm, epsilon: 1 kJ/mol}}]}
integrator: {type: leapfrog, timestep: 2 fs}
run: {steps: 20, velocities: 100 K}
]])
  local line = ("ORRERY_PLUGIN_PATH=%s ORRERY_TEST_THROTTLE=heat %s run gas.yaml --device test-gpu --profile")
  test.mentions(command.shell(line:format(command.quote(plugins), command.PROGRAM), 0), "starts, us",
                "%% +lennard%-jones\n[ %d.]+%% +1%.000 ", "1000 MHz on average, of at most 2000",
                "warning: the GPU was throttled by heat")
end)

test.case("the benchmarks print a ratio beside its target", function()
  local line = ("%s/tests/benchmarks/run %s cpu --threads 1 --sizes small --seconds 0.01 --rows "):format(
    command.quote(test.root), command.PROGRAM)
  command.shell(line .. "quick", 2, "no 'quick'; the choices are plain, langevin")
  test.mentions(command.shell(line .. "langevin,start-up --ways yaml", 0), "5184 atoms",
                "\nlangevin +[%d.]+ us +[%d.]+ +1%.10", "\nstart%-up +[%d.]+ s +1 s")
end)

test.finish()
