-- metals.lua: a made-up embedded-atom model, its files, and its sums by the formulas. The model is in eV and angstroms.
local files = require "support.files"
local vector = require "support.vector"

local metals = {}

metals.EV = 96.48533212331
--- In the order of the tables.
metals.ELEMENTS = { "Ni", "Al", "Cu" }
local NUMBERS, MASSES = { 28, 13, 29 }, { 58.693, 26.982, 63.546 }
local CUTOFF, MOST_DENSITY, POINTS = 6, 20, 1003
local AXES = { x = 1, y = 2, z = 3 }

local function fade(r) return math.max(0, 1 - r / CUTOFF) ^ 4 end
local function embedding(element, density) return density * (0.05 * element * density - 3) end
local function charge(element, r) return (0.8 + 0.1 * element) * fade(r) end

--- Only a Finnis-Sinclair density depends on its receiver, and only a funcfl pair is a product of charges.
local function density(format, source, receiver, r)
  return (1 + source + (format == "fs" and receiver ^ 2 / 5 or 0)) * fade(r)
end
local function pair_times_r(format, first, second, r)
  if format == "funcfl" then return 27.2 * 0.529 * charge(first, r) * charge(second, r) end
  return (9 + first * second) * (3 - r) * fade(r)
end

local function add_table(lines, points, spacing, value_at)
  local row = {}
  for point = 1, points do
    row[#row + 1] = ("%.16e"):format(value_at((point - 1) * spacing))
    if #row == 5 or point == points then lines[#lines + 1], row = table.concat(row, " "), {} end
  end
end

local function grids(points)
  local density_step, distance_step = MOST_DENSITY / (points - 1), CUTOFF / (points - 5)
  local heading = ("%d %.17g %d %.17g %g"):format(points, density_step, points, distance_step, CUTOFF)
  return heading, density_step, distance_step
end

local function write_funcfl(element, points)
  local heading, density_step, distance_step = grids(points)
  local lines = { "One element", ("%d %g 3.6 fcc"):format(NUMBERS[element], MASSES[element]), heading }
  add_table(lines, points, density_step, function(x) return embedding(element, x) end)
  add_table(lines, points, distance_step, function(r) return charge(element, r) end)
  add_table(lines, points, distance_step, function(r) return density("funcfl", element, element, r) end)
  return files.write(files.new_name("element"), table.concat(lines, "\n") .. "\n")
end

--- Writes the model's files. Those of funcfl each have another grid.
---@param format "funcfl"|"setfl"|"fs"
---@param points? integer
---@return string[] paths
function metals.write_tables(format, points)
  points = points or POINTS
  if format == "funcfl" then
    return { write_funcfl(1, points), write_funcfl(2, points + 98), write_funcfl(3, points + 7) }
  end
  local heading, density_step, distance_step = grids(points)
  local lines = { "Three elements", "", "2 comments", "3 " .. table.concat(metals.ELEMENTS, " "), heading }
  for source = 1, 3 do
    lines[#lines + 1] = ("%d %g 3.6 fcc"):format(NUMBERS[source], MASSES[source])
    add_table(lines, points, density_step, function(x) return embedding(source, x) end)
    for receiver = 1, format == "fs" and 3 or 1 do
      add_table(lines, points, distance_step, function(r) return density(format, source, receiver, r) end)
    end
  end
  for first = 1, 3 do
    for second = 1, first do
      add_table(lines, points, distance_step, function(r) return pair_times_r(format, first, second, r) end)
    end
  end
  return { files.write(files.new_name("alloy"), table.concat(lines, "\n") .. "\n") }
end

---@class Crystal
---@field box number[][] nm
---@field positions number[][] nm
---@field elements integer[] places in metals.ELEMENTS

--- A shaken and sheared fcc crystal, whose atoms take turns at `elements`.
---@param cells integer[]
---@param elements integer[]
---@param constant? number nm
---@return Crystal
function metals.crystal(cells, elements, constant)
  local a = constant or 0.37
  local axes = { { a, 0, 0 }, { 0.1 * a, a, 0 }, { -0.07 * a, 0.15 * a, a } }
  local crystal = { box = {}, positions = {}, elements = {} }
  for k = 1, 3 do crystal.box[k] = vector.times(cells[k], axes[k]) end
  math.randomseed(11)
  for cell = 0, cells[1] * cells[2] * cells[3] - 1 do
    local corner = { cell % cells[1], cell // cells[1] % cells[2], cell // (cells[1] * cells[2]) }
    for _, site in ipairs { { 0, 0, 0 }, { 0.5, 0.5, 0 }, { 0.5, 0, 0.5 }, { 0, 0.5, 0.5 } } do
      local atom = #crystal.positions + 1
      crystal.positions[atom] = vector.plus(vector.combine(axes, vector.plus(corner, site)), vector.normal(), 0.04 * a)
      crystal.elements[atom] = elements[atom % #elements + 1]
    end
  end
  return crystal
end

--- Writes a LAMMPS data file whose types are the elements in reverse, and returns the section `system`.
---@param crystal Crystal
---@return table
function metals.write_system(crystal)
  local box = crystal.box
  local lines = { "A crystal", #crystal.positions .. " atoms", "3 atom types" }
  for k, axis in ipairs { "x", "y", "z" } do
    lines[#lines + 1] = ("0 %.17g %slo %shi"):format(10 * box[k][k], axis, axis)
  end
  lines[#lines + 1] = ("%.17g %.17g %.17g xy xz yz\n\nAtoms # atomic\n"):format(10 * box[2][1], 10 * box[3][1],
                                                                                10 * box[3][2])
  for atom, position in ipairs(crystal.positions) do
    lines[#lines + 1] = ("%d %d %.17g %.17g %.17g"):format(atom, 4 - crystal.elements[atom],
                                                           table.unpack(vector.times(10, position)))
  end
  return { topology = files.write(files.new_name("data"), table.concat(lines, "\n") .. "\n"), units = "metal",
           elements = { "Cu", "Al", "Ni" } }
end

--- Every ordered pair within the cutoff, over `reach` cells to each side, with d in angstroms.
local function list_pairs(crystal, reach)
  local found, side = {}, 2 * reach + 1
  for image = 0, side * side * side - 1 do
    local shift = vector.combine(crystal.box,
                                 { image % side - reach, image // side % side - reach, image // (side * side) - reach })
    for i, own in ipairs(crystal.positions) do
      for j, other in ipairs(crystal.positions) do
        local x, y, z = 10 * (own[1] - other[1] - shift[1]), 10 * (own[2] - other[2] - shift[2]),
          10 * (own[3] - other[3] - shift[3])
        local r = math.sqrt(x * x + y * y + z * z)
        if r > 0 and r < CUTOFF then found[#found + 1] = { i = i, j = j, d = { x, y, z }, r = r } end
      end
    end
  end
  return found
end

local function slope(f, x) return (f(x + 1e-5) - f(x - 1e-5)) / 2e-5 end

--- In Orrery's units. The tables play no part, except that the embedding energy goes on along their last chord.
---@param format "funcfl"|"setfl"|"fs"
---@param crystal Crystal
---@param reach integer cells to each side; 0 for no box
---@return Sums
function metals.sums(format, crystal, reach)
  local near, elements, densities, slopes = list_pairs(crystal, reach), crystal.elements, {}, {}
  local sums = { terms = { pair = 0, embedding = 0 }, forces = {},
                 virial = { xx = 0, yy = 0, zz = 0, xy = 0, xz = 0, yz = 0 } }
  for _, pair in ipairs(near) do
    densities[pair.i] = (densities[pair.i] or 0) + density(format, elements[pair.j], elements[pair.i], pair.r)
  end
  for atom, element in ipairs(elements) do
    local within = math.min(densities[atom], MOST_DENSITY)
    local sloped_at = within < MOST_DENSITY and within or MOST_DENSITY * (1 - 0.5 / (POINTS - 1))
    slopes[atom], sums.forces[atom] = slope(function(x) return embedding(element, x) end, sloped_at), { 0, 0, 0 }
    sums.terms.embedding = sums.terms.embedding +
      metals.EV * (embedding(element, within) + slopes[atom] * (densities[atom] - within))
  end
  for _, pair in ipairs(near) do
    local own, other, d = elements[pair.i], elements[pair.j], pair.d
    local function half(r) return pair_times_r(format, own, other, r) / r / 2 end
    local function share(r) return half(r) + slopes[pair.i] * density(format, other, own, r) end
    local push = -metals.EV * slope(share, pair.r) / pair.r
    sums.terms.pair = sums.terms.pair + metals.EV * half(pair.r)
    sums.forces[pair.i] = vector.plus(sums.forces[pair.i], d, 10 * push)
    sums.forces[pair.j] = vector.plus(sums.forces[pair.j], d, -10 * push)
    for axes, value in pairs(sums.virial) do
      sums.virial[axes] = value + push * d[AXES[axes:sub(1, 1)]] * d[AXES[axes:sub(2)]]
    end
  end
  return sums
end

--- The sums of `copies` of a cell.
---@param sums Sums|orrery.Evaluation
---@param copies integer
---@return Sums
function metals.tiled(sums, copies)
  local tiled = { potential = sums.potential and copies * sums.potential, terms = {}, forces = {}, virial = {} }
  for name, value in pairs(sums.terms) do tiled.terms[name] = copies * value end
  for axes, value in pairs(sums.virial) do tiled.virial[axes] = copies * value end
  for atom = 1, copies * #sums.forces do tiled.forces[atom] = sums.forces[(atom - 1) % #sums.forces + 1] end
  return tiled
end

return metals
