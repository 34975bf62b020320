-- progress.lua: a script's phases. It saves them, and when the script starts again it skips those that are done.
--
-- Until it reaches the phase that was saved last, a restarted script is *replaying*: its simulations already have their
-- saved state, so whatever would change them is left out.
local core = require "orrery.core"
local plain = require "orrery.plain"

---@class orrery.Phase
---@field name string
---@field done integer of its iterations or steps
---@field has_ended? boolean before its count, at the script's wish
---@field state? string orrery.state as of then; absent if it is that of the phase before
---@field loads integer
---@field folders integer
---@field seed integer

---@class orrery.Saved
---@field phases orrery.Phase[]
---@field ids table<string, boolean> of the simulations that were open
---@field names table<string, integer> which load each name was given to
---@field first_seed integer
---@field run_seed? integer of the first simulation

local progress = { state = {} }

local saved_text = core.saved()
---@type orrery.Saved
local saved = saved_text and plain.decode(saved_text)
  or { phases = {}, ids = {}, names = {}, first_seed = math.random(0) }
local is_replaying = saved_text ~= nil
local position, loads, folders = 0, 0, 0
---@type string?, string?
local current, last_state
---@type orrery.Simulation[]?
local loaded_in_piece
---@type table<string, orrery.Simulation>
local open = setmetatable({}, { __mode = "v" })
local has_run_outside = false
local interval = { seconds = 900, steps = math.huge, is_given = false } -- between saves
local last_save = { time = core.clock(), cost = 0 }
local work = { steps = 0, ps = 0 } -- of the longest simulation since the last save; of all, in this phase

for _, override in ipairs(core.overrides) do
  saved.first_seed = math.tointeger(tonumber(override:match "^run%.seed=(%d+)$")) or saved.first_seed
end
local seed, set_generator = saved.first_seed, math.randomseed
set_generator(seed, 0)
local first_draw = math.random(0)
set_generator(seed, 0)

-- luacheck: push ignore 121 122
_G.pairs = plain.pairs
---@param number? integer
---@param more? integer
math.randomseed = function(number, more) ---@diagnostic disable-line: duplicate-set-field
  if number and not tonumber(number) then core.reject "a seed must be a number" end
  if number then seed = math.tointeger(number) or math.floor(number) end
  return set_generator(seed, more or 0)
end
-- luacheck: pop

--- Each piece of work has random numbers of its own, so skipping one changes no other's.
---@param done integer
local function reseed(done) set_generator(seed ~ position * 0x1E3779B97F4A7C15, done) end

---@return boolean
function progress.is_replaying() return is_replaying end

--- The first run's seed becomes that of math.random, unless the script has chosen one. If nothing has been drawn by
--- then, no chance seed is saved, so that the checkpoint repeats too.
---@param run_seed integer
function progress.take_seed(run_seed)
  saved.run_seed = saved.run_seed or seed ~= saved.first_seed and seed or run_seed
  if math.random(0) == first_draw then saved.first_seed = run_seed end
  seed = saved.run_seed
  reseed(-1)
end

---@class orrery.Plan
---@field id string
---@field folder? string in the script's
---@field stream? string
---@field record? orrery.Snapshot if the simulation was saved
---@field rank? integer that had it then, among as many as now
---@field is_bygone? boolean it had been closed by then
---@field is_clone? boolean
---@field is_of_protocol? boolean
---@field only_checks? boolean
---@field number? integer of loads before it
---@field place? number from 0 to below 1, along its ladder

local ladder = { first = 0, count = 0 }

---@param count integer
function progress.expect_ladder(count) ladder = { first = loads, count = count } end

--- How the next simulation is to be loaded.
---@param options orrery.Options
---@return orrery.Plan
function progress.plan(options)
  local name = type(options.name) == "string" and options.name or nil
  local plan = { id = name or ("simulation-%d"):format(loads + 1), folder = name, stream = name, number = loads }
  if loads < ladder.first + ladder.count then plan.place = (loads - ladder.first + 0.5) / ladder.count end
  if name and (saved.names[name] or loads + 1) ~= loads + 1 then
    core.reject(("another simulation has been named '%s'"):format(name))
  end
  if not name and (folders > 0 or core.has_own_folder()) then plan.folder = ("simulation-%d"):format(folders + 1) end
  plan.is_bygone = is_replaying and not saved.ids[plan.id]
  if is_replaying and saved.ids[plan.id] then plan.record, plan.rank = core.saved_record(plan.id) end
  return plan
end

---@param sim orrery.Simulation
---@param plan orrery.Plan
---@param options orrery.Options
function progress.enrol(sim, plan, options)
  loads, open[plan.id] = loads + 1, sim
  plain.ranks[sim] = loads
  if options.name then saved.names[options.name] = loads end
  if not options.name and (options.output == nil or options.output == true) then folders = folders + 1 end
  if loaded_in_piece then loaded_in_piece[#loaded_in_piece + 1] = sim end
  if not interval.is_given then
    interval.is_given, interval.seconds, interval.steps = true, core.saving_interval(sim)
  end
  if loads == 1 and not plan.is_of_protocol then
    progress.take_seed(math.tointeger(core.get(sim, "run.seed")) or 0)
  end
end

--- Call it before minimizing or running.
---@param steps integer
---@param ps number in all the simulations
function progress.count(steps, ps)
  if not current and core.has_time_limit() and position == 0 then
    core.reject "--max-time needs a script that can be continued; put its work in orrery.phase"
  end
  has_run_outside = has_run_outside or not current
  work.steps, work.ps = work.steps + steps, work.ps + ps
end

---@return orrery.Simulation[] simulations
---@return string[] ids
local function usable()
  local sims, ids = {}, {}
  for id, sim in pairs(open) do
    if core.is_usable(sim) then sims[#sims + 1], ids[#ids + 1] = sim, id end
  end
  return sims, ids
end

--- A restart makes all lists anew, so an unbroken run must do so wherever it could be saved.
local function refresh()
  for _, sim in next, open do
    if core.is_usable(sim) then core.refresh(sim) end
  end
end

---@param phase orrery.Phase
local function save(phase)
  local began = core.clock()
  local state, fault = plain.encode(progress.state, "orrery.state")
  if fault then core.reject(fault .. ", but only numbers, strings, booleans and tables of them can be saved") end
  if state ~= last_state then phase.state, last_state = state, state end
  phase.loads, phase.folders, phase.seed = loads, folders, seed
  local sims, ids = usable()
  saved.ids = {}
  for _, id in ipairs(ids) do saved.ids[id] = true end
  core.save(plain.encode(saved, "the progress"), sims, ids)
  last_save, work.steps = { time = core.clock(), cost = core.clock() - began }, 0
end

---@param name string
---@param total integer
---@return orrery.Phase
local function replay(name, total)
  local phase = saved.phases[position]
  if phase.name ~= name then
    core.reject(("the saved run had the phase '%s' here, and not '%s'; outside its phases, a script must depend "
      .. "only on orrery.state"):format(phase.name, name))
  end
  is_replaying = position < #saved.phases
  if phase.done > total or is_replaying and phase.done < total and not phase.has_ended then
    core.reject(("the phase '%s' has reached %d, so it cannot now end at %d; only the last phase that has begun "
      .. "can grow"):format(name, phase.done, total))
  end
  last_state, loads, folders, seed = phase.state or last_state, phase.loads, phase.folders, phase.seed
  plain.assign(progress.state, plain.decode(last_state or "{}"))
  if not is_replaying then
    refresh()
    core.say(("continuing from the phase '%s', of which %d%% is done"):format(
      name, phase.has_ended and 100 or 100 * phase.done // math.max(total, 1)))
  end
  return phase
end

---@param name string
---@param total integer
---@return orrery.Phase
local function enter(name, total)
  if type(name) ~= "string" then core.reject "a phase needs a name" end
  if current then core.reject(("the phase '%s' cannot begin, as '%s' has not ended"):format(name, current)) end
  if has_run_outside then
    core.reject(("a simulation has run outside any phase, so the phase '%s' could not be resumed; put all runs and "
      .. "minimizations before it in phases"):format(name))
  end
  position = position + 1
  if is_replaying then return replay(name, total) end
  local phase = { name = name, done = 0, loads = loads, folders = folders, seed = seed }
  saved.phases[position] = phase
  refresh()
  if position == 1 then save(phase) end
  return phase
end

--- Gives a function that says now and then how far the phase has come, and at its end how fast it ran.
---@param phase orrery.Phase
---@param total integer
---@return fun(is_last: boolean)
local function narrator(phase, total)
  local began, first, gap = core.clock(), phase.done, 10
  local next_line = began + gap
  work.ps = 0
  return function(is_last)
    local now = core.clock()
    if not is_last and now < next_line or is_last and work.ps == 0 then return end
    gap = math.min(2 * gap, 300)
    next_line = now + gap
    local speed = 86.4 * work.ps / (now - began)
    if is_last then
      core.say(("%s: ran %.6g ps in all, in %.2f s: %.2f ns/day"):format(phase.name, work.ps, now - began, speed))
    else
      local left = math.floor((now - began) * (total - phase.done) / (phase.done - first))
      core.say(("%s: %3d%%  %.1f ns/day in all  %d:%02d:%02d left"):format(
        phase.name, 100 * phase.done // total, speed, left // 3600, left // 60 % 60, left % 60))
    end
  end
end

local resumes_stops = setmetatable({}, { __close = function() core.defer_stop(false) end })

--- Does a phase piece by piece. `piece` gets how much is done, and returns the new amount and whether to end.
---@param name string
---@param total integer
---@param is_interruptible boolean by a signal, in the middle of a piece
---@param piece fun(done: integer): integer, any
function progress.work(name, total, is_interruptible, piece)
  local phase = enter(name, total)
  local narrate = narrator(phase, total)
  local _ <close> = resumes_stops
  while phase.done < total and not phase.has_ended do
    local began = core.clock()
    current, loaded_in_piece = name, {}
    core.defer_stop(not is_interruptible)
    reseed(phase.done)
    local done, has_ended = piece(phase.done)
    core.defer_stop(true)
    for _, sim in ipairs(loaded_in_piece or {}) do core.close(sim) end
    current, loaded_in_piece, phase.done, phase.has_ended = nil, nil, done, has_ended == true or nil
    refresh()
    local now, is_last = core.clock(), done >= total or has_ended == true
    local stops = core.wants_stop((is_last and 0 or 2 * (now - began)) + 3 * last_save.cost)
    if is_last or stops or now - last_save.time >= interval.seconds or work.steps >= interval.steps then save(phase) end
    narrate(is_last)
    if stops then core.stop() end
  end
  reseed(-2)
end

return progress
