-- server.lua: holds the simulations of one rank, and does to them what orrery/ensemble.lua asks from rank 0.
local batch = require "orrery.batch"

--- As it was before orrery/ensemble.lua changed it.
local core = {}
for name, value in next, (require "orrery.core") do core[name] = value end

---@class orrery.Task: { [integer]: any } the name of a function of `tasks`, and then its arguments
---@field n integer

---@class orrery.Reply
---@field results any[] one for each task
---@field facts table<integer, orrery.Known|false> by id, of the simulations that the tasks have used
---@field failure? { message: string, status: integer } the first

---@class orrery.Leg one end of the way that a snapshot takes between two simulations
---@field rank integer at the other end
---@field id integer
---@field name string of the function of orrery.core that gives or takes it
---@field arguments any[]

---@class orrery.Pass what a rank gives and takes at one time, by a number that both ends know
---@field gives table<integer, orrery.Leg>
---@field takes table<integer, orrery.Leg>
---@field swaps { number: integer, rank: integer, id: integer, scale: number, is_a?: boolean }[] of atoms

local server = { core = core }

---@type table<integer, orrery.Simulation>
local sims = {}
---@type orrery.Reply
local reply
local is_dismissed, must_exit = false, false

--- A failure does not end the request, since another rank may be waiting for a later part of it.
---@param action function
---@param ... any
---@return any
local function attempt(action, ...)
  local has_worked, result = pcall(action, ...)
  if has_worked then return result end
  reply.failure = reply.failure or { message = tostring(result), status = core.status_of(tostring(result)) }
end

---@param id integer
---@return orrery.Simulation
local function use(id)
  reply.facts[id] = false
  return sims[id]
end

---@param ids integer[]
---@return orrery.Simulation[]
local function use_all(ids)
  local list = {}
  for index, id in ipairs(ids) do list[index] = use(id) end
  return list
end

local tasks = {}

function tasks.call(id, name, ...) return table.pack(core[name](use(id), ...)) end

function tasks.load(id, ...)
  sims[id] = core.load(...)
  use(id)
end

function tasks.drop(id)
  core.close(sims[id])
  sims[id], reply.facts[id] = nil, nil
end

function tasks.swap(a, b, scale) core.swap(use(a), use(b), scale) end

function tasks.run(ids, ...)
  for _, part in ipairs(batch.divide(use_all(ids), core.batch_key)) do core.run(part, ...) end
end

function tasks.measure(ids)
  for _, part in ipairs(batch.divide(use_all(ids), core.batch_key)) do core.measure(part) end
end

--- Atoms move only if both ends have been able to offer theirs.
---@param pass orrery.Pass
---@param outgoing table<integer, table>
---@param incoming table<integer, table>
local function swap_atoms(pass, outgoing, incoming)
  local legs, ready, partners = {}, {}, {}
  for _, leg in ipairs(pass.swaps) do
    if outgoing[leg.rank][leg.number] and incoming[leg.rank][leg.number] then
      legs[#legs + 1], ready[#legs + 1], partners[#legs + 1] = leg, sims[leg.id], leg.rank
    end
  end
  core.send_atoms(ready, partners)
  for index, leg in ipairs(legs) do attempt(core.accept_atoms, ready[index], leg.scale, leg.is_a) end
end

---@param pass orrery.Pass
function tasks.pass(pass)
  local outgoing, senders = {}, {}
  local function give(number, leg, ...)
    outgoing[leg.rank] = outgoing[leg.rank] or {}
    outgoing[leg.rank][number] = attempt(...)
  end
  for number, leg in pairs(pass.gives) do give(number, leg, core[leg.name], use(leg.id), leg.arguments[1]) end
  for _, leg in pairs(pass.takes) do senders[leg.rank] = true end
  for _, leg in ipairs(pass.swaps) do
    give(leg.number, leg, core.offer_atoms, use(leg.id))
    senders[leg.rank] = true
  end
  local incoming = core.correspond(outgoing, senders)
  swap_atoms(pass, outgoing, incoming)
  for number, leg in pairs(pass.takes) do
    local snapshot = incoming[leg.rank][number]
    if snapshot then attempt(core[leg.name], use(leg.id), snapshot, table.unpack(leg.arguments)) end
  end
end

---@param error string? why the script failed
---@param exits boolean
function tasks.dismiss(error, exits)
  is_dismissed, must_exit = true, exits
  core.close_all(error)
end

---@param request orrery.Task[]
---@return orrery.Reply
function server.answer(request)
  reply = { results = {}, facts = {} }
  for index, task in ipairs(request) do
    reply.results[index] = attempt(tasks[task[1]], table.unpack(task, 2, task.n))
  end
  for id in next, reply.facts do reply.facts[id] = sims[id] and core.facts(sims[id]) or false end
  return reply
end

--- The whole life of a script on a rank above 0.
function server.serve()
  repeat core.correspond({ [0] = server.answer(core.correspond({}, { [0] = true })[0]) }, {}) until is_dismissed
  if must_exit then os.exit(0) end
end

return server
