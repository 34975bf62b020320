-- checkpoints.lua: stopping and continuing, damage, branches, and stored checkpoints.
local command = require "support.command"
local files = require "support.files"
local runs = require "support.runs"
local systems = require "support.systems"
local test = require "support.test"

local SETTINGS = [[
integrator: {type: langevin, timestep: 2 fs, temperature: 100 K}
run: {steps: 600, seed: 1}
checkpoint: {every: 200 steps}
outputs: [{type: energies, every: 10 steps}, {type: trajectory, file: trajectory.dcd, every: 50 steps}]
]]
local stem = command.run_file(systems.atoms(systems.ARGON, 4, 0.4), SETTINGS)
command.shell(runs.line(stem, "whole", "run.steps=1000"), 0)

local function flip_byte(path)
  local bytes = files.read(path)
  files.write(path, bytes:sub(1, 499) .. string.char(bytes:byte(500) ~ 1) .. bytes:sub(501))
end

local function finished_run()
  local folder = files.new_name("folder")
  command.shell(runs.line(stem, folder), 0)
  return folder
end

test.case("a damaged checkpoint falls back to the previous one, and says so", function()
  for _, damage in ipairs { flip_byte, function(path) files.write(path, files.read(path):sub(1, 100)) end } do
    local folder = finished_run()
    damage(folder .. "/checkpoint.orr")
    command.shell(runs.line(stem, folder, "run.steps=1000"), 0, "checkpoint%.orr cannot be used", "Falling back",
                  "at step 400")
    runs.assert_same(folder, "whole")
  end
end)

test.case("with no good checkpoint, or with an output gone, the run is refused and nothing is cut", function()
  local folder = finished_run()
  local energies = files.read(folder .. "/energy.csv")
  os.rename(folder .. "/trajectory.dcd", "away.dcd")
  command.shell(runs.line(stem, folder, "run.steps=1000"), 2, "trajectory%.dcd had %d+ bytes", "missing")
  os.rename("away.dcd", folder .. "/trajectory.dcd")
  command.shell(runs.line(stem, "other", "run.seed=2") .. " && cp other/checkpoint.orr " .. folder, 0)
  flip_byte(folder .. "/checkpoint-previous.orr")
  command.shell(runs.line(stem, folder, "run.steps=1000"), 2, "another run's", "damaged")
  test.equal("the energies", files.read(folder .. "/energy.csv"), energies)
end)

test.case("only the length and the checkpoints' interval may change", function()
  local folder = finished_run()
  command.shell(runs.line(stem, folder, "run.steps=1000 'integrator.friction=2 /ps'"), 2, "integrator%.friction")
  command.shell(runs.line(stem, folder, "run.steps=100"), 2, "reached step %d+", "run%.steps")
  command.shell(runs.line(stem, folder, "run.steps=500"), 2, "reached step 600", "run%.steps")
  command.shell(runs.line(stem, folder, "run.steps=690"), 0)
  command.shell(runs.line(stem, folder, "run.steps=610"), 2, "reached step 690", "run%.steps")
  command.shell(runs.line(stem, folder, "run.steps=1000 'checkpoint.every=1 h' --threads 2"), 0)
  runs.assert_same(folder, "whole")
  local ramp = "'integrator.temperature={from: 0 K, to: 100 K}'"
  command.shell(runs.line(stem, "ramp", ramp), 0)
  command.shell(runs.line(stem, "ramp", ramp .. " run.steps=1000"), 2, "temperature%.over")
end)

test.case("a drawn seed is kept", function()
  local drawn = command.run_file(systems.atoms(systems.ARGON, 4, 0.4), (SETTINGS:gsub(", seed: 1", "")))
  local seed = select(2, command.shell(runs.line(drawn, "drawn"), 0)):match("seed (%d+)")
  command.shell(runs.line(drawn, "drawn", "run.steps=800"), 0, "seed " .. seed)
end)

test.case("each signal, and the time limit, stop with status 3 and lose nothing", function()
  local endless = runs.line(stem, "stopped", "run.steps=1000000000 'checkpoint.every=1 d' 'outputs.2.every=1 ps'")
  local reached = 0
  local function check_stop(errors)
    if reached > 0 then test.mentions(errors, "checkpoint at step " .. reached .. "\n") end
    reached = tonumber(errors:match("stopped [%a ]+ step (%d+)"))
    local rows = runs.rows("stopped/energy.csv")
    test.equal("the last row's step", rows[#rows].step, reached)
    test.equal("the rows", #rows, reached // 10 + 1)
  end
  for _, signal in ipairs { "TERM", "INT", "USR1" } do
    check_stop(select(2, command.shell(([[
      : >life.log; %s 2>life.log & run=$!
      until grep -q ^dynamics life.log || ! kill -0 $run; do sleep 0.01; done
      sleep 0.05; kill -%s $run; wait $run; status=$?; cat life.log >&2; exit $status]]):format(endless, signal), 3,
      "by a signal")))
  end
  local before = reached
  check_stop(select(2, command.shell(endless .. " --max-time 1s", 3, "time limit")))
  assert(reached > before, "the run got nowhere")
  command.shell(endless .. " --max-time 23", 2, "such as 23h")
  command.shell(endless .. " --max-time 0.1s --overwrite", 3, "if you leave out %-%-overwrite")
end)

test.case("the Slurm script requeues a run that was warned, and no other", function()
  files.write("scontrol", '#!/bin/sh\necho "scontrol $*"\n')
  command.shell("chmod +x scontrol", 0)
  local job = ('PATH="$PWD:$(dirname %s):$PATH" SLURM_JOB_ID=7 bash %s/examples/production/job.slurm %s.yaml '
    .. "--device cpu --threads 1 "):format(command.PROGRAM, command.quote(test.root), stem)
  local function interrupt(signal, status)
    return (command.shell(([[
      : >life.log; %s --output queued run.steps=1000000000 2>life.log & job=$!
      until grep -q ^dynamics life.log || ! kill -0 $job; do sleep 0.01; done
      kill -%s $job; wait $job]]):format(job, signal), status))
  end
  test.equal("after a warning", interrupt("USR1", 0), "scontrol requeue 7\n")
  test.equal("after being cancelled", interrupt("TERM", 3), "")
  test.equal("at the run's end", command.shell(job .. "--output short run.steps=10", 0), "")
  command.shell(job .. "--overwrite", 2, "every job would start the run again")
end)

test.case("a NaN just before a checkpoint leaves the last good one", function()
  local doomed = runs.line(stem, "doomed", "'forcefield.terms=[{type: expression, acts_on: positions, atoms: all, "
    .. "energy: x * sqrt(0.797 - t)}]'")
  command.shell(doomed, 1, "step 399", "not a number")
  command.shell(doomed, 1, "checkpoint at step 200", "step 399")
end)

test.case("a file that cannot grow fails the run, which goes on once there is room", function()
  -- The limit is in blocks of 512 bytes. The first stops a checkpoint, and the second the trajectory.
  local sparse = "'outputs.1.every=1000 steps' 'outputs.2.every=1000 steps' "
  command.shell(runs.line(stem, "small", sparse), 0)
  local good = files.read("small/checkpoint.orr")
  command.shell("ulimit -f 6; " .. runs.line(stem, "small", sparse .. "run.steps=900"), 1, "cannot write .*checkpoint")
  test.equal("the checkpoint", files.read("small/checkpoint.orr"), good)
  command.shell("ulimit -f 28; " .. runs.line(stem, "full", "run.steps=1000"), 1, "cannot write .*too large")
  command.shell(runs.line(stem, "full", "run.steps=1000"), 0, "checkpoint at step [1-9]")
  runs.assert_same("full", "whole")
end)

test.case("a branch starts from a checkpoint's state, with noise of its own even under the same seed", function()
  local last = runs.rows("whole/energy.csv")[101]
  local from = "system.coordinates=whole/checkpoint.orr "
  local ends = {}
  for k, more in ipairs { "", "run.seed=2", "--precision double" } do
    command.shell(runs.line(stem, "branch" .. k, from .. more), 0)
    local rows = runs.rows("branch" .. k .. "/energy.csv")
    test.near("the first potential", rows[1].potential, last.potential, 1e-3)
    ends[k] = rows[#rows].potential
  end
  assert(ends[1] ~= ends[2], "the seed has no effect")
  local fast = "'integrator.friction=100000 /ps' run.steps=10 "
  command.shell(runs.line(stem, "noise1", fast), 0)
  command.shell(runs.line(stem, "noise2", fast .. from), 0)
  command.shell(runs.line(stem, "noise3", fast .. "system.coordinates=whole/final.rst7"), 0)
  local first = runs.rows("noise1/energy.csv")[2].kinetic
  for _, folder in ipairs { "noise2", "noise3" } do
    assert(math.abs(runs.rows(folder .. "/energy.csv")[2].kinetic - first) > 0.01, "the same noise")
  end
  local other = command.run_file(systems.atoms(systems.ARGON, 5, 0.4), SETTINGS)
  command.shell(runs.line(other, "wrong", from), 2, "64 atoms, but the topology has 125")
end)

test.case("a stored run of each format version goes on", function()
  local stored = command.quote(test.root) .. "/tests/checkpoints/"
  for version in command.shell("cd " .. stored .. " && ls -d version-*", 0):gmatch("%S+") do
    command.shell(("cp -r %s%s ."):format(stored, version), 0)
    local before = files.read(version .. "/run/energy.csv")
    command.shell(runs.line(version .. "/run", version .. "/run", "run.steps=210"), 0, "checkpoint at step 200")
    local rows = runs.rows(version .. "/run/energy.csv")
    test.equal("the stored rows", files.read(version .. "/run/energy.csv"):sub(1, #before), before)
    test.equal("the last step", rows[#rows].step, 210)
    test.near("the conserved energy", rows[#rows].conserved, rows[#rows - 1].conserved, 0.5)
  end
end)

test.case("a stored script of each format version goes on", function()
  local stored = command.quote(test.root) .. "/tests/checkpoints/"
  for version in command.shell("cd " .. stored .. " && ls -d script-version-*", 0):gmatch("%S+") do
    command.shell(("cp -r %s%s ."):format(stored, version), 0)
    local before = files.read(version .. "/run/other/energy.csv")
    local output = command.orrery(("run %s/run.lua --output %s/run"):format(version, version), 0,
                                  "'rounds', of which 50")
    test.mentions(output, "^1 2 3 4\t40\t100 kJ/mol/nm")
    test.equal("the stored rows", files.read(version .. "/run/other/energy.csv"):sub(1, #before), before)
    test.equal("the rounds", files.read(version .. "/run/rounds.txt"), "1\n2\n3\n4\n")
  end
end)

test.finish()
