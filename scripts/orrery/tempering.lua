-- The module `orrery.tempering`: swaps between states that differ in temperature, pressure or Hamiltonian, and their
-- samples. A state gives atoms with the potential U, volume V and area A the reduced energy (U + P V - tension A) / kT.
local analysis = require "orrery.analysis"
local orrery = require "orrery"
local sampling = require "orrery.sampling"

local tempering = {}

local SAMPLES_FILE = "potentials.csv"
local QUANTITIES = { "potential %d (kJ/mol)", "volume %d (nm^3)", "area %d (nm^2)" }
--- 1 bar nm^3 in kJ/mol.
local BAR = 0.0602214076

---@class orrery.Tempering
---@field sims orrery.Simulation[]
---@field temperatures number[]
---@field factors number[][] by state, those of U, and under a barostat of V, and under a tension of A
---@field package own number[][] by state, those quantities as last measured
---@field package crossed number[][] the same of its partner's atoms, in this state's Hamiltonian
local Tempering = {}
Tempering.__index = Tempering

---@param sims orrery.Simulation[]
---@param bath string the path of their temperature
---@return orrery.Tempering
function tempering.new(sims, bath)
  local self, has_tension = { sims = sims, temperatures = {}, factors = {} }, false
  for state, sim in ipairs(sims) do
    local function number(path) return sim:get(path) and orrery.convert(sim:get(path) --[[@as string]]) end
    local pressure, tension = number "barostat.pressure", number "barostat.surface_tension" or 0
    self.temperatures[state], has_tension = number(bath), has_tension or tension ~= 0
    self.factors[state] = pressure and { 1, BAR * pressure, -BAR * tension } or { 1 }
  end
  for _, factors in ipairs(has_tension and {} or self.factors) do factors[3] = nil end
  return setmetatable(self, Tempering)
end

---@package
function Tempering:reduced(state, quantities)
  local energy = 0
  for place, factor in ipairs(self.factors[state]) do energy = energy + factor * quantities[place] end
  return energy / (analysis.BOLTZMANN * self.temperatures[state])
end

---What each swap would add to the sum of the reduced energies.
---@param couples orrery.Pair[]
---@param crosses boolean the partners have different Hamiltonians, so each must evaluate the other's atoms
---@return number[]
function Tempering:costs(couples, crosses)
  local own, crossed, partners, costs = {}, {}, {}, {}
  for state, potential in ipairs(orrery.potentials(self.sims)) do
    local box = self.factors[state][2] and self.sims[state]:box()
    local area = box and box[1][1] * box[2][2]
    own[state], partners[state] = { potential, box and area * box[3][3], area }, false
  end
  for _, couple in ipairs(couples) do
    partners[couple[1]], partners[couple[2]] = self.sims[couple[2]], self.sims[couple[1]]
  end
  local potentials = crosses and #couples > 0 and orrery.cross_potentials(self.sims, partners) or {}
  for place, couple in ipairs(couples) do
    costs[place] = 0
    for turn, state in ipairs(couple) do
      local other = own[couple[3 - turn]]
      crossed[state] = { potentials[state] or other[1], other[2], other[3] }
      costs[place] = costs[place] + self:reduced(state, crossed[state]) - self:reduced(state, own[state])
    end
  end
  self.own, self.crossed = own, crossed
  return costs
end

---Adds to potentials.csv what each state holds after the swaps that `costs` has just judged.
---@param swapped table<integer, any> by state
function Tempering:record(swapped)
  local headings, cells = { "time (ps)" }, { ("%.12g"):format(self.sims[1]:time()) }
  for place = 1, #self.factors[1] do
    for state, own in ipairs(self.own) do
      headings[#headings + 1] = not orrery.state.has_potentials and QUANTITIES[place]:format(state) or nil
      cells[#cells + 1] = ("%.12g"):format((swapped[state] and self.crossed[state] or own)[place])
    end
  end
  if not orrery.state.has_potentials then orrery.append(SAMPLES_FILE, table.concat(headings, ",") .. "\n") end
  orrery.state.has_potentials = true
  orrery.append(SAMPLES_FILE, table.concat(cells, ",") .. "\n")
end

---The first states, which must share a Hamiltonian, as MBAR takes them. The variables are the first columns.
---@param count integer
---@param steps integer how many of the last steps count
---@param variables orrery.Variable[] sampled at each exchange
---@return orrery.Ensemble
function Tempering:ensemble(count, steps, variables)
  local first, ensemble = self.sims[1], { states = {}, periods = {} }
  local data = analysis.read(orrery.output_path(SAMPLES_FILE), sampling.time_ago(first, steps + 0.5))
  local runs = #variables > 0 and sampling.read({ table.unpack(self.sims, 1, count) }, steps, variables) or {}
  for state = 1, count do
    local samples, factor = runs[state] or {}, {}
    for place, variable in ipairs(variables) do factor[place], ensemble.periods[place] = 0, variable.period or false end
    for place, value in ipairs(self.factors[state]) do
      samples[#samples + 1] = sampling.thin({ data[1 + (place - 1) * #self.sims + state] }, count)[1]
      factor[#factor + 1] = value
    end
    ensemble.states[state] = { samples = samples, factor = factor, temperature = self.temperatures[state] }
  end
  return ensemble
end

return tempering
