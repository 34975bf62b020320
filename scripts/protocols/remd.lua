-- remd.lua: replica exchange over temperatures, a solute's temperatures, any settings, or a grid of those.
local analysis = require "orrery.analysis"
local exchange = require "orrery.exchange"
local keys = require "orrery.keys"
local ladder = require "orrery.ladder"
local orrery = require "orrery"
local sampling = require "orrery.sampling"
local tempering = require "orrery.tempering"

--- Guesses at the potential energy's heat capacity, in k, for proposing a ladder: for each degree of freedom of a
--- molecule alone, and of water; and for each atom of a tempered solute.
local CAPACITY = { alone = 0.5, periodic = 1.0, solute = 1.4 }
local KELVINS = { unit = "K", above = "0 K" }

--- The key `settings` has a list for each path. A value of this dimension takes one item of each.
local function read_settings(given, file)
  local dimension, length = { name = "settings", crosses = true }, nil
  for path, values in pairs(type(given) == "table" and given or { given }) do
    if type(path) ~= "string" or type(values) ~= "table" or #values < 2 or #values ~= (length or #values) then
      file.reject("protocol.settings", "expected lists of one length by path, such as {biases.pull.k: [A, B]}")
    end
    if path:find "^run%f[.\0]" or path:find "mass" or path:find "timestep" then
      file.reject("protocol.settings", ("all states must have the same '%s'"):format(path))
    end
    length = #values
    for place, value in ipairs(values) do
      dimension[place] = dimension[place] or {}
      dimension[place][path] = value
    end
  end
  for place = 1, #dimension do keys.try(file, "protocol.settings", dimension[place]) end
  return dimension[1] and dimension
end

local function tempered(settings, temperature)
  return { ["system.solute_tempering"] = { atoms = settings.solute, scale = settings.temperature / temperature } }
end

local function prepare(settings, file)
  settings.temperature, settings.bath = keys.temperature(file), keys.bath(file)
  settings.variables = keys.variables(file, 2)
  settings.bin_width = keys.sizes(file, "bin_width", settings.variables)
  for _, name in ipairs { "temperatures", "solute_temperatures" } do
    settings[name] = settings[name] and keys.series(file, name, KELVINS, true)
  end
  settings.settings = settings.settings and read_settings(settings.settings, file)
  if not (settings.temperatures or settings.solute_temperatures or settings.settings) then
    file.reject("protocol", "give 'temperatures', 'solute_temperatures' or 'settings'")
  end
  if (settings.solute == nil) ~= (settings.solute_temperatures == nil) then
    file.reject("protocol", "'solute' and 'solute_temperatures' go together")
  end
  if settings.solute then
    keys.try(file, "protocol.solute", tempered(settings, settings.temperature))
    if (settings.solute_temperatures.from or settings.solute_temperatures[1]) ~= settings.temperature then
      file.reject("protocol.solute_temperatures", "the lowest must be the bath's, so that one state is the real system")
    end
  end
  keys.need_multiple(file, settings, "duration", "exchange_every")
end

--- Each value of a dimension is a table of overrides.
local function make_grid(settings, file, start)
  local grid = {}
  local function add_ladder(name, capacity, crosses, overrides_at)
    local temperatures = ladder.temperatures(settings[name], capacity, settings.acceptance)
    grid[#grid + 1] = { name = name, temperatures = temperatures, crosses = crosses }
    for place, temperature in ipairs(temperatures) do grid[#grid][place] = overrides_at(temperature) end
    orrery.say(("%s: %s"):format(name, ladder.text(temperatures)))
  end
  if settings.temperatures then
    local capacity = file.check().degrees_of_freedom * (start:box() and CAPACITY.periodic or CAPACITY.alone)
    add_ladder("temperatures", capacity, false, function(temperature) return { [settings.bath] = temperature } end)
  end
  if settings.solute then
    add_ladder("solute_temperatures", CAPACITY.solute * #start:select(settings.solute), true,
               function(temperature) return tempered(settings, temperature) end)
  end
  grid[#grid + 1] = settings.settings
  keys.need_room(file, exchange.count(grid))
  return grid
end

--- The states along the temperatures have the first state's Hamiltonian, so MBAR can join them.
local function analyse(settings, grid, states)
  local ensemble = states:ensemble(settings.temperatures and #grid[1] or 1, settings.duration, settings.variables)
  local runs, items, energies = {}, {}, {}
  for state, each in ipairs(ensemble.states) do
    runs[state], energies[state] = each.samples, { each.samples[#settings.variables + 1] }
  end
  exchange.trace(ensemble, settings.duration // settings.exchange_every)
  analysis.write_samples(ensemble, orrery.output_path)
  if #settings.variables > 0 then
    local axes = sampling.axes(settings.variables, runs, settings.bin_width)
    items = sampling.write_profile(analysis.mbar(ensemble):profile(axes, 1))
  end
  local axis = sampling.axes({ { name = "potential", label = "potential", unit = "kJ/mol" } }, energies, {})[1]
  sampling.write("histograms.csv", sampling.histograms(axis, energies, 1, "state"))
  items[#items + 1] = { title = "Potential energies", file = "histograms.csv", x = "potential" }
  for side, dimension in ipairs(grid) do
    local measured = dimension.temperatures and exchange.acceptances(grid, side)
    if measured then
      local refined = ladder.refine(dimension.temperatures, measured, settings.acceptance)
      items[#items + 1] = { note = ("for %.0f %% of swaps throughout, take %s: %s"):format(
        100 * settings.acceptance, dimension.name, ladder.text(refined)) }
    end
  end
  sampling.report(items, exchange.summarize(grid))
end

local function run(settings, file)
  local start = sampling.start(file, settings.variables)
  local grid = make_grid(settings, file, start)
  local sims = sampling.copies(start, "state", exchange.count(grid), function(state)
    local overrides = {}
    for side, place in ipairs(exchange.places(grid, state)) do
      for path, value in pairs(grid[side][place]) do overrides[path] = value end
    end
    return { settings = overrides, temperature = overrides[settings.bath] or settings.temperature,
             sample_every = settings.variables[1] and settings.exchange_every }
  end)
  start:close()
  local states = tempering.new(sims, settings.bath)
  exchange.run({
    sims = sims, grid = grid, every = settings.exchange_every, temperatures = states.temperatures,
    by_replica = settings.trajectories == "replica",
    costs = function(couples, dimension) return states:costs(couples, dimension.crosses) end,
    record = function(swapped) states:record(swapped) end,
  }, settings.equilibration + settings.duration)
  analyse(settings, grid, states)
end

---@type orrery.Protocol
return {
  summary = "Replica exchange over temperatures, solute tempering (REST2), other settings, or several of those",
  citation = "Sugita and Okamoto, Chem. Phys. Lett. 314, 141 (1999). doi:10.1016/S0009-2614(99)01123-9",
  keys = {
    { name = "temperatures", type = "tree", optional = true,
      help = "A list, or {from, to, count} in equal ratios. Without a count, one is proposed" },
    { name = "solute", type = "selection", optional = true, help = "The atoms that solute tempering heats" },
    { name = "solute_temperatures", type = "tree", optional = true, help = "The solute's, in the same forms" },
    { name = "settings", type = "tree", optional = true, help = "Lists of values by path, an item for each state" },
    { name = "acceptance", default = "0.25", at_least = "0.01", at_most = "0.9",
      help = "The share of swaps that a proposed ladder aims at" },
    { name = "exchange_every", type = "interval", default = "500 steps", help = "Interval between swaps and samples" },
    { name = "equilibration", type = "interval", default = "0 steps", at_least = "0 steps",
      help = "Time before samples count" },
    { name = "duration", type = "interval", help = "Of the sampling, in each state" },
    { name = "trajectories", type = "choice", choices = "state | replica", default = "state",
      help = "What each trajectory follows" },
    { name = "variable", type = "tree", optional = true, help = "One or two, for a profile in the first state" },
    keys.BIN_WIDTH,
  },
  prepare = prepare,
  run = run,
}
