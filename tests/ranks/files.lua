-- files.lua: the folder, outputs and checkpoints of a system that is divided among ranks.
local command = require "support.command"
local files = require "support.files"
local frames = require "support.frames"
local ranks = require "support.ranks"
local runs = require "support.runs"
local systems = require "support.systems"
local test = require "support.test"

local SETTINGS = [[
integrator: {type: langevin, timestep: 1 fs, temperature: 300 K}
run: {steps: 20, seed: 1}
checkpoint: {every: 200 steps}
outputs:
  - {type: energies, every: 10 steps}
  - {type: trajectory, file: all.dcd, every: 10 steps}
  - {type: trajectory, file: some.dcd, every: 10 steps, atoms: index 2 to 100 or index 200 to 203}
  - {type: trajectory, file: gathered.nc, every: 10 steps, velocities: true}
  - {type: msd, atoms: all, every: 10 steps}
]]
--- 125 molecules, so that even blocks of atoms would cut through some.
local WATER = systems.water(5)
local stem = command.run_file(WATER, SETTINGS)

local function words(folder, more) return ("run %s.yaml --output %s %s"):format(stem, folder, more or "") end

--- The bytes of each field's values, by its name.
local function checkpoint_fields(path)
  local bytes, fields, at = files.read(path), {}, 17
  for _ = 1, string.unpack("<I4", bytes, 13) do
    local kind, name_bytes, count = string.unpack("<I4I4I8", bytes, at)
    local first, size = at + 16 + (name_bytes + 7) // 8 * 8, count * (kind % 2 == 0 and 4 or 8)
    fields[string.unpack("z", bytes, at + 16)] = bytes:sub(first, first + size - 1)
    at = first + (size + 7) // 8 * 8
  end
  test.equal("the bytes of the trailer", #bytes + 1 - at, 8)
  return fields
end

local function step_of(folder) return (string.unpack("<i8", checkpoint_fields(folder .. "/checkpoint.orr").step)) end

--- Starts an endless run, and once it has a checkpoint past step 0 runs `action`, in which $pid is one rank's process.
local function disturb(count, rank, folder, action, status, ...)
  files.write("noted", 'echo $$ >pid$OMPI_COMM_WORLD_RANK; exec "$@"')
  local line = ranks.line(count, words(folder, "run.steps=1000000000"))
  local at = line:find(command.PROGRAM, 1, true)
  return select(2, command.shell(([[
    %s sh noted %s & run=$!
    until grep -qs '^  step: [1-9]' %s/status.yaml || ! kill -0 $run; do sleep 0.02; done
    pid=$(cat pid%d); %s; wait $run]]):format(line:sub(1, at - 1), line:sub(at), folder, rank, action), status, ...))
end

test.long_case("all ranks' blocks make the files of one process, and the frames that are gathered", function()
  ranks.orrery(1, words("alone"), 0)
  local _, log = ranks.orrery(4, words("four"), 0, "ranks: 4")
  test.equal("the summaries", select(2, log:gsub("ran 20 steps", "")), 1)
  local own = checkpoint_fields("four/checkpoint-previous.orr")
  local whole = checkpoint_fields("alone/checkpoint-previous.orr")
  for _, name in ipairs { "step", "box", "position", "image", "settings", "length of all.dcd", "msd/path" } do
    assert(own[name] and own[name] == whole[name], name .. " differs at step 0")
  end
  for name, atoms in pairs { ["/all.dcd"] = #WATER.positions, ["/some.dcd"] = 103 } do
    local actual, expected = files.read("four" .. name), files.read("alone" .. name)
    local first_frame_end = 196 + 56 + 3 * (8 + 4 * atoms)
    test.equal("the length of " .. name, #actual, #expected)
    assert(actual:sub(1, first_frame_end) == expected:sub(1, first_frame_end), name .. " differs")
  end
  local all, some, gathered = frames.read("four/all.dcd"), frames.read("four/some.dcd"), frames.read("four/gathered.nc")
  test.equal("the frames", #all, 3)
  for index, frame in ipairs(gathered) do
    for k = 1, 3 do
      for atom, position in ipairs(frame.positions) do
        test.equal("a coordinate", all[index].positions[atom][k], position[k])
      end
      for n, position in ipairs(some[index].positions) do
        test.equal("a chosen coordinate", position[k], frame.positions[n < 100 and n + 1 or n + 100][k])
      end
    end
  end
  test.near("the displacement", runs.rows("four/msd.csv")[2].msd, runs.rows("alone/msd.csv")[2].msd, 1e-7)

  local rows = frames.rows((ranks.orrery(2, ("energy %s.yaml --trajectory four/all.dcd"):format(stem), 0)))
  test.equal("the rows", #rows, 3)
  test.near("the last frame's energy", rows[3].total, runs.rows("four/energy.csv")[3].potential, 0.5)
end)

test.long_case("killed on 4 ranks, a run goes on with the same bytes on 4, and within rounding on 2 or 1", function()
  disturb(4, 2, "killed", "kill -KILL $pid", 137)
  local reached = step_of("killed")
  local length, continuing = "run.steps=" .. reached + 20, "checkpoint at step " .. reached
  command.shell("cp -r killed on2 && cp -r killed on1", 0)
  ranks.orrery(4, words("unbroken", length), 0)
  ranks.orrery(4, words("killed", length), 0, continuing)
  runs.assert_same("killed", "unbroken")
  local expected = runs.rows("unbroken/energy.csv")
  for count = 1, 2 do
    ranks.orrery(count, words("on" .. count, length), 0, continuing)
    local rows = runs.rows(("on%d/energy.csv"):format(count))
    test.equal("the rows", #rows, #expected)
    test.near("the potential", rows[#rows].potential, expected[#rows].potential, 0.05)
    test.near("the kinetic energy", rows[#rows].kinetic, expected[#rows].kinetic, 0.05)
    test.equal("the frames", #frames.read(("on%d/all.dcd"):format(count)), #rows)
  end
end)

test.long_case("a signal to one rank stops all at a checkpoint", function()
  local message = ranks.only_error(disturb(2, 1, "stopped", "kill -USR1 $pid", 3))
  test.equal("the checkpoint's step", step_of("stopped"), tonumber(message:match("^stopped by a signal at step (%d+)")))
end)

test.long_case("a write that fails on one rank ends all, and the run can go on", function()
  test.mentions(ranks.only_error(disturb(2, 1, "full", "prlimit --pid $pid --fsize=1", 1)),
                "cannot write full/.*too large %(on rank 1%)")
  ranks.orrery(1, words("full", "run.steps=" .. step_of("full") + 10), 0, "checkpoint at step [1-9]")
end)

test.long_case("stages keep their drawn seed, and the folder's verdict ends all ranks", function()
  local staged = command.run_file(WATER, [[
integrator: {type: leapfrog, timestep: 1 fs}
stages: [{name: heat, run: {steps: 10, velocities: 300 K}}, {name: sample, run: {steps: 10}}]
]])
  local run = ("run %s.yaml --output staged "):format(staged)
  local seed = select(2, ranks.orrery(2, run, 0, "from the previous stage")):match("seed (%d+)")
  ranks.orrery(2, run, 0, "already finished")
  ranks.orrery(2, run .. "stages.sample.run.steps=20", 0, "seed " .. seed, "continuing")
  test.mentions(ranks.only_error(select(2, ranks.orrery(2, run .. "'integrator.timestep=2 fs'", 2))), "other settings")
end)

test.long_case("a blow-up is explained once", function()
  local doomed = "run.steps=300 'forcefield.terms=[{type: expression, acts_on: positions, atoms: index 301, "
    .. "energy: x * sqrt(0.2095 - t)}]'"
  local _, errors = ranks.orrery(2, words("doomed", doomed), 1, "beyond all range, on atom 301", "last%-good%.pdb")
  test.mentions(ranks.only_error(errors), "step 210")
  assert(files.exists("doomed/last-good.pdb"), "there is no last good frame")
end)

test.finish()
