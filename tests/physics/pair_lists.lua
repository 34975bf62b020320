-- pair_lists.lua: cluster lists against brute force, on random atoms in boxes of many shapes.
-- The pair term is a pure repulsion of 1 kJ/mol/nm at the cutoff, so one pair lost or doubled shows on both its atoms.
local Cell = require "support.cell"
local Model = require "support.model"
local reference = require "support.reference"
local simulation = require "support.simulation"
local systems = require "support.systems"
local test = require "support.test"
local vector = require "support.vector"

local CUTOFF = simulation.CUTOFF
local CLOSEST = 0.16 -- nm; nearer pairs would hide the farthest in their rounding
local SEEDS = test.emulated and 1 or 3

local function fractions() return { math.random(), math.random(), math.random() } end
local function anywhere(cell) return vector.combine(cell.axes, fractions()) end

local function on_faces(cell)
  local place = fractions()
  for _ = 1, math.random(3) do place[math.random(3)] = ({ 0, 1, -1e-8, 0.5 })[math.random(4)] end
  return vector.combine(cell.axes, place)
end

local function far_outside(cell) return vector.plus(vector.times(60, anywhere(cell)), { -40, -40, -40 }) end
local function in_slab(cell) return vector.combine(cell.axes, { math.random(), math.random(), math.random() / 12 }) end
local function in_droplet() return vector.times(0.8 * math.random() ^ (1 / 3), vector.unit(vector.normal())) end

--- Also keeps pairs off the cutoff itself, where rounding decides.
local function fits(model, place)
  for _, other in ipairs(model.positions) do
    local distance = vector.length(model.cell:separation(other, place))
    if distance < CLOSEST or math.abs(distance - CUTOFF) < 1e-5 then return false end
  end
  return true
end

--- Every fifth atom has no pair term, and atoms exclude some of the three before them, however far away.
local function scatter(cell, count, draw)
  local model = Model.new(cell)
  model.overrides["AR AR"] = { 0, -CUTOFF ^ 7 / 6 }
  while #model.kinds < count do
    local place = draw(cell)
    if fits(model, place) then
      local atom = model:add_atom(#model.kinds % 5 == 4 and systems.POINT or systems.ARGON, 0, place)
      if atom > 3 and math.random() < 0.5 then model:exclude { atom - math.random(3), atom } end
    end
  end
  return model
end

local function check(sim, model)
  local expected = reference.evaluate(model, { cutoff = CUTOFF })
  local tolerances = simulation.rounding(expected)
  test.at_most("the tolerance, as a part of the weakest pair's force", tolerances.force, 0.7)
  simulation.compare(sim:evaluate(), expected, tolerances)
end

local function random_cell()
  while true do
    local angles = vector.plus({ 65, 65, 65 }, fractions(), 50)
    for k = 1, 3 do angles[k] = math.floor(angles[k]) end
    local cell = Cell.new({ math.random(13, 30) / 10, math.random(13, 30) / 10, math.random(13, 30) / 10 }, angles)
    if cell:width() > 2 * CUTOFF then return cell end
  end
end

for _, shape in ipairs {
  { "a rectangular box", Cell.new { 1.5, 2.1, 2.6 }, 400 },
  { "a skewed box", Cell.new({ 1.9, 2, 2.4 }, { 70, 110, 65 }), 350 },
  { "a box skewed by more than half an edge", Cell.new({ 2.4, 3.1, 1.6 }, { 90, 90, 35 }), 300 },
  { "a truncated octahedron", Cell.new(2, Cell.OCTAHEDRON), 300 },
  { "a rhombic dodecahedron", Cell.new(2, { 60, 60, 90 }), 300 },
  { "a cube exactly twice the cutoff wide", Cell.new(2 * CUTOFF), 130 },
  { "an octahedron barely twice the cutoff wide", Cell.new(1.4697, Cell.OCTAHEDRON), 150 },
  { "a box long in x", Cell.new { 12, 1.25, 1.3 }, 400 },
  { "a box long in z", Cell.new { 1.25, 1.3, 12 }, 400 },
  { "a dilute gas", Cell.new(9), 300 },
  { "a few atoms in a vast box", Cell.new(60), 12, in_droplet },
  { "a slab", Cell.new { 2.2, 2.2, 8 }, 200, in_slab },
  { "a droplet across a corner", Cell.new(7), 200, in_droplet },
  { "atoms on faces, edges and corners", Cell.new({ 1.6, 1.7, 1.8 }, { 90, 100, 90 }), 150, on_faces },
  { "atoms far outside the box", Cell.new { 1.5, 1.75, 2 }, 200, far_outside },
  { "one atom", Cell.new(1.3), 1 },
  { "two atoms", Cell.new(1.2), 2 },
  { "nine atoms", Cell.new(1.2), 9 },
} do
  test.case(shape[1], function()
    for seed = 1, SEEDS do
      math.randomseed(seed)
      local model = scatter(shape[2], shape[3], shape[4] or anywhere)
      check(simulation.load(model, simulation.NO_TAIL), model)
    end
  end)
end

test.case("random boxes and densities", function()
  for seed = 1, 6 * SEEDS do
    math.randomseed(seed)
    local cell = random_cell()
    local model = scatter(cell, math.random(math.min(300, math.floor(60 * cell.volume))), anywhere)
    check(simulation.load(model, simulation.NO_TAIL), model)
  end
end)

test.case("rows grow when a gas is gathered into a clump", function()
  math.randomseed(1)
  local cell = Cell.new(9)
  local gas = scatter(cell, 260, anywhere)
  local sim = simulation.load(gas, simulation.NO_TAIL)
  for _, model in ipairs { gas, gas:with { positions = scatter(cell, 260, in_droplet).positions }, gas } do
    sim:set_positions(model.positions)
    check(sim, model)
  end
end)

test.finish()
