-- simulation.lua: loads models into Orrery, and compares what it computes with the reference sums.
local Cell = require "support.cell"
local amber = require "support.amber"
local orrery = require "orrery"
local test = require "support.test"
local vector = require "support.vector"

local simulation = {}

--- The cutoff for every small box, in nm. The test GPU compiles its kernels anew for each other one.
simulation.CUTOFF = 0.6

--- Run-file settings, by key path.
simulation.FLEXIBLE = { ["forcefield.constraints"] = "none", ["forcefield.rigid_water"] = false }
simulation.NO_TAIL = { ["forcefield.dispersion_correction"] = false }
simulation.SHIFTED = { ["forcefield.vdw_modifier"] = "potential-shift" }
simulation.LEAPFROG = { ["integrator.type"] = "leapfrog", ["integrator.timestep"] = "2 fs" }
simulation.LANGEVIN = { ["integrator.type"] = "langevin", ["integrator.timestep"] = "2 fs",
                        ["integrator.temperature"] = "300 K", ["integrator.friction"] = "5 /ps" }
simulation.THERMOSTAT = { ["thermostat.type"] = "v-rescale", ["thermostat.temperature"] = "300 K",
                          ["thermostat.tau"] = "0.1 ps" }
simulation.BAROSTAT = { ["barostat.type"] = "c-rescale", ["barostat.tau"] = "2 ps" }
simulation.MONTE_CARLO = { ["barostat.type"] = "monte-carlo", ["barostat.every"] = "10 steps" }

--- Where the work that is not under test is done.
simulation.ON_CPU = { device = "cpu", precision = "double" }

--- One table with the keys of all; later ones win.
---@param ... table
---@return table
function simulation.merge(...)
  local merged = {}
  for _, settings in ipairs { ... } do
    for key, value in pairs(settings) do merged[key] = value end
  end
  return merged
end

--- Loads a model until the end of the case, by default with seed 1 and no output, on the device under test.
---@param model Model
---@param settings? table by key path
---@param options? table as for orrery.load
function simulation.load(model, settings, options)
  local defaults = { ["run.seed"] = 1, ["forcefield.cutoff"] = model.cell and simulation.CUTOFF .. " nm" }
  return test.closing(orrery.load({ system = amber.write(model) }, simulation.merge(defaults, settings),
                                  simulation.merge({ output = false }, options)))
end

--- The model with the simulation's present positions, velocities and box.
---@param model Model
---@param sim table
---@return Model
function simulation.snapshot(model, sim)
  return model:with { positions = sim:positions(), velocities = sim:velocities(),
                      cell = model.cell and Cell.of_axes(sim:box()) }
end

--- The model after a minimization and a Langevin run, by default of 1,000 steps at 300 K.
---@param model Model
---@param settings? table
---@param steps? integer
---@return Model
function simulation.equilibrated(model, settings, steps)
  local sim = simulation.load(model, simulation.merge(simulation.LANGEVIN, settings), { device = "cpu" })
  sim:minimize()
  sim:run(steps or 1000)
  local result = simulation.snapshot(model, sim)
  for atom, position in ipairs(result.positions) do result.positions[atom] = vector.rounded(position) end
  return result
end

--- Every bit of the state.
---@param sim table
---@return string
function simulation.bits(sim) return vector.bits(sim:positions(), sim:velocities(), sim:box() or {}) end

--- Runs, and returns a series of each of sim:energy()'s values.
---@param sim table
---@param count integer of samples
---@param gap integer steps before each
---@return table<string, number[]>
function simulation.sample(sim, count, gap)
  local series = {}
  for k = 1, count do
    sim:run(gap)
    for name, value in pairs(sim:energy()) do
      series[name] = series[name] or {}
      series[name][k] = value
    end
  end
  return series
end

---@class Tolerances
---@field energy number kJ/mol, for each term
---@field virial number kJ/mol, for each component
---@field force number kJ/mol/nm, for each atom

--- What rounding explains in a sum of many terms: a part of its size, and the resolution of fixed-point forces.
---@param expected Sums|orrery.Evaluation
---@return Tolerances
function simulation.rounding(expected)
  local part, resolution = test.by_precision(4e-6, 1e-10), test.by_precision(2e-3, 1e-6)
  local rms, greatest = vector.deviation(expected.forces)
  local energy = 0
  for _, value in pairs(expected.terms) do energy = energy + math.abs(value) end
  -- A tenth of a nanometer is the usual lever of a force, in the energy and in the virial.
  local work = 0.1 * rms * #expected.forces
  return { energy = part * (energy + work) + 1e-6, virial = part * (energy + work) + 1e-6,
           force = 5 * part * greatest + resolution }
end

--- Checks the result of sim:evaluate against reference sums.
---@param actual table
---@param expected Sums|orrery.Evaluation
---@param tolerances? Tolerances rounding alone by default
function simulation.compare(actual, expected, tolerances)
  tolerances = tolerances or simulation.rounding(expected)
  local total = 0
  for name in pairs(simulation.merge(actual.terms, expected.terms)) do
    test.near("the " .. name .. " energy", actual.terms[name] or 0, expected.terms[name] or 0, tolerances.energy)
    total = total + (actual.terms[name] or 0)
  end
  test.near("the potential", actual.potential, total, 1e-9 + 1e-12 * math.abs(total))
  test.at_most("the worst force error", select(2, vector.deviation(actual.forces, expected.forces)), tolerances.force)
  for k, value in pairs(expected.virial) do
    test.near("the virial " .. k, actual.virial[k], value, tolerances.virial)
  end
end

--- Runs one list as a batch and the other one by one, and checks that each pair of twins has moved alike.
---@param together orrery.Simulation[]
---@param alone orrery.Simulation[]
---@param steps integer
function simulation.run_beside_twins(together, alone, steps)
  orrery.run(together, steps)
  for k, sim in ipairs(alone) do
    sim:run(steps)
    test.at_most("the distance from its lone twin", vector.deviation(sim:positions(), together[k]:positions()), 1e-6)
  end
end

return simulation
