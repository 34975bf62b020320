-- umbrella.lua: a free-energy profile along one or two variables, from windows that MBAR joins.
local analysis = require "orrery.analysis"
local exchange = require "orrery.exchange"
local keys = require "orrery.keys"
local orrery = require "orrery"
local sampling = require "orrery.sampling"

--- From one centre to the next, with one variable and with two.
local BINS_IN_A_GAP = { 5, 2 }
--- Beyond the outer centres, the profile goes on while a bin has so many independent samples: an error of 0.2 kT.
local ENOUGH_SAMPLES = 25

---@return orrery.Dimension
local function read_centers(file, path, variable)
  local centers, period = keys.series(file, path, { unit = variable.unit }), variable.period
  if centers.count then
    local span = centers.to - centers.from
    local gaps = period and span > 0.999 * period and centers.count or centers.count - 1 -- a circle's ends are one
    for place = 1, centers.count do centers[place] = centers.from + span * (place - 1) / gaps end
  end
  local spacing = (centers[#centers] - centers[1]) / (#centers - 1)
  return { name = variable.label, spacing = spacing, is_ring = period and (#centers + 0.5) * spacing > period,
           table.unpack(centers) }
end

local function prepare(settings, file)
  settings.temperature, settings.variables, settings.grid = keys.temperature(file), keys.variables(file, 2), {}
  for side, variable in ipairs(settings.variables) do
    settings.grid[side] = read_centers(file, keys.path(file, "centers", settings.variables, side), variable)
  end
  keys.need_room(file, exchange.count(settings.grid))
  settings.k = keys.sizes(file, "k", settings.variables, true)
  settings.bin_width = keys.sizes(file, "bin_width", settings.variables)
  if settings.exchange_every then keys.need_multiple(file, settings, "duration", "exchange_every") end
  if settings.duration < 2 * settings.sample_every then file.reject("protocol.duration", "it must hold two samples") end
end

local function centers_of(settings, window)
  local centers = exchange.places(settings.grid, window)
  for side, place in ipairs(centers) do centers[side] = settings.grid[side][place] end
  return centers
end

--- Only the springs differ between windows, so the variables give all four energies of a swap.
local function swap_costs(settings, windows, couples)
  local function spring(window, values)
    local energy = 0
    for side, center in ipairs(centers_of(settings, window)) do
      local variable = settings.variables[side]
      local stretch, period = values[variable.name] - center, variable.period
      if period then stretch = (stretch + period / 2) % period - period / 2 end
      energy = energy + settings.k[side] / 2 * stretch ^ 2
    end
    return energy / (analysis.BOLTZMANN * settings.temperature)
  end
  orrery.potentials(windows) -- measures all of them at once
  local costs = {}
  for place, couple in ipairs(couples) do
    local a, b = couple[1], couple[2]
    local of_a, of_b = windows[a]:variables(), windows[b]:variables()
    costs[place] = spring(a, of_b) + spring(b, of_a) - spring(a, of_a) - spring(b, of_b)
  end
  return costs
end

local function trim(axis, side, centers, runs, histograms)
  local independent, lower, upper = {}, centers[1], centers[#centers]
  for window, run in ipairs(runs) do
    local inefficiency = analysis.inefficiency(run[side])
    for bin, count in ipairs(histograms[window + 1]) do
      independent[bin] = (independent[bin] or 0) + count / inefficiency
    end
  end
  for bin, middle in ipairs(histograms[1]) do
    if independent[bin] >= ENOUGH_SAMPLES then lower, upper = math.min(lower, middle), math.max(upper, middle) end
  end
  sampling.narrow(axis, lower, upper)
end

local function analyse(settings, windows)
  local runs, widths, items = sampling.read(windows, settings.duration, settings.variables), {}, {}
  local ensemble = { temperature = settings.temperature, states = {}, periods = {} }
  for window, samples in ipairs(runs) do
    ensemble.states[window] = { samples = samples, center = centers_of(settings, window), k = settings.k }
  end
  for side, centers in ipairs(settings.grid) do
    widths[side] = settings.bin_width[side] or centers.spacing / BINS_IN_A_GAP[#settings.grid]
    ensemble.periods[side] = settings.variables[side].period or false
  end
  local axes = sampling.axes(settings.variables, runs, widths, centers_of(settings, 1))
  for side, axis in ipairs(axes) do
    local histograms = sampling.histograms(axis, runs, side, "window")
    if not axis.period then trim(axis, side, settings.grid[side], runs, histograms) end
    if #axes == 1 then
      sampling.write("histograms.csv", histograms)
      items[1] = { title = "Samples in each window", file = "histograms.csv", x = axis.name }
    end
  end
  if settings.exchange_every then exchange.trace(ensemble, settings.duration // settings.exchange_every) end
  analysis.write_samples(ensemble, orrery.output_path)
  sampling.report(sampling.write_profile(analysis.mbar(ensemble):profile(axes)), items,
                  settings.exchange_every and exchange.summarize(settings.grid))
end

local function run(settings, file)
  local start = sampling.start(file, settings.variables)
  local windows = sampling.copies(start, "window", exchange.count(settings.grid), function(window)
    local biases = {}
    for side, center in ipairs(centers_of(settings, window)) do
      local variable = settings.variables[side]
      biases[side] = { type = "harmonic", name = "umbrella_" .. side, variable = variable.name, k = settings.k[side],
                       center = sampling.approach(variable, center, settings.pull) }
    end
    return { temperature = settings.temperature, biases = biases, sample_every = settings.sample_every }
  end)
  start:close()
  orrery.run_phase("pull", windows, settings.pull)
  if settings.exchange_every then
    exchange.run({ sims = windows, grid = settings.grid, every = settings.exchange_every,
                   costs = function(couples) return swap_costs(settings, windows, couples) end },
                 settings.equilibration + settings.duration)
  else
    orrery.run_phase("equilibrate", windows, settings.equilibration)
    orrery.run_phase("sample", windows, settings.duration)
  end
  analyse(settings, windows)
end

---@type orrery.Protocol
return {
  summary = "Umbrella sampling: the free energy along one or two variables, with errors",
  citation = "Torrie and Valleau, J. Comput. Phys. 23, 187 (1977). doi:10.1016/0021-9991(77)90121-8\n" ..
    "Shirts and Chodera, J. Chem. Phys. 129, 124105 (2008). doi:10.1063/1.2978177",
  keys = {
    { name = "variable", type = "tree", help = "A variable's name or definition, or a list of two" },
    { name = "centers", type = "tree", help = "{from, to, count} or a list, for each variable" },
    { name = "k", type = "tree", help = "For each variable. The energy is k/2 (s - center)^2" },
    { name = "pull", type = "interval", default = "10 ps", help = "In this time each window moves to its centre" },
    { name = "equilibration", type = "interval", at_least = "0 steps", help = "Time there before samples count" },
    { name = "duration", type = "interval", help = "Of the sampling, in each window" },
    { name = "exchange_every", type = "interval", optional = true, help = "Interval between swaps of neighbors" },
    keys.SAMPLE_EVERY,
    keys.BIN_WIDTH,
  },
  prepare = prepare,
  run = run,
}
