-- simulation.lua: the methods of a simulation.
local batch = require "orrery.batch"
local core = require "orrery.core"
local progress = require "orrery.progress"

---@alias orrery.Vector [number, number, number]

---@class orrery.Options
---@field device? string a device plugin, or "auto"
---@field precision? "mixed"|"double"
---@field threads? integer
---@field output? string|false the run's folder; false writes no files
---@field name? string of its folder in the script's. It also gives the simulation noise of its own
---@field quiet? boolean it talks only to its log

---@class orrery.Snapshot

---@class orrery.Energy: { [string]: number } also each term, by name
---@field potential number
---@field kinetic? number this and the rest need an integrator
---@field total? number
---@field temperature? number
---@field pressure? number this and the rest need a box
---@field volume? number
---@field density? number in g/mL

---@class orrery.Evaluation
---@field potential number
---@field terms table<string, number>
---@field virial { xx: number, yy: number, zz: number, xy: number, xz: number, yz: number } in kJ/mol
---@field forces orrery.Vector[]

local simulation = {}

---@param source any
---@param overrides? table<string, any>
---@param options? orrery.Options
---@param origin? "is_clone"|"is_of_protocol"
---@return orrery.Simulation
function simulation.load(source, overrides, options, origin)
  options = options or {}
  if type(options) ~= "table" then core.reject "the options must be a table" end
  local plan = progress.plan(options)
  if origin then plan[origin], plan.stream = true, plan.id end
  local sim = core.load(source, overrides or {}, options, plan)
  progress.enrol(sim, plan, options)
  return sim
end

--- While a restarted script replays, its simulations already hold the outcome of what it does to them.
---@param action function
---@param ... any
local function change(action, ...)
  if not progress.is_replaying() then action(...) end
end

---@class orrery.Simulation
local Simulation = core.methods

---Minimizes the potential energy.
function Simulation:minimize()
  progress.count(0, 0)
  core.minimize(self)
end

---Runs dynamics and writes the outputs that fall due. With run.minimize, it first minimizes, unless that has been done.
---@param length? string|integer a time such as "10 ps", or steps; by default the run file's
---@return boolean was_ended by a callback
function Simulation:run(length)
  return batch.run({ self }, core.steps(self, length))
end

---Calls `action` on reaching each multiple of the interval. If it returns true, the run ends there.
---@param interval string|integer
---@param action fun(sim: orrery.Simulation): any
---@return fun() cancel
function Simulation:every(interval, action)
  local callback = { period = core.steps(self, interval or 0), action = action }
  if callback.period == 0 or type(action) ~= "function" then
    core.reject "expected an interval above 0 and a function"
  end
  local list = { table.unpack(batch.callbacks[self] or {}) } -- a run may be going through the old list
  table.insert(list, callback)
  batch.callbacks[self] = list
  return function()
    local others = {}
    for _, other in ipairs(batch.callbacks[self]) do
      if other ~= callback then others[#others + 1] = other end
    end
    batch.callbacks[self] = others
  end
end

---Runs until `condition` holds at a multiple of the interval.
---@param condition fun(sim: orrery.Simulation): any
---@param interval string|integer
---@param limit? string|integer the longest that it runs
---@return boolean holds
function Simulation:run_until(condition, interval, limit)
  if type(condition) ~= "function" then core.reject "the condition must be a function" end
  local steps, holds = limit and core.steps(self, limit) or 1 << 52, false
  local cancel = self:every(interval, function()
    holds = condition(self) and true or false
    return holds
  end)
  local _ <close> = setmetatable({}, { __close = cancel })
  batch.run({ self }, steps)
  return holds
end

---The columns of energy.csv at the present step, as a run from here would write them. It changes nothing. Where
---dynamics could not start, as from a clash, it gives only the potential energy and its terms.
---@return orrery.Energy
function Simulation:energy()
  return core.energy(self)
end

---Energy, virial and forces at the present positions, which stay as they are.
---@param options? { fresh?: boolean } fresh builds the pair lists anew first
---@return orrery.Evaluation
function Simulation:evaluate(options)
  if type(options or {}) ~= "table" then core.reject "the options must be a table" end
  for key in pairs(options or {}) do
    if key ~= "fresh" then core.reject(("evaluate has no option '%s'; did you mean 'fresh'?"):format(key)) end
  end
  return core.evaluate(self, options and options.fresh)
end

---The atoms that a selection such as "name CA and resid 3 to 10" picks. To pick none is an error.
---@param text string
---@return integer[] atoms in rising order
function Simulation:select(text)
  return core.select(self, text)
end

---@return number ps
function Simulation:time()
  return core.time(self)
end

---@return integer
function Simulation:step()
  return core.step(self)
end

---Positions, with atoms followed across the faces of the box.
---@return orrery.Vector[]
function Simulation:positions()
  return core.positions(self)
end

---@param positions orrery.Vector[] one for each atom
function Simulation:set_positions(positions)
  change(core.set_positions, self, positions)
end

---@return orrery.Vector[]? velocities nil if there are none
function Simulation:velocities()
  return core.velocities(self)
end

---@param velocities orrery.Vector[] one for each atom, as sim:velocities() gives them
function Simulation:set_velocities(velocities)
  change(core.set_velocities, self, velocities)
end

---@return orrery.Vector[]? vectors a, b and c; nil with no box
function Simulation:box()
  return core.box(self)
end

---The atoms stay where they are.
---@param box orrery.Vector[] a along x, b in the xy plane, and c
function Simulation:set_box(box)
  change(core.set_box, self, box)
end

---The positions, the velocities and the box, with every bit.
---@return orrery.Snapshot
function Simulation:snapshot()
  return core.snapshot(self)
end

---Takes a snapshot of any simulation of the same atoms. The step, the biases and the outputs go on as they were.
---@param snapshot orrery.Snapshot
---@param scale? number a factor for the velocities
function Simulation:restore(snapshot, scale)
  change(core.restore, self, snapshot, scale)
end

---A new simulation with these settings and this state, but noise of its own. Its steps and biases start afresh.
---@param overrides? table<string, any> values by path
---@param options? orrery.Options by default this simulation's device, and quiet
---@return orrery.Simulation
function Simulation:clone(overrides, options)
  return simulation.load(core.bequest(self), overrides, options, "is_clone")
end

---A setting as `orrery check` prints it: text, or a table of texts. orrery.convert makes a number of it.
---@param path string such as "thermostat.temperature" or "biases.pull.k"
---@return string|table|nil
function Simulation:get(path)
  return core.get(self, path)
end

---Changes settings. The simulation is set up anew, which takes about as long as loading it.
---@param path string|table<string, any> or else a table of values by path
---@param value? any
function Simulation:set(path, value)
  if type(path) ~= "table" and (type(path) ~= "string" or value == nil) then
    core.reject "set needs a path and a value, or a table of values by path"
  end
  change(core.set, self, type(path) == "table" and path or { [path] = value }, {})
end

---@param sim orrery.Simulation
---@param section string
---@param item table
local function add_item(sim, section, item)
  if item == nil then core.reject(("expected a table, like an item of `%s`"):format(section)) end
  local count = #(core.get(sim, section) or {})
  change(core.set, sim, count > 0 and { [section .. "." .. count + 1] = item } or { [section] = { item } }, {})
end

---@param sim orrery.Simulation
---@param section string
---@param key string
---@param name string
local function remove_item(sim, section, key, name)
  for index, item in ipairs(core.get(sim, section) or {}) do
    if item[key] == name then return change(core.set, sim, {}, { section .. "." .. index }) end
  end
  change(core.reject, ("none of the %s has the %s '%s'"):format(section, key, tostring(name)))
end

---@param bias table an item of `biases`
function Simulation:add_bias(bias)
  add_item(self, "biases", bias)
end

---@param name string by default, a bias is named after its type
function Simulation:remove_bias(name)
  remove_item(self, "biases", "name", name)
end

---@param output table an item of `outputs`
function Simulation:add_output(output)
  add_item(self, "outputs", output)
end

---@param file string the name of its file, which stays
function Simulation:remove_output(file)
  remove_item(self, "outputs", "file", file)
end

---@param name string
---@param variable table as in the section `variables`
function Simulation:add_variable(name, variable)
  self:set("variables." .. tostring(name), variable)
end

---The present value of each collective variable, by name.
---@return table<string, number>
function Simulation:variables()
  local values = {}
  for name, value in pairs(core.energy(self)) do
    if core.variable_unit(self, name) then values[name] = value end
  end
  return values
end

---The path of an output's file, which then holds all that has been recorded so far.
---@param name string
---@return string
function Simulation:file(name)
  return core.file(self, name)
end

---Writes the final coordinates, closes the files and frees the device. The end of the script does so too.
function Simulation:close()
  core.close(self)
end

return simulation
