-- systems.lua: generated molecules, liquids, gases and crystals. Each system seeds the generator for itself.
local Cell = require "support.cell"
local Model = require "support.model"
local vector = require "support.vector"

local systems = {}

local function kind(name, element, mass, sigma, epsilon)
  return { name = name, element = element, mass = mass, sigma = sigma, epsilon = epsilon }
end

systems.OXYGEN = kind("OW", 8, 16, 0.315075, 0.635968) -- TIP3P
systems.WATER_HYDROGEN = kind("HW", 1, 1.008, 0, 0)
systems.CARBON = kind("C", 6, 12.01, 0.34, 0.45)
systems.NITROGEN = kind("N", 7, 14.01, 0.325, 0.7)
systems.HYDROGEN = kind("H", 1, 1.008, 0.24, 0.065)
systems.ARGON = kind("AR", 18, 39.95, 0.3405, 0.996)
systems.SODIUM = kind("NA", 11, 22.99, 0.244, 0.366)
systems.CHLORIDE = kind("CL", 17, 35.45, 0.448, 0.149)
--- An atom that feels nothing but its charge.
systems.POINT = kind("AR0", 18, 39.95, 0, 0)

local WATER_BOND, WATER_ANGLE, TETRAHEDRAL = 0.09572, math.rad(104.52), math.acos(-1 / 3)

--- Adds a TIP3P molecule, turned at random, with AMBER's three bonds.
---@param model Model
---@param place Vector
function systems.add_water(model, place)
  local axes, along, across = vector.random_axes(), math.cos(WATER_ANGLE / 2), math.sin(WATER_ANGLE / 2)
  model:begin_residue("WAT")
  local oxygen = model:add_atom(systems.OXYGEN, -0.834, place)
  for side = -1, 1, 2 do
    local arm = vector.combine(axes, { along, side * across, 0 })
    local hydrogen = model:add_atom(systems.WATER_HYDROGEN, 0.417, vector.plus(place, arm, WATER_BOND))
    model:add_term("bonds", { oxygen, hydrogen, k = 462750, rest = WATER_BOND })
  end
  model:add_term("bonds", { oxygen + 1, oxygen + 2, k = 462750, rest = 2 * WATER_BOND * across })
end

--- Every angle and torsion of a tree, and an improper on each atom with three neighbors.
local function add_bending(model, first, neighbors)
  for b = first, #model.kinds do
    local around = neighbors[b]
    for _, a in ipairs(around) do
      for _, c in ipairs(around) do
        if a < c then model:add_term("angles", { a, b, c, k = 300 + 150 * math.random(), rest = TETRAHEDRAL }) end
        for _, d in ipairs(a ~= c and b < c and neighbors[c] or {}) do
          if d ~= b then
            model:add_term("torsions", { a, b, c, d, k = math.random(), n = math.random(4), phase = 3 * math.random(),
                                         scee = 1 + math.random(), scnb = 1 + math.random() })
          end
        end
      end
    end
    if #around == 3 then
      model:add_term("torsions", { around[1], around[2], b, around[3], k = 4, n = 2, phase = math.pi })
    end
  end
end

--- Adds a neutral zigzag chain along x, with every kind of term, a little off its rest geometry.
---@param model Model
---@param place Vector of the first atom
---@param hydrogens integer[] on each heavy atom: up to 2, or 3 at an end, or 4 if it is alone
function systems.add_chain(model, place, hydrogens)
  local long, short = math.sqrt(2 / 3), math.sqrt(1 / 3)
  local first, neighbors, previous = #model.kinds + 1, {}, nil
  local function add(of, charge, position, parent, rest)
    local atom = model:add_atom(of, charge, vector.plus(position, vector.normal(), 0.002))
    neighbors[atom] = { parent }
    if parent then
      table.insert(neighbors[parent], atom)
      model:add_term("bonds", { parent, atom, k = 2.6e5 + 2e4 * math.random(), rest = rest })
    end
    return atom
  end
  model:begin_residue("CHN")
  for link, count in ipairs(hydrogens) do
    local up, charge = link % 2 == 1 and 1 or -1, 0.05 + 0.1 * math.random()
    local forward = { long, up * short, 0 }
    local arms = { { 0, -up * short, long }, { 0, -up * short, -long }, { -long, up * short, 0 }, forward }
    if previous then arms[3] = forward end
    previous = add(count == 1 and systems.NITROGEN or systems.CARBON, -count * charge, place, previous, 0.152)
    for k = 1, count do
      add(systems.HYDROGEN, charge, vector.plus(place, arms[k], 0.109), previous, 0.105 + 0.002 * k)
    end
    place = vector.plus(place, forward, 0.152)
  end
  add_bending(model, first, neighbors)
end

--- The points of a grid that fills the cell, with their indices from 0.
---@param cell Cell
---@param counts integer[]|integer
---@return fun(): Vector, integer[]
function systems.grid(cell, counts)
  if type(counts) == "number" then counts = { counts, counts, counts } end
  return coroutine.wrap(function()
    for index = 0, counts[1] * counts[2] * counts[3] - 1 do
      local at = { index % counts[1], index // counts[1] % counts[2], index // (counts[1] * counts[2]) }
      coroutine.yield(vector.combine(cell.axes, { at[1] / counts[1], at[2] / counts[2], at[3] / counts[3] }), at)
    end
  end)
end

local function has_room(model, place, distance)
  for _, other in ipairs(model.positions) do
    if vector.length(model:between(other, place)) < distance then return false end
  end
  return true
end

--- Water on a grid.
---@param per_edge integer
---@param spacing? number nm; by default that of the liquid
---@return Model
function systems.water(per_edge, spacing)
  math.randomseed(1)
  local model = Model.new(Cell.new(per_edge * (spacing or 0.312)))
  for place in systems.grid(model.cell, per_edge) do systems.add_water(model, place) end
  return model
end

--- Two chains, whose heavy atoms carry 0 to 4 hydrogens, with a sodium ion and water on a grid around them.
--- With no cell it is a droplet.
---@param cell? Cell at least 1.2 nm wide
---@param per_edge? integer
---@return Model
function systems.solution(cell, per_edge)
  math.randomseed(2)
  local model = Model.new(cell)
  systems.add_chain(model, { -0.3, 0, 0 }, { 3, 2, 1, 0, 2, 3 })
  systems.add_chain(model, { 0, 0.05, 0.55 }, { 4 })
  model:begin_residue("NA")
  model:add_atom(systems.SODIUM, 1, { 0, 0.55, 0.1 })
  local solute = model:with { positions = { table.unpack(model.positions) } }
  for place in systems.grid(cell or Cell.new(1.05), per_edge or 3) do
    if has_room(solute, place, 0.28) then systems.add_water(model, place) end
  end
  return model
end

--- Moves the last molecule, a water, so that its atom number `own` (1 to 3) lies at `place`.
---@param model Model
---@param own integer
---@param place Vector
function systems.move_last_water(model, own, place)
  local before = #model.positions - 3
  local shift = vector.minus(place, model.positions[before + own])
  for atom = before + 1, before + 3 do model.positions[atom] = vector.plus(model.positions[atom], shift) end
end

--- Atoms of one kind, a little off a grid.
---@param of Kind
---@param per_edge integer
---@param spacing number nm
---@return Model
function systems.atoms(of, per_edge, spacing)
  math.randomseed(3)
  local model = Model.new(Cell.new(per_edge * spacing))
  for place in systems.grid(model.cell, per_edge) do
    model:add_atom(of, 0, vector.plus(place, vector.normal(), 0.03 * spacing))
  end
  return model
end

--- Unit point charges of alternating sign on a grid, which in a cube is rock salt.
---@param cell Cell
---@param counts integer[]|integer
---@param disorder number the standard deviation of each coordinate, nm
---@return Model
function systems.salt(cell, counts, disorder)
  math.randomseed(4)
  local model = Model.new(cell)
  for place, at in systems.grid(cell, counts) do
    model:add_atom(systems.POINT, (-1) ^ (at[1] + at[2] + at[3]), vector.plus(place, vector.normal(), disorder))
  end
  return model
end

return systems
