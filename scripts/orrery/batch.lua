-- batch.lua: runs simulations together, with their callbacks.
local core = require "orrery.core"
local progress = require "orrery.progress"

local batch = {}

---@class orrery.Callback
---@field period integer steps
---@field action fun(sim: orrery.Simulation): any

---@type table<orrery.Simulation, orrery.Callback[]>
batch.callbacks = setmetatable({}, { __mode = "k" })

--- A list of different simulations, from that or from one alone.
---@param sims orrery.Simulation|orrery.Simulation[]
---@return orrery.Simulation[]
function batch.list(sims)
  local list, seen = type(sims) == "table" and sims or { sims }, {}
  if #list == 0 then core.reject "expected a simulation, or a list of them" end
  for key in next, list do
    if math.type(key) ~= "integer" or key < 1 or key > 1 and list[key - 1] == nil then
      core.reject "a list of simulations must hold only items from 1, with no gaps"
    end
  end
  for index, sim in ipairs(list) do
    if seen[sim] then core.reject(("items %d and %d of the list are the same simulation"):format(seen[sim], index)) end
    seen[sim] = index
  end
  return list
end

--- Only simulations at one step, on one kind of device, can be one batch.
---@param sims orrery.Simulation[]
---@param key_of? fun(sim: orrery.Simulation): string
---@return orrery.Simulation[][]
function batch.divide(sims, key_of)
  local batches, by_key = {}, {}
  for _, sim in ipairs(sims) do
    local key = (key_of or core.batch_key)(sim)
    if not by_key[key] then
      by_key[key] = {}
      batches[#batches + 1] = by_key[key]
    end
    table.insert(by_key[key], sim)
  end
  return batches
end

---@param sims orrery.Simulation[]
---@param walkers any
---@return orrery.Simulation[]?
local function find_shown(sims, walkers)
  if walkers == nil then return nil end
  local shown = {}
  for index = 1, #sims do
    shown[index] = type(walkers) == "table" and sims[walkers[index]]
      or core.reject(("walkers must be a list of %d places in the list of simulations"):format(#sims))
  end
  if #batch.divide(sims) > 1 then core.reject "walkers need simulations at one step, on one device" end
  return shown
end

---@param sims orrery.Simulation[]
---@param steps integer
---@return integer
local function steps_to_callback(sims, steps)
  for _, sim in ipairs(sims) do
    for _, callback in ipairs(batch.callbacks[sim] or {}) do
      steps = math.min(steps, callback.period - core.step(sim) % callback.period)
    end
  end
  return steps
end

---@param sims orrery.Simulation[]
---@return boolean wishes_to_end
local function call_back(sims)
  local wishes_to_end = false
  for _, sim in ipairs(sims) do
    for _, callback in ipairs(batch.callbacks[sim] or {}) do
      if core.step(sim) % callback.period == 0 and callback.action(sim) == true then wishes_to_end = true end
    end
  end
  return wishes_to_end
end

---@param sims orrery.Simulation[]
---@param length? string|integer
---@return integer
function batch.steps(sims, length)
  local steps = core.steps(sims[1], length)
  for index = 2, math.type(length) == "integer" and 0 or #sims do
    if core.steps(sims[index], length) ~= steps then
      core.reject "that length is not the same number of steps in all the simulations"
    end
  end
  return steps
end

---@param sims orrery.Simulation[]
---@param steps integer
---@param walkers? integer[]
---@return boolean was_ended by a callback
function batch.run(sims, steps, walkers)
  local shown = find_shown(sims, walkers)
  repeat
    local piece = steps_to_callback(sims, steps)
    for index, part in ipairs(batch.divide(sims)) do
      progress.count(index == 1 and piece or 0, #part * piece * (core.number(part[1], "timestep") or 0))
      core.run(part, core.steps(part[1], piece), shown)
    end
    steps = steps - piece
    if piece > 0 and call_back(sims) then return true end
  until steps == 0
  return false
end

return batch
