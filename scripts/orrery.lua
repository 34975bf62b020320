-- The module `orrery`: load simulations and steer them. orrery/simulation.lua has their methods.
-- Numbers are in nm, ps, kJ/mol, u, e, K, bar and rad, and atoms count from 1.
local batch = require "orrery.batch"
local core = require "orrery.core"
local progress = require "orrery.progress"
local simulation = require "orrery.simulation"

--- A phase of dynamics can be saved after each this many steps: the second, if its simulations have so many atoms.
local PIECE_STEPS, SHORT_PIECE_STEPS, MANY_ATOMS = 1000, 200, 200000

---@class orrery
---@field device string this and the next two are the command line's
---@field precision "mixed"|"double"
---@field threads integer
---@field state table plain data that is saved with the phases
local orrery = { device = core.device, precision = core.precision, threads = core.threads }

setmetatable(orrery, {
  __index = { state = progress.state },
  __newindex = function(module, key, value)
    if key == "state" and value ~= progress.state then core.reject "orrery.state cannot be replaced; set its fields" end
    if key ~= "state" then rawset(module, key, value) end
  end,
})

---Reads a run file and sets it up, without running it.
---@param source string|table a path, from the script's folder, or a table shaped like a run file
---@param overrides? table<string, any> values by path, such as { ["run.seed"] = 7 }
---@param options? orrery.Options in place of the command line's
---@return orrery.Simulation
function orrery.load(source, overrides, options)
  return simulation.load(source, overrides, options)
end

---Says that the next simulations to be loaded will swap with their neighbors, which should so share a rank.
---@param count integer
function orrery.expect_ladder(count)
  progress.expect_ladder(math.tointeger(count) or core.reject "expected a whole number of simulations")
end

---Runs simulations together: in the same launches of a GPU, or spread over a CPU's threads.
---@param sims orrery.Simulation[]
---@param length? string|integer a time such as "10 ps", or steps; by default the run file's
---@param walkers? integer[] the trajectories of sims[k] then show the atoms of sims[walkers[k]]
---@return boolean was_ended by a callback
function orrery.run(sims, length, walkers)
  sims = batch.list(sims)
  return batch.run(sims, batch.steps(sims, length), walkers)
end

---The potential energy of each, biases included, worked out together.
---@param sims orrery.Simulation[]
---@return number[]
function orrery.potentials(sims)
  sims = batch.list(sims)
  for _, part in ipairs(batch.divide(sims)) do core.measure(part) end
  local potentials = {}
  for index, sim in ipairs(sims) do potentials[index] = core.potential(sim) end
  return potentials
end

---Exchanges the positions, velocities and boxes of two simulations. Each keeps its settings, biases and outputs.
---@param a orrery.Simulation
---@param b orrery.Simulation
---@param scale? number multiplies the velocities that go to b, and divides those that go to a: sqrt(Tb / Ta)
function orrery.swap(a, b, scale)
  if not progress.is_replaying() then core.swap(a, b, scale) end
end

---The potential energy that each of `sims` gives to the atoms of its partner. All are left as they were.
---@param sims orrery.Simulation[]
---@param partners (orrery.Simulation|false)[] false for its own atoms; each can be in only one pair
---@return number[]
function orrery.cross_potentials(sims, partners)
  sims = batch.list(sims)
  if type(partners) ~= "table" or #partners ~= #sims then
    core.reject "expected a partner, or false, for each simulation"
  end
  local paired = {}
  for index, sim in ipairs(sims) do
    local partner = partners[index] or sim
    if (paired[sim] or partner) ~= partner or (paired[partner] or sim) ~= sim then
      core.reject(("simulation %d or its partner is in another pair too"):format(index))
    end
    paired[sim], paired[partner] = partner, sim
  end
  local function swap_all()
    local is_done = {}
    for _, sim in ipairs(sims) do
      if paired[sim] ~= sim and not is_done[paired[sim]] then orrery.swap(sim, paired[sim]) end
      is_done[sim] = true
    end
  end
  swap_all()
  local potentials = orrery.potentials(sims)
  swap_all()
  return potentials
end

---Calls `body` once in the life of a run: a restarted script skips it if it had ended, and else does it again.
---@param name string
---@param body fun()
function orrery.phase(name, body)
  if type(body) ~= "function" then core.reject "a phase needs a name and a function" end
  progress.work(name, 1, true, function()
    body()
    return 1
  end)
end

---A phase that calls `body` with 1 to `count`, and can be saved after each. If `body` returns true, the phase ends.
---@param name string
---@param count integer
---@param body fun(iteration: integer): any
function orrery.iterate(name, count, body)
  local total = math.tointeger(count)
  if not total or total < 0 or type(body) ~= "function" then
    return core.reject "iterate needs a name, a whole number and a function"
  end
  progress.work(name, total, false, function(done) return done + 1, body(done + 1) end)
end

---A phase that only runs simulations together, and can be saved as it goes.
---@param name string
---@param sims orrery.Simulation|orrery.Simulation[]
---@param length? string|integer by default the run file's
function orrery.run_phase(name, sims, length)
  local list = batch.list(sims)
  local total = batch.steps(list, length)
  local piece = #list * core.number(list[1], "atom_count") < MANY_ATOMS and PIECE_STEPS or SHORT_PIECE_STEPS
  progress.work(name, total, false, function(done)
    local steps = math.min(piece - done % piece, total - done)
    return done + steps, batch.run(list, steps)
  end)
end

---The path for a file in the script's folder that is written whole.
---@param name string
---@return string
function orrery.output_path(name)
  return core.output_path(name)
end

---Adds text to a file in the script's folder. A restart cuts the file back to the saved progress.
---@param name string
---@param text string
function orrery.append(name, text)
  if type(text) ~= "string" then core.reject "append needs the name of a file and a text" end
  if not progress.is_replaying() then core.append(name, text) end
end

---Writes a line to standard error and to the script's log.
---@param line string
function orrery.say(line)
  core.say(tostring(line))
end

---@param text string such as "2 kcal/mol"
---@param unit? string by default that of Lua's numbers
---@return number
function orrery.convert(text, unit)
  return core.convert(text, unit)
end

---Wall time, for measuring intervals. Lua's os.clock counts processor time instead.
---@return number seconds since some fixed moment
function orrery.clock()
  return core.clock()
end

return orrery
