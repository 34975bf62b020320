-- extra_terms.lua: a small mixture for the items of forcefield.terms, and their sums from energy formulas alone.
local Cell = require "support.cell"
local Model = require "support.model"
local reference = require "support.reference"
local simulation = require "support.simulation"
local systems = require "support.systems"
local vector = require "support.vector"

local extra = {}

--- 64 uncharged atoms in a skewed box. Odd ones are argon (type AR) and even ones carbon (type C).
---@return Model
function extra.mixture()
  math.randomseed(11)
  local model = Model.new(Cell.new({ 1.45, 1.5, 1.55 }, { 80, 100, 85 }))
  for place in systems.grid(model.cell, 4) do
    model:add_atom(#model.positions % 2 == 0 and systems.ARGON or systems.CARBON, 0,
                   vector.plus(place, vector.normal(), 0.015))
  end
  return model
end

--- Loads a model with these items, no tail and no constraints.
---@param model Model
---@param items table[]
---@param settings? table by key path
---@param options? table as for orrery.load
function extra.load(model, items, settings, options)
  local own = { ["forcefield.terms"] = items }
  return simulation.load(model, simulation.merge(simulation.FLEXIBLE, simulation.NO_TAIL, own, settings), options)
end

--- Adds the energy of a distance, with its force by finite differences.
---@param sums Sums
---@param model Model
---@param name string
---@param atoms integer[]
---@param energy fun(r: number): number
function extra.add_distance(sums, model, name, atoms, energy)
  local apart = model:separation(atoms[1], atoms[2])
  local r = vector.length(apart)
  sums:add_pair(name, atoms, apart, energy(r), reference.derivative(function(d) return energy(r + d) end, 3e-5))
end

--- Adds `energy` for every pair within the cutoff that is not excluded.
---@param sums Sums
---@param model Model
---@param name string
---@param energy fun(r: number, first: integer, second: integer): number
---@param cutoff? number
---@return Sums
function extra.add_pairs(sums, model, name, energy, cutoff)
  for first = 1, #model.positions do
    for second = first + 1, #model.positions do
      if vector.length(model:separation(first, second)) < (cutoff or simulation.CUTOFF)
          and not model.excluded[first][second] then
        extra.add_distance(sums, model, name, { first, second }, function(r) return energy(r, first, second) end)
      end
    end
  end
  return sums
end

--- The model's own Lennard-Jones energy, as a function for `add_pairs`.
---@param model Model
---@return fun(r: number, first: integer, second: integer): number
function extra.lennard_jones(model)
  return function(r, first, second)
    local c12, c6 = model:lennard_jones(model.kinds[first], model.kinds[second])
    return c12 / r ^ 12 - c6 / r ^ 6
  end
end

--- The model's own sums, as `load` sets it up.
---@param model Model
---@return Sums
function extra.own_sums(model) return reference.evaluate(model, { cutoff = model.cell and simulation.CUTOFF }) end

--- CSV text of a function at the given distances.
---@param energy fun(r: number): number
---@param count integer
---@param distance fun(part: number): number of a part from 0 to 1
---@return string
function extra.table_text(energy, count, distance)
  local lines = { "r (A),energy (kcal/mol)" }
  for k = 0, count do
    local r = distance(k / count)
    lines[k + 2] = ("%.15g,%.15g"):format(10 * r, energy(r) / 4.184)
  end
  return table.concat(lines, "\n") .. "\n"
end

return extra
