-- profiles.lua: free energies on a grid, with errors from a bootstrap over blocks of samples.
--
-- Each estimator gives, for each bin, its free energy and the change in that, to first order, if one block counted
-- twice. The bootstrap then needs no second look at the samples.
local core = require "orrery.core"
local correlation = require "orrery.analysis.correlation"

local profiles = {}

---In kJ/mol/K.
profiles.BOLTZMANN = 0.00831446261815324

local DRAWS = 400
---Of a block's variance. A run of one sample leaves none.
local LEAST_LEFT = 0.1
local FEWEST_FOR_CUMULANTS = 10
---A bin that has this many samples is not sparse. Fewer may all be of one chance visit.
local ENOUGH_SAMPLES = 30

---@class orrery.Axis
---@field name string
---@field unit? string
---@field from number the first bin's lower edge
---@field to number the last bin's upper edge
---@field bins integer
---@field period? number values are then wrapped onto the axis
---@field column? integer of the samples; by default the axis's own place

---@class orrery.Profile: orrery.Table the middles on each axis, then the next two; a row for each bin with an estimate
---@field free_energy orrery.Column -kT ln p, with its minimum at zero
---@field error orrery.Column the standard error of that very number, so of a difference from the minimum
---@field warnings string[]

---@class orrery.Binned samples, run after run
---@field axes orrery.Axis[]
---@field bins integer[] from 1, with the last axis running fastest; 0 is off the grid
---@field bin_count integer
---@field cuts orrery.Blocks[]
---@field weights? number[] that add up to 1 in each bin
---@field warnings string[]

---@param temperature any
---@return number kT
function profiles.thermal_energy(temperature)
  if type(temperature) == "number" and temperature > 0 then return profiles.BOLTZMANN * temperature end
  error(("the temperature must be a positive number of kelvins, and is %s"):format(temperature), 0)
end

---One column of every run, end to end.
---@param runs number[][][]
---@param column integer
---@return number[]
function profiles.joined(runs, column)
  local all = {}
  for run, columns in ipairs(runs) do
    local values = columns[column] or not columns[1] and {}
    if not values or #values ~= #(columns[1] or {}) then
      error(("simulation %d needs a column %d that is as long as its first"):format(run, column), 0)
    end
    table.move(values, 1, #values, #all + 1, all)
  end
  return all
end

---A short run keeps the bins that have a twentieth of the samples of its fullest.
---@param bins integer[]
local function drop_sparse_bins(bins)
  local counts, most = {}, 0
  for _, bin in ipairs(bins) do
    counts[bin] = (counts[bin] or 0) + 1
    if bin > 0 and counts[bin] > most then most = counts[bin] end
  end
  local fewest = math.min(ENOUGH_SAMPLES, most / 20)
  for sample, bin in ipairs(bins) do bins[sample] = counts[bin] >= fewest and bin or 0 end
end

---@param runs number[][][] for each run, its columns
---@param axes orrery.Axis[]|{ drops_sparse_bins: boolean }
---@param periods? (number|false)[] by column, beside those of the axes
---@param origins? orrery.Origins
---@return orrery.Binned
function profiles.sort_into_bins(runs, axes, periods, origins)
  local bins, bin_count = {}, 1
  periods = table.move(periods or {}, 1, #runs[1], 1, {})
  for place, axis in ipairs(axes) do
    local from, count, period = axis.from, math.tointeger(axis.bins), axis.period
    if not (count and count > 0 and axis.to > from) then
      error(("the axis '%s' needs a whole number of bins, and `to` above `from`"):format(axis.name), 0)
    end
    periods[axis.column or place] = period or periods[axis.column or place]
    for sample, value in ipairs(profiles.joined(runs, axis.column or place)) do
      if value ~= value then error(("a sample of '%s' is not a number"):format(axis.name), 0) end
      local at, outer = (period and (value - from) % period or value - from) / (axis.to - from), bins[sample] or 1
      local is_inside = outer > 0 and at >= 0 and at <= 1
      bins[sample] = is_inside and (outer - 1) * count + math.min(math.floor(at * count) + 1, count) or 0
    end
    bin_count = bin_count * count
  end
  if axes.drops_sparse_bins then drop_sparse_bins(bins) end
  local cuts, warning = correlation.blocks(runs, periods, origins or {})
  return { axes = axes, bins = bins, bin_count = bin_count, cuts = cuts, warnings = { warning } }
end

---Normal numbers from a generator of its own, so that a script's math.random is left alone.
local function normal_source()
  local state = 1
  local function uniform()
    state = state * 6364136223846793005 + 1442695040888963407
    return ((state >> 11) + 0.5) / 2 ^ 53
  end
  return function() return math.sqrt(-2 * math.log(uniform())) * math.cos(2 * math.pi * uniform()) end
end

---Each draw gives every block a random weight, and moves the minimum to zero again.
---@param energies number[]
---@param changes number[][] by row and block
---@param absorbed number[] by block
---@return number[]
local function bootstrap(energies, changes, absorbed)
  local blocks, normal, sums, squares, shifts, extra = #absorbed, normal_source(), {}, {}, {}, {}
  for row = 1, #energies do sums[row], squares[row] = 0.0, 0.0 end
  for _ = 1, DRAWS do
    local lowest = math.huge
    for block = 1, blocks do extra[block] = normal() / math.sqrt(math.max(1 - absorbed[block], LEAST_LEFT)) end
    for row, change in ipairs(changes) do
      local shift = 0.0
      for block = 1, blocks do shift = shift + extra[block] * change[block] end
      shifts[row], lowest = shift, math.min(lowest, energies[row] + shift)
    end
    for row, shift in ipairs(shifts) do
      sums[row], squares[row] = sums[row] + shift - lowest, squares[row] + (shift - lowest) ^ 2
    end
  end
  local errors = {}
  for row, sum in ipairs(sums) do errors[row] = math.sqrt(math.max(0, squares[row] / DRAWS - (sum / DRAWS) ^ 2)) end
  return errors
end

---@param binned orrery.Binned
---@param log_probabilities table<integer, number> by bin, up to a constant
---@param changes_for fun(blocks: orrery.Blocks): number[][] of those, by bin and block
---@param counts table<integer, number> of equally weighted samples that each bin is worth
---@return orrery.Profile
local function tabulate(binned, kT, log_probabilities, changes_for, counts)
  local axes, energies, kept, greatest, profile = binned.axes, {}, {}, -math.huge, { warnings = binned.warnings }
  local errors = {} -- a few blocks may agree by chance, but no error is below that of independent samples
  for place, axis in ipairs(axes) do profile[place] = { name = axis.name, unit = axis.unit } end
  for _, value in pairs(log_probabilities) do greatest = math.max(greatest, value) end
  for bin = 1, binned.bin_count do
    if log_probabilities[bin] then
      local row, rest = #energies + 1, bin - 1
      energies[row], kept[row] = greatest - log_probabilities[bin], bin
      errors[row] = energies[row] > 0 and counts[bin] ^ -0.5 or 0
      for place = #axes, 1, -1 do
        local axis = axes[place]
        profile[place][row] = axis.from + (rest % axis.bins + 0.5) * (axis.to - axis.from) / axis.bins
        rest = rest // axis.bins
      end
    end
  end
  if #energies == 0 then
    core.reject(("no bin of the grid has enough samples (cumulants need %d); lengthen the duration, or widen the bins")
      :format(FEWEST_FOR_CUMULANTS))
  end
  profile.free_energy, profile.error = { name = "free energy", unit = "kJ/mol" }, { name = "error", unit = "kJ/mol" }
  for _, blocks in ipairs(binned.cuts) do
    local by_bin, changes = changes_for(blocks), {}
    for row, bin in ipairs(kept) do changes[row] = by_bin[bin] end
    for row, spread in ipairs(bootstrap(energies, changes, blocks.absorbed)) do
      errors[row] = math.max(errors[row], spread)
    end
  end
  for row = 1, #energies do profile.free_energy[row], profile.error[row] = kT * energies[row], kT * errors[row] end
  profile[#axes + 1], profile[#axes + 2] = profile.free_energy, profile.error
  for place, axis in ipairs(axes) do profile[axis.name] = profile[axis.name] or profile[place] end
  return profile
end

local function zero_changes(binned, blocks)
  local changes = {}
  for bin = 1, binned.bin_count do
    changes[bin] = {}
    for block = 1, blocks.count do changes[bin][block] = 0.0 end
  end
  return changes
end

---@param effects number[] by sample, on the logarithm of its own bin's probability
local function add_own_effects(changes, bins, blocks, effects)
  for sample, block in ipairs(blocks) do
    local change = changes[bins[sample]]
    if change then change[block] = change[block] + effects[sample] end
  end
  return changes
end

---@param binned orrery.Binned
---@param kT number
---@param log_weights? number[] by sample
---@param weight_changes? fun(binned: orrery.Binned, blocks: orrery.Blocks): number[][] if the weights too can change
---@return orrery.Profile
function profiles.weighted(binned, kT, log_weights, weight_changes)
  local bins, peaks, totals, weights, log_probabilities = binned.bins, {}, {}, {}, {}
  log_weights = log_weights or {}
  for sample, bin in ipairs(bins) do peaks[bin] = math.max(peaks[bin] or -1e300, log_weights[sample] or 0) end
  for sample, bin in ipairs(bins) do
    weights[sample] = math.exp((log_weights[sample] or 0) - peaks[bin])
    totals[bin] = (totals[bin] or 0) + weights[sample]
  end
  local squares, counts = {}, {}
  for sample, bin in ipairs(bins) do
    weights[sample] = weights[sample] / math.max(totals[bin], 1)
    squares[bin] = (squares[bin] or 0) + weights[sample] ^ 2
  end
  for bin, total in pairs(totals) do
    if bin > 0 and total > 0 then
      log_probabilities[bin], counts[bin] = peaks[bin] + math.log(total), 1 / squares[bin]
    end
  end
  binned.weights = weights
  return tabulate(binned, kT, log_probabilities, function(blocks)
    return add_own_effects((weight_changes or zero_changes)(binned, blocks), bins, blocks, weights)
  end, counts)
end

---@class orrery.Run
---@field samples number[][] a column for each variable, at equal intervals of time
---@field bias? number[] the energy that was added to each sample: a bias, or a boost

---@return number[][][] samples
---@return number[] biases in kT, run after run
local function take_runs(runs, kT)
  local samples, biases = {}, {}
  for k, run in ipairs(runs) do
    samples[k] = run.samples
    if run.bias and #run.bias ~= #run.samples[1] then error(("simulation %d needs one bias a sample"):format(k), 0) end
    for sample = 1, #run.samples[1] do
      local bias = run.bias and run.bias[sample] / kT or 0
      if bias - bias ~= 0 then error(("a bias of simulation %d is not finite"):format(k), 0) end
      biases[#biases + 1] = bias
    end
  end
  return samples, biases
end

---The profile of runs in one state. A sample with a bias has the weight exp(bias / kT).
---@param runs orrery.Run[]
---@param axes orrery.Axis[]
---@param temperature number
---@return orrery.Profile
function profiles.histogram(runs, axes, temperature)
  local kT = profiles.thermal_energy(temperature)
  local samples, biases = take_runs(runs, kT)
  return profiles.weighted(profiles.sort_into_bins(samples, axes), kT, biases)
end

---The profile of GaMD runs: in each bin, ln <exp(boost / kT)> is taken to second order, which is exact if the boost
---is Gaussian there. The errors leave out what the higher orders would add. A bin needs ten samples.
---@param runs orrery.Run[] with the boost as `bias`
---@param axes orrery.Axis[]
---@param temperature number
---@return orrery.Profile
function profiles.cumulant(runs, axes, temperature)
  local kT = profiles.thermal_energy(temperature)
  local samples, boosts = take_runs(runs, kT)
  local binned, counts, means, variances = profiles.sort_into_bins(samples, axes), {}, {}, {}
  for sample, bin in ipairs(binned.bins) do
    counts[bin] = (counts[bin] or 0) + 1
    means[bin] = (means[bin] or 0) + (boosts[sample] - (means[bin] or 0)) / counts[bin]
  end
  for sample, bin in ipairs(binned.bins) do
    variances[bin] = (variances[bin] or 0) + (boosts[sample] - means[bin]) ^ 2 / math.max(counts[bin] - 1, 1)
  end
  local log_probabilities, effects = {}, {}
  for sample, bin in ipairs(binned.bins) do
    local offset = boosts[sample] - means[bin]
    effects[sample] = (1 + offset + (offset ^ 2 - variances[bin]) / 2) / counts[bin]
    if bin > 0 and counts[bin] >= FEWEST_FOR_CUMULANTS then
      log_probabilities[bin] = log_probabilities[bin] or math.log(counts[bin]) + means[bin] + variances[bin] / 2
    end
  end
  return tabulate(binned, kT, log_probabilities, function(blocks)
    return add_own_effects(zero_changes(binned, blocks), binned.bins, blocks, effects)
  end, counts)
end

return profiles
