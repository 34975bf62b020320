-- timers.lua: the time that a run file takes, through Lua and through `orrery run`. Results are in seconds.
local files = require "support.files"
local orrery = require "orrery"

local timers = {}

local LOOP_STEPS, SHORTEST_PERIOD, EPOCH = 100, 100, 1000
local WARM_UP_STEPS = 2 * EPOCH -- by then the lists' period has been reviewed twice

local function quoted(word) return "'" .. word:gsub("'", [['\'']]) .. "'" end

local function as_yaml(value)
  if type(value) == "string" then return "'" .. value:gsub("'", "''") .. "'" end
  if type(value) ~= "table" then return tostring(value) end
  local items = {}
  for k, item in ipairs(value) do items[k] = as_yaml(item) end
  if #items > 0 then return "[" .. table.concat(items, ", ") .. "]" end
  for key, item in pairs(value) do items[#items + 1] = key .. ": " .. as_yaml(item) end
  return "{" .. table.concat(items, ", ") .. "}"
end

local function timed(action, ...)
  local began = orrery.clock()
  action(...)
  return orrery.clock() - began
end

---@param precision? "double"
local function load(run_file, precision)
  return orrery.load(run_file, {}, { output = files.new_name("lua"), precision = precision })
end

---@param path string
---@param ... string further arguments
---@return string log
function timers.run_path(path, ...)
  local is_done = os.execute(("%s run %s --device %s --threads %d %s 2>yaml.log"):format(
    quoted(assert(os.getenv("BENCHMARK_PROGRAM"))), quoted(path), quoted(orrery.device), orrery.threads,
    table.concat({ ... }, " ")))
  local log = files.read("yaml.log")
  return is_done and log or error(log:match("orrery: ([^\n]*)") or "the program crashed", 0)
end

local function run_program(run_file, ...)
  return timers.run_path(files.write(files.new_name("run") .. ".yaml", as_yaml(run_file)), ...)
end

---Whole epochs if they fit, since each holds one row of energies.
local function steps_in(seconds, step_time, period)
  local steps = seconds / step_time
  if steps >= EPOCH then period = EPOCH end
  return math.max(math.floor(steps / period + 0.5), 1) * period
end

---@param row benchmarks.Row
---@return number step_time
local function warm_up(sim, row, seconds, advance)
  advance(SHORTEST_PERIOD) -- compiles the kernels
  local spent, step_time = 0, math.huge
  repeat
    local time = timed(advance, SHORTEST_PERIOD)
    spent, step_time = spent + time, math.min(step_time, time / SHORTEST_PERIOD)
  until sim:step() >= WARM_UP_STEPS or spent > seconds
  -- The first output of a kind has a set-up of its own.
  if row.period and sim:step() < row.period then advance(row.period - sim:step()) end
  return step_time
end

---@param run_file table
---@param row benchmarks.Row
---@param seconds number
---@return number step_time
function timers.lua_step(run_file, row, seconds)
  local sim <close> = load(run_file, row.precision)
  local sims = { sim }
  for k = 2, row.replicas or 1 do sims[k] = sim:clone({}, { name = files.new_name("replica") }) end
  local function advance(steps)
    if row.replicas then return orrery.run(sims, steps) end
    if not row.is_loop then return sim:run(steps) end
    for _ = 1, steps // LOOP_STEPS do
      sim:run(LOOP_STEPS)
      assert(sim:energy().potential)
    end
  end
  local steps = steps_in(seconds / 3, warm_up(sim, row, seconds, advance), row.period or SHORTEST_PERIOD)
  -- The median leaves out what happens only once, such as a list that grows.
  local times = { timed(advance, steps), timed(advance, steps), timed(advance, steps) }
  table.sort(times)
  for k = 2, #sims do sims[k]:close() end
  return times[2] / steps
end

---The difference between a short and a long run, by their logs, so that the first steps cancel.
---@param run_file table
---@param row benchmarks.Row
---@param seconds number
---@param estimate? number of a step's time, from a run that also filled the kernel cache
---@return number step_time
function timers.yaml_step(run_file, row, seconds, estimate)
  local function time_of(steps)
    local log = run_program(run_file, "run.steps=" .. steps, "--precision", row.precision or orrery.precision,
                            row.replicas and "run.replicas=" .. row.replicas or "")
    if row.replicas then
      local ps, ns_per_day = log:match("ran (%S+) ps in all, .- ([%d.]+) ns/day")
      return 86.4 * ps / ns_per_day
    end
    return 1e-6 * steps * log:match("([%d.]+) microseconds a step")
  end
  local period = row.period or SHORTEST_PERIOD
  if not estimate then time_of(period) end -- fills the kernel cache
  local step_time = estimate or time_of(period) / period
  local extra = steps_in(seconds, step_time, period)
  local short = math.min(WARM_UP_STEPS, extra)
  return (time_of(short + extra) - time_of(short)) / extra
end

---@type table<string, table<string, fun(run_file: table): number>>
local ONCE = {
  ["start-up"] = {
    lua = function(run_file)
      local began = orrery.clock()
      local sim <close> = load(run_file)
      sim:run(1)
      return orrery.clock() - began
    end,
    yaml = function(run_file) return timed(run_program, run_file, "run.steps=1") end,
  },
  minimize = {
    lua = function(run_file)
      local sim <close> = load(run_file)
      return timed(sim.minimize, sim)
    end,
    yaml = function(run_file) return timed(run_program, run_file, "run.steps=0", "run.minimize=true") end,
  },
}

---@param run_file table
---@param row benchmarks.Row
---@param way "lua"|"yaml"
---@param is_warm boolean the kernel cache has what it needs
---@return number
function timers.once(run_file, row, way, is_warm)
  local measure = ONCE[row.once][way]
  if not is_warm and orrery.device ~= "cpu" then measure(run_file) end
  return measure(run_file)
end

return timers
