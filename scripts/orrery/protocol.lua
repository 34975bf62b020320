-- protocol.lua: loads a protocol's file, reads its keys and calls it. docs/protocols.md describes such a file.
local core = require "orrery.core"
local progress = require "orrery.progress"
local simulation = require "orrery.simulation"

---@class orrery.Key a row of a protocol's table of keys. Defaults and limits are text, as in a run file
---@field name? string
---@field type? "number"|"integer"|"interval"|"boolean"|"choice"|"text"|"selection"|"file"|"tree"
---@field unit? string
---@field default? string
---@field optional? boolean
---@field may_be_none? boolean
---@field above? string
---@field at_least? string
---@field at_most? string
---@field choices? string such as "state | replica"
---@field help? string

---@class orrery.Protocol
---@field summary string
---@field citation? string papers, one on each line, with "doi:" last
---@field keys orrery.Key[]
---@field prepare? fun(settings: table<string, any>, file: orrery.RunFile) checks; `orrery check` calls it too
---@field run fun(settings: table<string, any>, file: orrery.RunFile)

---The run file that names the protocol.
---@class orrery.RunFile
local RunFile = {}

---Any setting, as `orrery check` prints it.
---@param path string such as "barostat.pressure"
---@return string|table|nil
function RunFile.get(path)
  return core.get_setting(path)
end

---Reads a part of the protocol's section, as a declared key is read. Call it in `prepare`.
---@param path string such as "centers.from" or "k.2"
---@param key orrery.Key
---@return any
function RunFile.read(path, key)
  return core.read_setting("protocol." .. path, key)
end

---Refuses a mapping in the protocol's section that has other keys.
---@param path string
---@param names string such as "from, to, count"
function RunFile.check_keys(path, names)
  core.check_keys("protocol." .. path, names)
end

---Ends with an error that names the file and the line.
---@param path string from the top of the run file, such as "protocol.k"
---@param message string
function RunFile.reject(path, message)
  core.reject_setting(path, message)
end

---@class orrery.Facts
---@field atom_count integer
---@field timestep number
---@field temperature? number of the bath, at the start
---@field degrees_of_freedom number
---@field variables table<string, { unit: string, period?: number }> those of the section `variables`

---Checks the run file with these overrides, and opens no device.
---@param overrides? table<string, any>
---@return orrery.Facts
function RunFile.check(overrides)
  local sim <close> = core.load(nil, overrides or {}, { output = false }, { is_of_protocol = true, only_checks = true })
  local variables = {}
  for name in pairs(core.get(sim, "variables") or {}) do
    local period = core.number(sim, ("variable/%s/period"):format(name))
    variables[name] = { unit = core.variable_unit(sim, name), period = period ~= 0 and period or nil }
  end
  return { atom_count = math.tointeger(core.number(sim, "atom_count")) or 0, timestep = core.number(sim, "timestep"),
           temperature = core.number(sim, "bath_temperature"), variables = variables,
           degrees_of_freedom = core.number(sim, "degrees_of_freedom") }
end

local has_named_device = false

---A simulation of the run file, in the folder `name`, with noise of its own. In a stage it starts where the last ended.
---@param name string
---@param overrides? table<string, any>
---@return orrery.Simulation
function RunFile.load(name, overrides)
  local sim = simulation.load(nil, overrides, { name = name }, "is_of_protocol")
  if not has_named_device then
    core.say(("system: %d atoms\ndevice: %s; %s precision"):format(core.number(sim, "atom_count"),
                                                                  core.describe_device(sim), core.precision))
  end
  has_named_device = true
  return sim
end

---@param protocol orrery.Protocol
---@return table<string, any>
local function read_settings(protocol)
  local settings, names = {}, { "type" }
  if not core.get_setting "protocol" then return settings end
  for _, key in ipairs(protocol.keys) do names[#names + 1] = key.name end
  core.check_keys("protocol", table.concat(names, ", "))
  for _, key in ipairs(protocol.keys) do
    settings[key.name] = RunFile.read(key.name, key)
    if key.name == "duration" and key.type == "interval" then core.length(settings.duration or 0) end
  end
  return settings
end

---@type { task: "declare"|"prepare"|"run", path: string }
local request = ...
local chunk, fault = loadfile(request.path, "t")
if not chunk then return core.reject(fault) end
---@type orrery.Protocol
local protocol = chunk()
if type(protocol) ~= "table" or type(protocol.run) ~= "function" or type(protocol.keys) ~= "table" then
  core.reject(request.path .. ": a protocol's file must return a table with `keys` and the function `run`")
end
core.declare(protocol.summary, protocol.keys, protocol.citation)
if request.task == "declare" then return end
local settings = read_settings(protocol)
if protocol.prepare then protocol.prepare(settings, RunFile) end
if request.task == "prepare" then return end
progress.take_seed(math.tointeger(core.get_setting "run.seed") or 0)
protocol.run(settings, RunFile)
