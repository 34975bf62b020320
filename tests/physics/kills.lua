-- kills.lua: a staged run that is killed again and again leaves the very files of one that is not.
local command = require "support.command"
local files = require "support.files"
local orrery = require "orrery"
local runs = require "support.runs"
local simulation = require "support.simulation"
local systems = require "support.systems"
local test = require "support.test"

local KILLS = orrery.device == "cpu" and test.by_precision(100, 20) or 20
local STEPS = orrery.device == "cpu" and 800 or 4000
local AIMS = { "checkpoint", "steps", "frame", "any", "stage", "steps", "steps", "start", "any", "steps" }

local STAGES = [[
integrator: {type: leapfrog, timestep: 2 fs}
thermostat: {type: v-rescale, temperature: 300 K}
barostat: {type: c-rescale, tau: 2 ps}
run: {minimize: true, steps: %d, seed: 5}
checkpoint: {every: 10 ms}
outputs:
  - {type: energies, every: 30 steps}
  - {type: trajectory, file: trajectory.dcd, every: 2 steps}
  - {type: trajectory, file: trajectory.xtc, every: 70 steps}
stages:
  - {name: heat, minimizer: {max_steps: 20}, thermostat: {temperature: {from: 100 K, to: 300 K}}}
  - {name: settle, barostat: {type: monte-carlo, every: 50 steps}}
  - {name: sample, run: {steps: %d}, thermostat: {type: nose-hoover, temperature: 300 K}}
]]

test.long_case(("%d kills change no byte"):format(KILLS), function()
  local water = simulation.equilibrated(systems.water(5), nil, 200)
  local stem = command.run_file(water, STAGES:format(STEPS, 2 * STEPS + 30))
  local frame_bytes = 56 + 3 * (8 + 4 * #water.positions)
  local began = orrery.clock()
  local _, log = command.shell(runs.line(stem, "unbroken"), 0)
  local whole_seconds = orrery.clock() - began
  local stage_seconds = STEPS * 1e-6 * tonumber(log:match(".* (%S+) microseconds a step"))

  math.randomseed(11)
  local landed, kills, resumed, restarts, is_restart = {}, 0, 0, 0, false
  while kills < KILLS or not (landed.checkpoint and landed.frame and landed.stage) do
    assert(kills < KILLS + 100, "no kill landed in a checkpoint write, or in a frame write, or between stages")
    local aim = AIMS[kills % #AIMS + 1]
    local delay = math.random() * (aim == "start" and whole_seconds / 8 or 0.5 * stage_seconds)
    local doing = command.shell(("%s/tests/support/kill broken %d %.4f %s %s"):format(
      command.quote(test.root), frame_bytes, delay, aim, runs.line(stem, "broken")), 0):match("%a+")
    if is_restart then restarts = restarts + 1 end
    if files.read("life.log"):find("continuing from the checkpoint at step [1-9]") then resumed = resumed + 1 end
    is_restart = doing ~= "finished"
    if is_restart then
      kills, landed[doing] = kills + 1, (landed[doing] or 0) + 1
    else
      runs.assert_same("broken", "unbroken")
      command.shell("rm -r broken", 0)
    end
  end
  command.shell(runs.line(stem, "broken"), 0)
  runs.assert_same("broken", "unbroken")
  print(("      %d kills: %d in a checkpoint, %d in a frame, %d between stages; %d of %d restarts resumed past step 0")
    :format(kills, landed.checkpoint, landed.frame, landed.stage, resumed, restarts))
  assert(resumed > restarts / 2, "too few restarts resumed past step 0")
end)

test.finish()
