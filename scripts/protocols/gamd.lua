-- gamd.lua: Gaussian accelerated dynamics. It finds the boost's constants, freezes them, samples and reweights.
local analysis = require "orrery.analysis"
local keys = require "orrery.keys"
local orrery = require "orrery"
local sampling = require "orrery.sampling"

local BOOSTED = { total = { "total" }, dihedral = { "dihedral" }, dual = { "dihedral", "total" } }
--- In kT. Past this standard deviation of the boost, reweighting fails.
local WIDEST_BOOST = 10

local function prepare(settings, file)
  settings.temperature, settings.variables = keys.temperature(file), keys.variables(file, 2)
  settings.bin_width = keys.sizes(file, "bin_width", settings.variables)
  if settings.duration < 2 * settings.sample_every then file.reject("protocol.duration", "it must hold two samples") end
  settings.bias = { type = "gamd", name = "gamd", boost = settings.boost, gather_after = settings.survey // 5 }
  keys.try(file, "protocol.boost", { biases = { settings.bias, table.unpack(file.get "biases" or {} --[[@as any]]) } })
end

--- The mean and deviation of an energy in all copies since the last update, and its extremes since the survey began.
local function gather(readings, energy)
  local all, prefix = orrery.state[energy] or { min = math.huge, max = -math.huge }, "gamd " .. energy
  local mean, variance = 0, 0
  for _, reading in ipairs(readings) do
    all.min, all.max = math.min(all.min, reading[prefix .. " min"]), math.max(all.max, reading[prefix .. " max"])
    mean = mean + reading[prefix .. " mean"] / #readings
  end
  for _, reading in ipairs(readings) do
    variance = variance + (reading[prefix .. " deviation"] ^ 2 + (reading[prefix .. " mean"] - mean) ^ 2) / #readings
  end
  all.mean, all.deviation, orrery.state[energy] = mean, math.sqrt(variance), all
  return all
end

--- The threshold E and the constant k, such that the boost keeps the order of energies and spreads by at most sigma.
local function choose(all, settings)
  local span, ratio = all.max - all.min, settings.sigma / all.deviation
  local share = (1 - ratio) * span / (all.mean - all.min)
  if settings.threshold == "upper" and share > 0 and share <= 1 then return all.min + span / share, share / span end
  return all.max, math.min(1 / span, ratio / (all.max - all.mean))
end

--- Gives all copies the constants that their statistics call for, and starts those anew.
local function update(settings, file, sims, boosted_steps)
  local readings, changes = {}, { ["biases.gamd.gather_after"] = settings.survey + boosted_steps }
  if boosted_steps == 0 then
    orrery.append("constants.csv", "time (ps),energy,min (kJ/mol),max (kJ/mol),mean (kJ/mol),deviation (kJ/mol)," ..
                                   "threshold (kJ/mol),k (mol/kJ)\n")
  end
  for index, sim in ipairs(sims) do readings[index] = sim:energy() end
  for _, energy in ipairs(BOOSTED[settings.boost]) do
    local all = gather(readings, energy)
    if all.max <= all.min then file.reject("protocol.boost", ("the %s energy never changes"):format(energy)) end
    all.threshold, all.k = choose(all, settings)
    changes[("biases.gamd.%s_threshold"):format(energy)] = all.threshold
    changes[("biases.gamd.%s_k"):format(energy)] = all.k
    orrery.append("constants.csv", ("%.12g,%s" .. (",%.12g"):rep(6) .. "\n"):format(
      sims[1]:time(), energy, all.min, all.max, all.mean, all.deviation, all.threshold, all.k))
  end
  for _, sim in ipairs(sims) do sim:set(changes) end
end

local function analyse(settings, sims)
  local columns, runs, boosts = sampling.read(sims, settings.duration, settings.variables, "gamd"), {}, {}
  local count, sum, squares, items = 0, 0, 0, {}
  for index, samples in ipairs(columns) do
    runs[index] = { samples = samples, bias = table.remove(samples) }
    boosts[index] = { runs[index].bias }
    for _, boost in ipairs(runs[index].bias) do count, sum, squares = count + 1, sum + boost, squares + boost ^ 2 end
  end
  local deviation = math.sqrt(math.max(0, squares / count - (sum / count) ^ 2))
  local text = ("the boost is %.1f kJ/mol on average, with a deviation of %.1f"):format(sum / count, deviation)
  local is_wide = deviation > WIDEST_BOOST * analysis.BOLTZMANN * settings.temperature
  sampling.write_biased_samples(runs)
  if #settings.variables > 0 then
    local reweight = settings.reweighting == "cumulant" and analysis.cumulant or analysis.histogram
    local axes = sampling.axes(settings.variables, columns, settings.bin_width)
    items = sampling.write_profile(reweight(runs, axes, settings.temperature))
  end
  local axis = sampling.axes({ { name = "boost", label = "boost", unit = "kJ/mol" } }, boosts, {})[1]
  sampling.write("histograms.csv", sampling.histograms(axis, boosts, 1, "copy"))
  sampling.report(items, {
    is_wide and { warning = text .. ", which is too wide to reweight; lower 'sigma'" } or { note = text },
    { title = "The boost, which should look Gaussian", file = "histograms.csv", x = "boost" },
  })
end

local function run(settings, file)
  local start, outputs = sampling.start(file, settings.variables), {}
  local terms = start:evaluate().terms
  if settings.boost ~= "total" and not (terms.torsion or terms.cmap) then
    file.reject("protocol.boost", "the system has no dihedral terms; take 'total'")
  end
  for _, output in ipairs(start:get "outputs" --[[@as table]]) do -- the boost of each frame
    if output.type == "trajectory" then
      outputs[#outputs + 1] = { type = "energies", file = output.file .. ".csv", every = output.every }
    end
  end
  local sims = sampling.copies(start, "copy", settings.copies, function()
    return { temperature = settings.temperature, sample_every = settings.sample_every, outputs = outputs,
             biases = { settings.bias } }
  end)
  start:close()
  orrery.run_phase("survey", sims, settings.survey)
  for round = 1, settings.updates do
    local done = settings.equilibration * (round - 1) // settings.updates
    orrery.phase("update " .. round, function() update(settings, file, sims, done) end)
    orrery.run_phase("equilibrate " .. round, sims, settings.equilibration * round // settings.updates - done)
  end
  orrery.run_phase("sample", sims, settings.duration)
  analyse(settings, sims)
end

---@type orrery.Protocol
return {
  summary = "Gaussian accelerated dynamics, with its preparation and reweighting",
  citation = "Miao, Sinko, Pierce, Bucher, Walker and McCammon, J. Chem. Theory Comput. 10, 2677 (2014). " ..
    "doi:10.1021/ct500090q",
  keys = {
    { name = "boost", type = "choice", choices = "total | dihedral | dual", default = "dual",
      help = "The energies that are boosted" },
    { name = "sigma", unit = "kJ/mol", default = "25 kJ/mol", above = "0 kJ/mol",
      help = "The most that each boost's standard deviation may be" },
    { name = "threshold", type = "choice", choices = "lower | upper", default = "lower",
      help = "The greatest energy seen, or the highest threshold that sigma allows" },
    { name = "survey", type = "interval", at_least = "100 steps",
      help = "Time with no boost. Its last four fifths give the first constants" },
    { name = "equilibration", type = "interval", at_least = "1000 steps", help = "Time with a boost that is updated" },
    { name = "updates", type = "integer", default = "5", at_least = "1", at_most = "100",
      help = "How often the constants are set in that time" },
    { name = "duration", type = "interval", help = "Of the sampling with frozen constants, in each copy" },
    keys.COPIES,
    { name = "variable", type = "tree", optional = true, help = "One or two, whose profile is wanted" },
    { name = "reweighting", type = "choice", choices = "cumulant | exponential", default = "cumulant",
      help = "To second order in each bin; or exact, which suits only a small boost" },
    keys.SAMPLE_EVERY,
    keys.BIN_WIDTH,
  },
  prepare = prepare,
  run = run,
}
