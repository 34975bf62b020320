-- subject.lua: the systems in which a plugin is tried, and the parameters that it gets there.
local orrery = require "orrery"
local vectors = require "plugin_test.vectors"

local subject = {}

---@class plugin_test.Parameter
---@field name string
---@field unit? string
---@field fallback? string
---@field is_curve? string

---What the command line says, and what the plugin says of itself.
---@class plugin_test.Request
---@field file string
---@field name string
---@field kind string
---@field abi string
---@field geometry? "pair"|"position"|"bond"|"angle"|"dihedral"
---@field parameters? plugin_test.Parameter[] of a term
---@field alternative? plugin_test.Parameter[]
---@field is_made? string the plugin has a `make` function
---@field fail fun(cause: string) ends the command as failed
---@field has_kernels? string
---@field values table<string, string> given as name=value
---@field run_file? string
---@field run_folder? string
---@field document? table the run file
---@field gpu? string the device to compare with
---@field compiler? string the plugin that compiles for a GPU without one
---@field plot string
---@field number fun(sim: orrery.Simulation, name: string): number? a published number
---@field refuse fun(cause: string) ends the command as bad input

---A system, as a run file or a table and what to change in it.
---@class plugin_test.System
---@field source string|table
---@field settings table<string, any>
---@field shake? number how far its atoms are moved at random, nm

subject.ARITY = { pair = 2, position = 1, bond = 2, angle = 3, dihedral = 4 }
subject.REFERENCE = { device = "cpu", precision = "double" }

---@param ... table?
---@return table
function subject.merge(...)
  local merged = {}
  for k = 1, select("#", ...) do
    for key, value in pairs(select(k, ...) or {}) do merged[key] = value end
  end
  return merged
end

---@param system plugin_test.System
---@param options table as for orrery.load
---@param settings? table
---@return orrery.Simulation
function subject.load(system, options, settings)
  local sim = orrery.load(system.source, subject.merge({ ["run.seed"] = 1 }, system.settings, settings),
                          subject.merge({ output = false }, options))
  if system.shake then sim:set_positions(vectors.shake(sim:positions(), system.shake)) end
  return sim
end

---@param request plugin_test.Request
---@param path string as the run file has it
local function resolve(request, path) return path:sub(1, 1) == "/" and path or request.run_folder .. "/" .. path end

---The plugin under test stands in for the run file's of the same name.
---@param request plugin_test.Request
---@return string[]
function subject.plugins(request)
  local files = { request.file }
  for _, path in ipairs(request.document and request.document.plugins or {}) do
    if path:match("[^/]*$") ~= request.name .. ".so" then files[#files + 1] = resolve(request, path) end
  end
  return files
end

---The run file's first item of the plugin's type.
---@param request plugin_test.Request
---@return table
local function listed_item(request)
  for _, item in ipairs(request.document and (request.document.forcefield or {}).terms or {}) do
    if item.type == request.name then return item end
  end
  return {}
end

---The item's global values, and where it has none those of its first type, atom or term.
local function listed_values(item)
  local values = {}
  for _, key in ipairs { "per_term", "per_atom", "per_type" } do
    local rows, first = item[key], nil
    for name in pairs(type(rows) == "table" and rows or {}) do
      if not first or name < first then first = name end
    end
    values = subject.merge(values, first and type(rows[first]) == "table" and rows[first] or nil)
  end
  return subject.merge(values, type(item.parameters) == "table" and item.parameters or nil)
end

---A value that suits atoms 0.33 nm apart. Each differs from 1 and from the others, so that a wrong factor shows.
---@param parameter plugin_test.Parameter
---@param place integer
local function made_up(parameter, place)
  if not parameter.unit then return place + 1 end
  local above, below = parameter.unit:match("^([^/]*)(.*)$")
  local function power(part) return part:find("nm") and tonumber(part:match("nm%^(%-?%d+)") or 1) or 0 end
  return tonumber(("%.3g"):format((1.1 + 0.1 * place) * 0.33 ^ (power(above) - power(below))))
end

---@param request plugin_test.Request
---@return table<string, string|number> values
---@return string description
local function term_values(request)
  local listed, values, words = listed_values(listed_item(request)), {}, {}
  local declared = assert(request.parameters)
  for _, parameter in ipairs(request.alternative or {}) do
    if request.values[parameter.name] or listed[parameter.name] then declared = assert(request.alternative) end
  end
  for place, parameter in ipairs(declared) do
    local name = parameter.name
    local given = request.values[name] or listed[name]
    if parameter.is_curve and not given then request.refuse(("give a table of energies, as %s=FILE"):format(name)) end
    if parameter.is_curve and not request.values[name] then given = resolve(request, given) end
    local keeps_default = parameter.fallback and tonumber(parameter.fallback:match("^%S+")) ~= 0
    if not values[name] then
      values[name] = given or keeps_default and parameter.fallback or made_up(parameter, place)
      local unit = type(values[name]) == "number" and parameter.unit ~= "any unit" and parameter.unit
      words[#words + 1] = ("%s = %s%s%s"):format(name, values[name], unit and " " .. unit or "",
                                                 (given or keeps_default) and "" or " (made up)")
    end
  end
  return subject.merge(request.values, values), table.concat(words, ", ")
end

---An item of forcefield.terms that acts on all atoms alike.
---@param request plugin_test.Request
---@return table item
---@return string? description of its parameters
function subject.item(request)
  if request.kind == "force" then
    local item = subject.merge(listed_item(request), request.values, { type = request.name })
    item.atoms = nil
    return item
  end
  local values, description = term_values(request)
  return { type = request.name, parameters = values }, description
end

---Argon on a lattice, with the item on all pairs or positions, or else on the first atoms of each cell.
---@param request plugin_test.Request
---@param item table
---@param lattice table
---@param cutoff string|number
---@return plugin_test.System
function subject.crystal(request, item, lattice, cutoff)
  if request.geometry and request.geometry ~= "pair" and request.geometry ~= "position" then
    item = subject.merge(item, { per_term = {} })
    for cell = 1, lattice.type == "fcc" and math.min(1000, lattice.cells[1] ^ 3) or 1 do
      local atoms = {}
      for k = 1, subject.ARITY[request.geometry] do atoms[k] = 4 * math.floor(cell - 1) + k end
      table.insert(item.per_term, atoms)
    end
  end
  return { settings = {}, source = {
    plugins = subject.plugins(request),
    system = { lattice = subject.merge(lattice, { species = "Ar" }) },
    forcefield = { cutoff = cutoff, vdw_modifier = "potential-shift", terms = { item } },
  } }
end

return subject
