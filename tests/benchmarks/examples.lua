-- examples.lua: times the features that need a system of their own, on the examples that show them.
local files = require "support.files"
local orrery = require "orrery"
local timers = require "benchmarks.timers"

local examples = {}

local FOLDER = assert(os.getenv("BENCHMARK_ROOT")) .. "/examples/"

---@type { name: string, file: string, is_protocol?: boolean }[]
examples.ROWS = {
  { name = "implicit", file = "implicit/run.yaml" },
  { name = "martini", file = "martini/run.yaml" },
  { name = "three-body", file = "silicon/run.yaml" },
  { name = "eam", file = "melting/run.yaml" },
  { name = "reaxff", file = "combustion/run.yaml" },
  { name = "umbrella", file = "umbrella/phi.yaml", is_protocol = true },
  { name = "remd", file = "umbrella/phi-solute.yaml", is_protocol = true },
}

---The example as `orrery check` fills it in, less its length and with the benchmarks' outputs.
---@param path string
---@return table
local function run_file_of(path)
  local sim <close> = orrery.load(path, {}, { device = "cpu", output = false })
  local run_file = { run = { seed = 1, minimize = sim:get "run.minimize" },
                     outputs = { { type = "energies", every = "1000 steps" } } }
  for _, section in ipairs { "system", "forcefield", "electrostatics", "integrator", "thermostat", "barostat" } do
    run_file[section] = sim:get(section) --[[@as table]]
  end
  return run_file
end

---For each of its simulations, by the log of its last phase.
---@param path string
---@return number step_time
local function protocol_step(path)
  local log = timers.run_path(path, "--output", files.new_name("protocol"), "protocol.duration=20ps",
                              "protocol.equilibration=0ps")
  return 86.4e-3 * log:match "steps of (%S+) fs" / log:match ".* ps in all, .- ([%d.]+) ns/day"
end

---@param row { name: string, file: string, is_protocol?: boolean }
---@param ways table<string, boolean>
---@param seconds number
---@return table<string, number> times by way
function examples.measure(row, ways, seconds)
  if row.is_protocol then return { yaml = protocol_step(FOLDER .. row.file) } end
  local run_file, times = run_file_of(FOLDER .. row.file), {}
  times.lua = ways.lua and timers.lua_step(run_file, row, seconds)
  times.yaml = ways.yaml and timers.yaml_step(run_file, row, seconds, times.lua)
  return times
end

return examples
