-- mbar.lua: joins the samples of several states, by the multistate Bennett acceptance ratio.
local profiles = require "orrery.analysis.profiles"

---Below this overlap, relative to two states' overlaps with themselves, there is a gap between them.
local POOR_OVERLAP = 0.05

---@class orrery.State its energy is the sum over columns of factor x + k/2 (x - center)^2, plus its `energies`
---@field samples? number[][] columns, at equal intervals of time; a state may have none
---@field replicas? integer[] if states exchange: the replica, from 1, that gave each sample
---@field center? number[] this and the next two go by column, and what is missing is 0
---@field k? number[]
---@field factor? number[] such as { 1, P } for the columns U and V, with P in kJ/mol/nm^3
---@field energies? number[] in this state, of the samples of all states in turn
---@field temperature? number in place of the common one

---@class orrery.Ensemble
---@field states orrery.State[]
---@field temperature? number
---@field periods? (number|false)[] by column

---@class orrery.Solver of modules/mbar/module.c, whose mbar.h defines the terms
---@field levels fun(self): number[]
---@field products fun(self): number[][]
---@field log_weights fun(self, state?: integer): number[]
---@field weight_changes fun(self, binned: orrery.Binned, blocks: orrery.Blocks): number[][] by bin and block

---@class orrery.Mbar
---@field free_energies number[] of the states, each in its own kT, less the first's
---@field overlap number[][] the chance that a sample of the row's state is ascribed to the column's; 0 if unsampled
---@field package ensemble orrery.Ensemble
---@field package runs number[][][]
---@field package solver orrery.Solver
local Mbar = {}
Mbar.__index = Mbar

local function item(list, column) return list and list[column] or 0 end

---@param ensemble orrery.Ensemble
---@param state? integer
local function thermal_energy(ensemble, state)
  return profiles.thermal_energy(state and ensemble.states[state].temperature or ensemble.temperature)
end

---In units of kT, as the solver takes it.
---@param ensemble orrery.Ensemble
local function reduced_problem(ensemble, runs)
  local problem, width = { counts = {}, columns = {} }, 0
  for _, columns in ipairs(runs) do width = math.max(width, #columns) end
  for column = 1, width do
    problem.columns[column] = { samples = profiles.joined(runs, column), period = item(ensemble.periods, column),
                                slope = {}, curvature = {}, center = {} }
  end
  for k, state in ipairs(ensemble.states) do
    local kT = thermal_energy(ensemble, k)
    problem.counts[k] = #(runs[k][1] or {})
    if #(state.k or {}) ~= #(state.center or {}) or math.max(#(state.k or {}), #(state.factor or {})) > width then
      error(("state %d needs as many of `k` as of `center`, and a column of samples for each"):format(k), 0)
    end
    for place, column in ipairs(problem.columns) do
      column.slope[k], column.curvature[k] = item(state.factor, place) / kT, item(state.k, place) / kT
      column.center[k] = item(state.center, place)
    end
    if state.energies then
      problem.matrix = problem.matrix or {}
      problem.matrix[k] = {}
      for sample, energy in ipairs(state.energies) do problem.matrix[k][sample] = energy / kT end
    end
  end
  return problem
end

---@return number log_of_sum
local function log_sum_exp(values)
  local greatest, sum = -math.huge, 0
  for _, value in ipairs(values) do greatest = math.max(greatest, value) end
  for _, value in ipairs(values) do sum = sum + math.exp(value - greatest) end
  return greatest + math.log(sum)
end

---The weights of the samples of all states in turn. They add up to 1.
---@param state? integer by default one with no energy, which is umbrella sampling's unbiased state
---@return number[]
function Mbar:weights(state)
  local weights = self.solver:log_weights(state)
  local total = log_sum_exp(weights)
  for sample, value in ipairs(weights) do weights[sample] = math.exp(value - total) end
  return weights
end

---@class orrery.Gap
---@field states [integer, integer]
---@field overlap number relative to the two states' overlaps with themselves, from 0 to 1
---@field center number[] midway between them, where a window should be added
---@field text string

---@return number[] middle
---@return number distance squared, weighted by the force constants
local function between(ensemble, first, second)
  local from, to, middle, distance = ensemble.states[first], ensemble.states[second], {}, 0
  for column, start in ipairs(from.center or {}) do
    local offset, period = item(to.center, column) - start, item(ensemble.periods, column)
    if period > 0 then offset = (offset + period / 2) % period - period / 2 end
    middle[column], distance = start + offset / 2, distance + from.k[column] * offset ^ 2
  end
  return middle, distance
end

---@return orrery.Gap
local function describe_gap(ensemble, first, second, overlap)
  local center, places = between(ensemble, first, second), {}
  for column, value in ipairs(center) do places[column] = ("%.4g"):format(value) end
  local states = { math.min(first, second), math.max(first, second) }
  local advice = #center > 0 and "add a window at " .. table.concat(places, ", ") or "add a state between them"
  return { states = states, overlap = overlap, center = center,
           text = ("simulations %d and %d overlap poorly (%.2g), so the free energy across them is unreliable; %s")
               :format(states[1], states[2], overlap, advice) }
end

---The poor links among the best that join all sampled states. Of links with no overlap, the shortest counts.
---@return orrery.Gap[]
function Mbar:gaps()
  local overlap, waiting, gaps = self.overlap, {}, {}
  for state, row in ipairs(overlap) do
    if row[state] > 0 then waiting[#waiting + 1] = { state = state, overlap = -1 } end
  end
  local joined = table.remove(waiting, 1).state
  local function is_better(link, other)
    return link.overlap > other.overlap or link.overlap == other.overlap and link.distance < other.distance
  end
  while #waiting > 0 do
    local best = 1
    for place, known in ipairs(waiting) do
      local state = known.state
      local value = math.sqrt(overlap[joined][state] * overlap[state][joined] /
                              (overlap[joined][joined] * overlap[state][state]))
      if value >= known.overlap then
        local link = { state = state, to = joined, overlap = value,
                       distance = select(2, between(self.ensemble, joined, state)) }
        if is_better(link, known) then waiting[place] = link end
      end
      if is_better(waiting[place], waiting[best]) then best = place end
    end
    local link = table.remove(waiting, best)
    joined = link.state
    if link.overlap < POOR_OVERLAP then gaps[#gaps + 1] = describe_gap(self.ensemble, link.to, joined, link.overlap) end
  end
  return gaps
end

---@param ensemble orrery.Ensemble
---@return orrery.Origins
local function origins_of(ensemble, runs)
  local replicas = {}
  for k, state in ipairs(ensemble.states) do replicas[k] = state.replicas end
  for k, columns in ipairs(next(replicas) and runs or {}) do
    local own = replicas[k] or {}
    local is_sound = type(own) == "table" and #own == #(columns[1] or {})
    for _, replica in ipairs(is_sound and own or {}) do
      is_sound = is_sound and type(replica) == "number" and replica >= 1 and replica % 1 == 0
    end
    if not is_sound then error(("state %d needs `replicas`, a whole number from 1 for each sample"):format(k), 0) end
  end
  return { are_states = true, replicas = replicas }
end

---Its warnings include the gaps.
---@param axes orrery.Axis[]
---@param state? integer by default one with no energy, at the common temperature
---@return orrery.Profile
function Mbar:profile(axes, state)
  local log_weights = self.solver:log_weights(state)
  local binned = profiles.sort_into_bins(self.runs, axes, self.ensemble.periods, origins_of(self.ensemble, self.runs))
  local units = {}
  for place, axis in ipairs(axes) do units[place] = axis.unit or "no unit" end
  for _, gap in ipairs(self:gaps()) do
    local text = #gap.center == #axes and ("%s (%s)"):format(gap.text, table.concat(units, ", ")) or gap.text
    table.insert(binned.warnings, text)
  end
  return profiles.weighted(binned, thermal_energy(self.ensemble, state), log_weights,
                           function(weighted, blocks) return self.solver:weight_changes(weighted, blocks) end)
end

---@param ensemble orrery.Ensemble
---@return orrery.Mbar
return function(ensemble)
  local runs = {}
  for k, state in ipairs(ensemble.states) do runs[k] = state.samples or {} end
  local problem = reduced_problem(ensemble, runs)
  local solver = require "orrery.mbar" (problem) -- only here, so that nothing else needs LAPACKE
  local energies, overlap = solver:levels(), solver:products()
  for state, count in ipairs(problem.counts) do
    energies[state] = count > 0 and energies[state] - math.log(count) or -log_sum_exp(solver:log_weights(state))
    for other, product in ipairs(overlap[state]) do overlap[state][other] = product / math.max(count, 1) end
  end
  for state = #energies, 1, -1 do energies[state] = energies[state] - energies[1] end
  local solution = { free_energies = energies, overlap = overlap, ensemble = ensemble, runs = runs, solver = solver }
  return setmetatable(solution, Mbar)
end
