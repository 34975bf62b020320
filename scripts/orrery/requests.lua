-- requests.lua: on rank 0, gathers tasks for the ranks, and has all ranks do theirs at once. Rank 0 is a server too.
local server = require "orrery.server"

local core = server.core
local FAILED = 1

---@class orrery.Known what core.facts tells of a usable simulation
---@field step integer
---@field time number
---@field frame_step integer at which a trajectory is next due
---@field frame_wants integer
---@field atom_count integer
---@field is_periodic boolean
---@field is_writing boolean
---@field atom_form integer atoms can go between ranks as they are if it is the same, and not 0
---@field kinship integer simulations can trade if it is the same, and not 0
---@field is_to_begin? boolean only then are the next two given
---@field is_named? boolean
---@field inner_folder? string its folder, if that lies in the script's

---@class orrery.Home where a simulation lives, and what rank 0 knows of it
---@field rank integer
---@field id integer
---@field known orrery.Known|false
---@field constants table<string, table> the results of calls that only a change of settings alters
---@field readings table<string, table> the results of calls that were made ahead of need

local requests = {}

---@type table<integer, orrery.Home>
requests.homes = setmetatable({}, { __mode = "v" })
---@type table<integer, orrery.Task[]> by rank
local queues = {}

--- Snapshots that can travel at once: nothing else comes between them, and no simulation is swapped twice.
---@return { passes: table<integer, orrery.Pass>, swapped: table<orrery.Home, boolean>, count: integer }
local function new_traffic() return { passes = {}, swapped = {}, count = 0 } end
local traffic = new_traffic()

---@param rank integer
---@param ... any
---@return integer place
local function append(rank, ...)
  local queue = queues[rank] or {}
  queues[rank], queue[#queue + 1] = queue, table.pack(...)
  return #queue
end

--- Adds a task, which is done at the next `send`.
---@param rank integer
---@param ... any the name of the task, and its arguments
---@return integer place of its result
function requests.add(rank, ...)
  if next(traffic.swapped) or traffic.count > 0 then traffic = new_traffic() end
  return append(rank, ...)
end

--- Calls a function of orrery.core with a simulation and further arguments.
---@param home orrery.Home
---@param name string
---@param ... any
---@return integer place of its results
function requests.add_call(home, name, ...)
  return requests.add(home.rank, "call", home.id, name, ...)
end

---@param rank integer
---@return orrery.Pass
local function pass_of(rank)
  if not traffic.passes[rank] then
    traffic.passes[rank] = { gives = {}, takes = {}, swaps = {} }
    append(rank, "pass", traffic.passes[rank])
  end
  return traffic.passes[rank]
end

--- A snapshot goes straight from one simulation's rank to the other's.
---@param from orrery.Home
---@param give { [1]: string, [2]: any } the name of a function of orrery.core, and its further arguments
---@param to orrery.Home
---@param take { [1]: string, [integer]: any } likewise
function requests.add_pass(from, give, to, take)
  local giver, taker = pass_of(from.rank), pass_of(to.rank)
  traffic.count = traffic.count + 1
  giver.gives[traffic.count] = { rank = to.rank, id = from.id, name = give[1], arguments = { give[2] } }
  taker.takes[traffic.count] = { rank = from.rank, id = to.id, name = take[1], arguments = { table.unpack(take, 2) } }
end

---@param a orrery.Home
---@param b orrery.Home
---@param fact "kinship"|"atom_form"
---@return boolean
local function agree(a, b, fact) return a.known[fact] ~= 0 and a.known[fact] == b.known[fact] end

---@param a orrery.Home
---@param b orrery.Home
---@param scale number
---@return boolean have_traded the atoms stay on their ranks, and all the rest moves
function requests.add_swap(a, b, scale)
  local holds_frames = traffic.count > 0 and not next(traffic.swapped)
  if traffic.swapped[a] or traffic.swapped[b] or holds_frames then traffic = new_traffic() end
  traffic.swapped[a], traffic.swapped[b] = true, true
  if a.rank == b.rank then
    append(a.rank, "swap", a.id, b.id, scale)
    if not agree(a, b, "atom_form") then requests.send() end
  elseif agree(a, b, "kinship") then
    requests.add_pass(a, { "leave" }, b, { "arrive", 1 / scale })
    requests.add_pass(b, { "leave" }, a, { "arrive", scale })
    return true
  elseif agree(a, b, "atom_form") then
    traffic.count = traffic.count + 1
    local number = traffic.count
    table.insert(pass_of(a.rank).swaps, { number = number, rank = b.rank, id = a.id, scale = scale, is_a = true })
    table.insert(pass_of(b.rank).swaps, { number = number, rank = a.rank, id = b.id, scale = scale })
  else
    requests.add_pass(a, { "snapshot" }, b, { "restore", scale })
    requests.add_pass(b, { "snapshot" }, a, { "restore", 1 / scale })
    requests.send() -- dynamics may start or end with it, which later swaps must know
  end
  return false
end

---@return table<integer, orrery.Reply>
local function ask_all()
  local sent = queues
  local own = sent[0]
  queues, traffic, sent[0] = {}, new_traffic(), nil
  core.correspond(sent, {})
  local own_reply = own and server.answer(own)
  local replies = core.correspond({}, sent)
  replies[0] = own_reply
  for _, reply in next, replies do
    for id, known in next, reply.facts do (requests.homes[id] or {}).known = known end
  end
  return replies
end

--- Has all the tasks done, and raises the error of the lowest rank that has met one.
---@return table<integer, orrery.Reply> replies by rank
function requests.send()
  local replies = core.undisturbed(ask_all)
  for rank, reply in pairs(replies) do
    local failure = reply.failure
    if failure then
      core.raise((rank > 0 and failure.status == FAILED and ("rank %d: "):format(rank) or "") .. failure.message,
                 failure.status)
    end
  end
  return replies
end

return requests
