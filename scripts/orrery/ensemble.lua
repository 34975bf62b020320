-- ensemble.lua: spreads a script's simulations over the ranks. The script holds stand-ins, and each function of
-- orrery.core that takes a simulation is replaced by one that asks its rank. A round of exchanges asks twice.
local core = require "orrery.core"
local requests = require "orrery.requests"
local own = require("orrery.server").core

--- Ranks that run together meet this often, so that none goes on for long after another has failed or stopped.
local PIECE_STEPS = 1000
--- These wait for their answer, and do no more.
local PLAIN = { "bequest", "close", "describe_device", "evaluate", "file", "get", "positions", "restore",
                "saving_interval", "select", "set_box", "set_positions", "set_velocities", "snapshot", "velocities" }

local ensemble = {}

---@type table<orrery.Simulation, orrery.Home>
local homes = setmetatable({}, { __mode = "k" })
--- As on one rank, one that has files to write is not collected.
---@type table<orrery.Simulation, boolean>
local writers = {} -- luacheck: ignore 241
local loads, has_loaded_writer = 0, false
--- Of the stand-ins that have been collected. A finalizer can run at any time, so it only notes them.
---@type orrery.Home[]
local collected = {}

---@param sim any
---@return orrery.Home
local function home_of(sim) return homes[sim] or own.step(sim) end -- which says what is wrong

---@param home orrery.Home
---@param name string
---@param ... any
---@return table results as table.pack gives them
local function ask(home, name, ...)
  local place = requests.add_call(home, name, ...)
  return requests.send()[home.rank].results[place]
end

---@param results table
---@return any ...
local function unpack(results) return table.unpack(results, 1, results.n) end

--- Raises the simulation's error if it is not usable.
---@param sim orrery.Simulation
---@return orrery.Known
local function known(sim)
  local home = home_of(sim)
  return home.known or ask(home, "step")
end

---@param sim any
---@param name string
---@param ... any
---@return any ...
local function call(sim, name, ...)
  local home = home_of(sim)
  home.readings = {}
  return unpack(ask(home, name, ...))
end

--- Settings are read on rank 0, which knows the script's lines and functions.
---@param rank integer
---@param value any
---@return any
local function settings_for(rank, value) return rank > 0 and value ~= nil and own.tree(value) or value end

for _, name in ipairs(PLAIN) do
  core[name] = function(sim, ...) return call(sim, name, ...) end
end

for _, name in ipairs { "steps", "number", "variable_unit" } do
  core[name] = function(sim, argument)
    local home = home_of(sim)
    local is_plain = argument == nil or type(argument) == "number" or type(argument) == "string"
    local key = is_plain and name .. ("%q"):format(argument)
    local results = home.known and home.constants[key]
      or ask(home, name, name == "steps" and settings_for(home.rank, argument) or argument)
    if key then home.constants[key] = results end
    return unpack(results)
  end
end

function core.step(sim) return known(sim).step end
function core.time(sim) return known(sim).time end
function core.is_usable(sim) return home_of(sim).known ~= false end
--- Each rank makes its own batches of what it is given.
function core.batch_key(sim) return ("%a"):format(core.number(sim, "timestep") or 0) end

function core.set(sim, changes, removals)
  local home = home_of(sim)
  home.constants = {}
  call(sim, "set", settings_for(home.rank, changes), settings_for(home.rank, removals))
end

local STAND_IN = {
  __name = "orrery.Simulation",
  __index = core.methods,
  __close = function(sim, fault) call(sim, "close", type(fault) == "string" and fault or nil) end,
  __gc = function(sim) collected[#collected + 1] = homes[sim] end,
}

--- It depends only on the script and its swaps, so that a GPU's batches are the same after a restart.
---@param options orrery.Options
---@param plan orrery.Plan
---@return integer
local function choose_rank(options, plan)
  local is_inside = options.output == nil or options.output == true
  local is_first_writer = options.output ~= false and not (is_inside and options.name) and not has_loaded_writer
  has_loaded_writer = has_loaded_writer or is_first_writer
  local takes_script_folder = not plan.folder and is_inside
  if plan.rank then return plan.rank end
  if plan.only_checks or takes_script_folder or is_first_writer then return 0 end -- its folder may be the script's
  return plan.place and math.floor(plan.place * core.ranks) or plan.number % core.ranks
end

function core.load(source, overrides, options, plan)
  while #collected > 0 do
    local home = table.remove(collected)
    requests.add(home.rank, "drop", home.id)
  end
  loads = loads + 1
  local rank = choose_rank(options, plan)
  local home = { rank = rank, id = loads, known = false, constants = {}, readings = {} }
  if type(source) ~= "string" and not plan.is_clone then source = settings_for(rank, source) end
  requests.homes[home.id] = home
  requests.add(rank, "load", home.id, source, settings_for(rank, overrides), settings_for(rank, options), plan)
  requests.send()
  local sim = own.stand_in(STAND_IN)
  homes[sim] = home
  writers[sim] = known(sim).is_writing or nil
  collectgarbage("step", 2048 + known(sim).atom_count) -- the kilobytes behind the stand-in
  return sim
end

--- Only rank 0 can enter a folder among the script's.
---@param sim orrery.Simulation
local function begin(sim)
  local facts = known(sim)
  if not facts.is_to_begin then return end
  if homes[sim].rank > 0 and facts.inner_folder and (facts.is_named or core.has_own_folder()) then
    own.claim_part(facts.inner_folder)
  end
  call(sim, "begin")
  writers[sim] = known(sim).is_writing or nil
end

function core.minimize(sim)
  begin(sim)
  call(sim, "minimize")
end

function core.save(text, sims, ids)
  local places, records = {}, {}
  for index, sim in ipairs(sims) do places[index] = requests.add_call(homes[sim], "record") end
  local replies = requests.send()
  for index, sim in ipairs(sims) do records[index] = replies[homes[sim].rank].results[places[index]][1] end
  own.save(text, records, ids)
end

---@param sims orrery.Simulation[]
---@return table<integer, integer[]> ids by rank
---@return integer rank_count
local function shares_of(sims)
  local shares, count = {}, 0
  for _, sim in ipairs(sims) do
    local home = home_of(sim)
    if not shares[home.rank] then shares[home.rank], count = {}, count + 1 end
    table.insert(shares[home.rank], home.id)
    home.readings = {}
  end
  for _, ids in next, shares do table.sort(ids) end -- a trade then leaves a GPU's graphs as they are
  return shares, count
end

--- A script that reads something of one of the simulations that it has just measured will read it of all.
local measured = { sims = {}, is_read = {} }

---@param sims orrery.Simulation[]
---@param name string
local function read_all(sims, name)
  local places = {}
  for _, sim in ipairs(sims) do places[homes[sim]] = homes[sim].known and requests.add_call(homes[sim], name) or nil end
  local replies = requests.send()
  for home, place in next, places do home.readings[name] = replies[home.rank].results[place] end
end

function core.measure(sims)
  for rank, ids in pairs((shares_of(sims))) do requests.add(rank, "measure", ids) end
  read_all(sims, "potential")
  measured = { sims = sims, is_read = { potential = true } }
end

for _, name in ipairs { "potential", "energy", "box" } do
  core[name] = function(sim)
    local home, last = home_of(sim), measured
    if not last.is_read[name] then
      last.is_read[name] = true
      read_all(last.sims, name)
    end
    local results = home.readings[name] or ask(home, name)
    home.readings[name] = nil
    return unpack(results)
  end
end

function core.refresh(sim)
  homes[sim].readings, measured.sims = {}, {}
  requests.add_call(homes[sim], "refresh")
end

--- It waits for the next request.
function core.swap(a, b, scale)
  local of_a, of_b = known(a), known(b)
  scale = own.check_swap(of_a.atom_count == of_b.atom_count and of_a.is_periodic == of_b.is_periodic, scale)
  homes[a].readings, homes[b].readings, measured.sims = {}, {}, {}
  if requests.add_swap(homes[a], homes[b], scale) then
    homes[a], homes[b] = homes[b], homes[a]
    homes[a].constants, homes[b].constants = homes[b].constants, homes[a].constants
  end
end

local IDLE = "warning: %s, so %d of the %d ranks %s idle. A script or protocol keeps each simulation on one rank; "
  .. "only a plain run file divides one"
local has_said = {}

---@param count integer of simulations that run together
---@param rank_count integer that hold them
local function say_spread(count, rank_count)
  local idle = core.ranks - rank_count
  local line = count == 1 and "one simulation runs alone"
    or ("%d simulations run on %d rank%s"):format(count, rank_count, rank_count == 1 and "" or "s")
  line = idle == 0 and "ensemble: " .. line or IDLE:format(line, idle, core.ranks, idle == 1 and "is" or "are")
  if not has_said[line] then core.say(line) end
  has_said[line] = true
end

--- Runs up to `steps`, and stops at the next frame of a trajectory, which the ranks then pass to each other.
---@param sims orrery.Simulation[]
---@param steps integer
---@param shown orrery.Simulation[]
---@return integer steps that were run
local function run_to_frame(sims, steps, shown)
  local step, before = known(sims[1]).step, {}
  for index, sim in ipairs(sims) do
    before[index] = known(sim)
    if before[index].step ~= step then core.reject "walkers need simulations at one step, on one device" end
    steps = math.min(steps, before[index].frame_step - step)
  end
  for rank, ids in pairs((shares_of(sims))) do requests.add(rank, "run", ids, steps, false, true) end
  requests.send()
  for index, facts in ipairs(before) do
    if facts.frame_step == step + steps then
      requests.add_pass(homes[shown[index]], { "frame", facts.frame_wants }, homes[sims[index]], { "write_frame" })
    end
  end
  return steps
end

function core.run(sims, steps, shown)
  for _, sim in ipairs(sims) do begin(sim) end
  local shares, rank_count = shares_of(sims)
  measured.sims = {}
  if steps > 0 then say_spread(#sims, rank_count) end
  local done, began, gap = 0, core.clock(), 10
  repeat
    local piece = math.min(steps - done, rank_count > 1 and PIECE_STEPS or steps)
    if shown then
      piece = run_to_frame(sims, piece, shown)
    else
      for rank, ids in pairs(shares) do requests.add(rank, "run", ids, piece, nil, rank_count > 1) end
      requests.send()
    end
    done = done + piece
    if done < steps and core.clock() - began > gap then
      core.say(("step %d: %3d%%"):format(known(sims[1]).step, 100 * done // steps))
      began, gap = core.clock(), math.min(2 * gap, 300)
    end
  until done == steps
end

--- Closes the simulations of all ranks, and ends the script on the others.
---@param error string? why the script failed
---@param exits boolean the process ends here
function ensemble.dismiss(error, exits)
  if loads == 1 and not next(has_said) and not error then say_spread(1, 1) end
  for rank = 0, core.ranks - 1 do requests.add(rank, "dismiss", error, exits) end
  requests.send()
end

return ensemble
