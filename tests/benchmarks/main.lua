-- main.lua: times the rows on each system, and prints the table. tests/benchmarks/run starts it.
local examples = require "benchmarks.examples"
local orrery = require "orrery"
local rows = require "benchmarks.rows"
local timers = require "benchmarks.timers"
local water = require "benchmarks.water"

local TILES = { small = 2, large = 6 } -- along an edge

local function print_line(...) print((("%-16s %12s %6s %12s %6s %7s  %s"):format(...):gsub(" +$", ""))) end

local function option(name) return os.getenv("BENCHMARK_" .. name:upper()) end

local function refuse(format, ...)
  io.stderr:write(format:format(...), "\n")
  os.exit(2)
end

---@param choices string[]
---@return table<string, boolean>
local function chosen(name, choices, fallback)
  local set, known = {}, {}
  for _, choice in ipairs(choices) do known[choice] = true end
  for word in (option(name) or fallback or table.concat(choices, ",")):gmatch("[^,]+") do
    set[word] = known[word] or refuse("--%s has no '%s'; the choices are %s", name, word, table.concat(choices, ", "))
  end
  return set
end

local SIZES, WAYS, row_names = { "small", "large", "own", "examples" }, { "lua", "yaml" }, {}
for k, row in ipairs(rows) do row_names[k] = row.name end
for _, row in ipairs(examples.ROWS) do row_names[#row_names + 1] = row.name end
local sizes = chosen("sizes", SIZES, option("topology") and "own" or "small,large,examples")
local ways, wanted = chosen("ways", WAYS), chosen("rows", row_names)
local seconds = tonumber(option("seconds") or "1") or 0
if seconds <= 0 then refuse("--seconds must be a number above 0") end
if sizes.own and not (option("topology") and option("coordinates")) then
  refuse("your own system needs --topology and --coordinates")
end

---@class benchmarks.System
---@field title string
---@field atoms integer
---@field tiles integer along an edge of the water that is nearest to it in size
---@field files {topology: string, coordinates: string}
---@field preset? string
---@field is_water? boolean

---@param system benchmarks.System
---@param row benchmarks.Row
local function run_file_of(system, row)
  local source = row.water and water.box(system.tiles, row.water) or system.files
  local run_file = {
    system = { topology = source.topology, coordinates = source.coordinates, hydrogen_mass = "3.024 u",
               replicate = row.copies and { row.copies, row.copies, row.copies } },
    forcefield = { preset = row.water and "amber" or system.preset, type = "topology" },
    integrator = { type = "leapfrog", timestep = "4 fs" },
    thermostat = { type = "v-rescale", temperature = "300 K" },
    run = { seed = 1, velocities = "300 K" },
    outputs = { { type = "energies", every = "1000 steps" } },
  }
  local change = row.change or {}
  if type(change) == "function" then change = change(("index 1 to %d"):format(system.atoms // 10)) end
  for section, value in pairs(change) do
    if section ~= "forcefield" then run_file[section] = value or nil end
  end
  for key, value in pairs(change.forcefield or {}) do run_file.forcefield[key] = value end
  return run_file
end

---@return benchmarks.System
local function system_of(size)
  local tiles = TILES[size]
  if tiles then
    return { title = size .. " box of water", atoms = water.TILE_ATOMS * tiles * tiles * tiles, tiles = tiles,
             files = water.box(tiles, {}), preset = "amber", is_water = true }
  end
  local own = { title = option("topology"):match("[^/]*$"), preset = option("preset"), atoms = 0, tiles = 0,
                files = { topology = option("topology"), coordinates = option("coordinates") } }
  local sim <close> = orrery.load(run_file_of(own, rows[1]), {}, { device = "cpu", output = false })
  own.atoms = #sim:select("all")
  own.tiles = math.max(2, math.floor((own.atoms / water.TILE_ATOMS) ^ (1 / 3) + 0.5))
  return own
end

---@param row benchmarks.Row
---@return table<string, number> times by way
local function measure(system, row)
  if not system then return examples.measure(row --[[@as table]], ways, seconds) end
  local run_file, times = run_file_of(system, row), {}
  if row.once then
    for _, way in ipairs(WAYS) do times[way] = ways[way] and timers.once(run_file, row, way, next(times) ~= nil) end
    return times
  end
  times.lua = ways.lua and timers.lua_step(run_file, row, seconds)
  times.yaml = ways.yaml and not row.is_loop and timers.yaml_step(run_file, row, seconds, times.lua) or nil
  return times
end

---@param row benchmarks.Row
local function print_row(row, times, reference)
  local cells, is_over, multiple = {}, false, (row.copies or 1) ^ 3 * (row.replicas or 1)
  for k, way in ipairs(WAYS) do
    local time = times[way]
    local ratio = time and reference and reference[way] and time / reference[way] / multiple
    cells[2 * k - 1] = not time and "" or row.once and ("%.2f s"):format(time) or ("%.1f us"):format(1e6 * time)
    cells[2 * k] = ratio and ("%.2f"):format(ratio) or ""
    is_over = is_over or (row.once and time or ratio or 0) > (row.target or math.huge)
  end
  local target = not row.target and "" or (row.once and "%g s" or "%.2f"):format(row.target)
  print_line(row.name, cells[1], cells[2], cells[3], cells[4], target, is_over and "over" or "")
end

local tried, failures = 0, 0

---@param row benchmarks.Row
---@return table<string, number> times empty if it failed
local function time_row(system, row, reference)
  local has_run, times = pcall(measure, system, row)
  if has_run then print_row(row, times, reference) else print(("%-16s failed: %s"):format(row.name, times)) end
  tried, failures = tried + 1, failures + (has_run and 0 or 1)
  return has_run and times or {}
end

---The plain runs are timed when a row first needs them.
---@param system benchmarks.System
local function time_system(system)
  print(("%s, %d atoms, on %s"):format(system.title, system.atoms, orrery.device))
  print_line("", "Lua", "ratio", "YAML", "ratio", "target", "")
  local references = {}
  local function reference(row)
    local plain = row.water and not system.is_water and { name = "plain water", water = {} } or rows[1]
    references[plain.name] = references[plain.name] or time_row(system, plain)
    return references[plain.name]
  end
  for k, row in ipairs(rows) do
    if wanted[row.name] and k == 1 then
      reference(row)
    elseif wanted[row.name] then
      time_row(system, row, not row.once and reference(row) or nil)
    end
  end
  print()
end

local function time_examples()
  print("the examples, on " .. orrery.device)
  print_line("", "Lua", "", "YAML", "", "", "")
  for _, row in ipairs(examples.ROWS) do
    if wanted[row.name] then time_row(nil, row --[[@as table]]) end
  end
end

for _, size in ipairs(SIZES) do
  if sizes[size] and size ~= "examples" then time_system(system_of(size)) end
end
if sizes.examples then time_examples() end
if tried == 0 or failures > 0 then
  io.stderr:write(tried == 0 and "none of those rows is among those sizes\n" or failures .. " of the rows failed\n")
  os.exit(1)
end
