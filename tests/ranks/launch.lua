-- launch.lua: how ranks start, and how a failure ends them all.
local command = require "support.command"
local files = require "support.files"
local orrery = require "orrery"
local ranks = require "support.ranks"
local test = require "support.test"

if orrery.device ~= "cpu" then return print "skip  the device plays no part in these" end

files.write("gas.yaml", [[
system: {lattice: {type: sc, species: C, constant: 4 nm, cells: [2, 2, 2]}}
forcefield: {terms: []}
integrator: {type: langevin, timestep: 10 fs, temperature: 300 K}
outputs: [{type: energies, every: 1 steps}]
run: {seed: 1, steps: 10}
]])

--- The shell line that runs the words on two ranks, each of which first does its own shell command.
local function line_with(words, first, second)
  local program = command.quote(("if [ $OMPI_COMM_WORLD_RANK = 0 ]; then %s; else %s; fi; exec %s"):format(
    first, second, ranks.line(1, words)))
  return ("%s -n 2 sh -c %s"):format(ranks.LAUNCHER, program)
end

test.case("one process does not load MPI, and nor does a program that a rank starts", function()
  files.write("maps.lua", [[print(io.open "/proc/self/maps":read "a":find "libmpi" ~= nil)]])
  test.equal("alone", ranks.orrery(1, "run maps.lua", 0), "false\n")
  test.equal("on one rank", command.shell(ranks.LAUNCHER .. " -n 1 " .. ranks.line(1, "run maps.lua"), 0), "false\n")
  files.write("outer.lua", ("dofile 'maps.lua' os.execute(%q)"):format(ranks.line(1, "run maps.lua")))
  test.equal("nested", ranks.orrery(2, "run outer.lua", 0), "true\nfalse\n")
end)

test.case("other commands act once", function()
  test.equal("the check", ranks.orrery(3, "check gas.yaml", 0), (ranks.orrery(1, "check gas.yaml", 0)))
  local second_task = "SLURM_STEP_NUM_TASKS=2 SLURM_PROCID=1 " .. command.PROGRAM
  test.equal("the output", command.shell(second_task .. " plugins", 0), "")
end)

test.case("by default, ranks split the cores that they share", function()
  files.write("threads.lua", "print(require 'orrery'.threads)")
  local line = "env -u OMP_NUM_THREADS " .. command.PROGRAM .. " run threads.lua"
  local alone, shared = command.shell(line, 0), command.shell(ranks.LAUNCHER .. " -n 2 " .. line, 0)
  test.equal("the threads", tonumber(shared), math.max(tonumber(alone) // 2, 1))
end)

test.case("processes that MPI does not join are refused, once", function()
  local line = "OMPI_MCA_ess_singleton_isolated=1 OMPI_MCA_pml=ob1 OMPI_MCA_btl=self SLURM_STEP_NUM_TASKS=2 "
    .. "SLURM_PROCID=%d %s " .. ranks.line(1, "run gas.yaml --output apart")
  command.shell(line:format(0, ""), 2, "MPI does not join them")
  test.equal("the second's errors", select(2, command.shell(line:format(1, ""), 0)), "")
  assert(not files.exists "apart", "one of them has run")
  command.shell(line:format(1, "ORRERY_ALONE=1"), 0, "ran 10 steps")
end)

test.case("ranks must have one command and one working folder", function()
  local _, errors = command.shell(line_with("run gas.yaml", "true", "cd .."), 2)
  test.mentions(ranks.only_error(errors), "different commands or working folders")
end)

test.case("a build without MPI says so under a launcher", function()
  local build = command.quote(assert(os.getenv "ORRERY_TEST_PROGRAM"):match "(.*)/bin/")
  command.shell(("mkdir -p bare/bin && cp %s/bin/orrery bare/bin/"):format(build), 0)
  local _, errors = command.shell(ranks.LAUNCHER .. " -n 2 bare/bin/orrery run gas.yaml", 2)
  test.mentions(ranks.only_error(errors), "built without MPI")
end)

test.case("what all ranks meet alike ends them with one message and no abort", function()
  for _, case in ipairs {
    { "run gas.yaml run.sede=1", 2, "did you mean 'seed'" },
    { "run gas.yaml 'protocol={type: remd, duration: 1 ps}'", 2, "give 'temperatures'" },
    { "run " .. files.write("broken.lua", "\nlocal = 1"), 2, "^broken.lua:2:" },
    { "run " .. files.write("failing.lua", "\nerror 'on purpose'"), 1, "^failing.lua:2: on purpose" },
  } do
    local _, errors = ranks.orrery(3, case[1], case[2])
    test.mentions(ranks.only_error(errors), case[3])
    assert(not errors:find "MPI_ABORT", errors)
  end
end)

test.case("os.exit ends all the ranks with its status", function()
  for _, status in ipairs { 0, 7 } do
    ranks.orrery(2, "run " .. files.write("exit.lua", ("os.exit(%d)"):format(status)), status)
  end
end)

test.case("a replica that cannot write ends a long run soon, with one message", function()
  -- The limit is on the size of a file. It comes only once MPI has made its shared memory.
  ranks.write_script("full.lua", [[
local orrery = require "orrery"
os.execute "prlimit --fsize=20000 --pid OTHER_ID"
orrery.run({ orrery.load("gas.yaml", { outputs = {} }), orrery.load "gas.yaml" }, 1 << 40)]])
  local _, errors = ranks.orrery(2, "run full.lua", 1)
  test.mentions(ranks.only_error(errors), "full.lua:3: rank 1: .*cannot write .*energy.csv")
  assert(not errors:find "MPI_ABORT", errors)
end)

test.case("a rank that fails while the other waits for it ends both, with one message", function()
  ranks.write_script("hungry.lua", [[
local orrery = require "orrery"
orrery.load "gas.yaml"
os.execute "prlimit --data=1000000 --pid OTHER_ID"
orrery.load("gas.yaml", { ["system.lattice.cells"] = { 100, 100, 100 } })]])
  local _, errors = ranks.orrery(2, "run hungry.lua", 1)
  test.mentions(ranks.only_error(errors), "^rank 1: out of memory")
end)

test.case("a rank that is killed ends the others", function()
  ranks.write_script("killer.lua", [[
local orrery = require "orrery"
local sims = { orrery.load "gas.yaml", orrery.load "gas.yaml" }
os.execute "kill -KILL OTHER_ID"
orrery.run(sims, 10)]])
  ranks.orrery(2, "run killer.lua", 137)
end)

test.finish()
