-- charmm.lua: writes CHARMM structure and coordinate files, and measures their geometry. Lengths are in angstroms.
local files = require "support.files"
local vector = require "support.vector"

local charmm = {}

charmm.KCAL = 4.184
--- In kcal Å/mol/e^2.
charmm.COULOMB = 1389.3545764438198 / charmm.KCAL

---@class Structure: { [integer]: { type: string, charge: number?, mass: number?, at: Vector } }
---@field bonds? integer[] like the next four, the atoms of all terms in a row
---@field angles? integer[]
---@field dihedrals? integer[]
---@field impropers? integer[]
---@field cross_terms? integer[]
---@field exclusions? table<integer, integer[]> by atom
---@field lone_pairs? { [integer]: integer, values: number[] }[] the lone pair, then its hosts
---@field flags? string of the psf's first line

local function rows(numbers, width)
  local text = {}
  for k, number in ipairs(numbers) do
    text[k] = ("%" .. width .. "d"):format(number) .. ((k % 8 == 0 or k == #numbers) and "\n" or "")
  end
  return table.concat(text)
end

local function append(list, more) table.move(more, 1, #more, #list + 1, list) end

---@param structure Structure
---@return string
function charmm.psf(structure)
  local flags = structure.flags or "EXT CMAP XPLOR"
  local width = flags:find("EXT") and 10 or 8
  local text = { ("PSF %s\n\n%8d !NTITLE\n* Made by the tests! \n"):format(flags, 1) }
  local function section(name, counts, body)
    text[#text + 1] = ("\n%s !%s\n%s"):format(rows(counts, width):sub(1, -2), name, body)
  end

  local atoms, partners, ends = {}, {}, {}
  local layout = width == 10 and "%10d %-8s %-8s %-8s %-8s %-6s %14.6f%14.4f%8d%s\n"
    or "%8d %-4s %-4s %-4s %-4s %-4s %14.6f%14.4f%8d%s\n"
  for number, atom in ipairs(structure) do
    atoms[number] = layout:format(number, "SEG", "7A", "MOL", "A" .. number, atom.type, atom.charge or 0,
                                  atom.mass or 12.011, 0, flags:find("CHEQ") and "   0.00000     -0.301140E-02" or "")
    append(partners, structure.exclusions and structure.exclusions[number] or {})
    ends[number] = #partners
  end
  section("NATOM", { #structure }, table.concat(atoms))
  for _, list in ipairs { { "NBOND: bonds", "bonds", 2 }, { "NTHETA: angles", "angles", 3 },
                          { "NPHI: dihedrals", "dihedrals", 4 }, { "NIMPHI: impropers", "impropers", 4 } } do
    local numbers = structure[list[2]] or {}
    section(list[1], { #numbers // list[3] }, rows(numbers, width))
  end
  section("NDON: donors", { 1 }, rows({ 1, 0 }, width))
  section("NNB", { #partners }, rows(partners, width) .. "\n" .. rows(ends, width))
  section("NGRP NST2", { 1, 0 }, rows({ 0, 0, 0 }, width))

  local lines, hosts = {}, {}
  for k, pair in ipairs(structure.lone_pairs or {}) do
    lines[k] = ("%10d%10d   F%14.6f%14.6f%14.6f\n"):format(#pair - 1, #hosts + 1, table.unpack(pair.values))
    append(hosts, pair)
  end
  section("NUMLP NUMLPH", { #lines, #hosts }, table.concat(lines) .. rows(hosts, width))
  section("NCRTERM: cross-terms", { #(structure.cross_terms or {}) // 8 }, rows(structure.cross_terms or {}, width))
  return table.concat(text)
end

---@param structure Structure
---@param is_normal? boolean five decimals in place of ten
---@return string
function charmm.crd(structure, is_normal)
  local text = { "* Made by the tests\n*\n" .. (is_normal and "%5d\n" or "%10d  EXT\n"):format(#structure) }
  local layout = is_normal and "%5d%5d %-4s %-4s%10.5f%10.5f%10.5f %-4s %-4s%10.5f\n"
    or "%10d%10d  %-8s  %-8s%20.10f%20.10f%20.10f  %-8s  %-8s%20.10f\n"
  for number, atom in ipairs(structure) do
    local x, y, z = table.unpack(atom.at)
    text[number + 1] = layout:format(number, 1, "MOL", "A" .. number, x, y, z, "SEG", "7A", 0)
  end
  return table.concat(text)
end

--- Writes the files, and returns the `system` section of a run file.
---@param structure Structure
---@param ... string the text of each parameter file
---@return { topology: string, coordinates: string, parameters: string[] }
function charmm.write(structure, ...)
  local stem, paths = files.new_name("charmm"), {}
  for k, text in ipairs { ... } do paths[k] = files.write(("%s-%d.prm"):format(stem, k), text) end
  return { topology = files.write(stem .. ".psf", charmm.psf(structure)),
           coordinates = files.write(stem .. ".crd", charmm.crd(structure)), parameters = paths }
end

--- The distance of two points, the angle of three or the dihedral of four, in radians and with IUPAC's sign.
---@param a Vector
---@param b Vector
---@param c? Vector
---@param d? Vector
---@return number
function charmm.measure(a, b, c, d)
  local first = vector.minus(b, a)
  if not c then return vector.length(first) end
  local second = vector.minus(c, b)
  if not d then return math.acos(-vector.dot(vector.unit(first), vector.unit(second))) end
  local far = vector.cross(second, vector.minus(d, c))
  return math.atan(vector.length(second) * vector.dot(first, far), vector.dot(vector.cross(first, second), far))
end

--- Lennard-Jones with its minimum of -`depth` at `rmin`.
---@param depth number
---@param rmin number
---@param r number
---@return number
function charmm.well(depth, rmin, r) return depth * ((rmin / r) ^ 12 - 2 * (rmin / r) ^ 6) end

--- The periodic cubic spline through cos(n x + phase) at `size` points. Its B-spline weights are the same wave, scaled.
local function wave(size, n, phase, x)
  local step, sum = 2 * math.pi / size, 0
  for knot = -size, 2 * size do
    local at = knot * step - math.pi
    local t = math.abs(x - at) / step
    sum = sum + math.cos(n * at + phase) * (math.max(0, 2 - t) ^ 3 - 4 * math.max(0, 1 - t) ^ 3) / 6
  end
  return sum * 3 / (2 + math.cos(n * step))
end

--- A CMAP surface with no symmetry, in kcal/mol: the exact bicubic spline through its own grid of `size` x `size`.
---@param size integer
---@param phi number
---@param psi number
---@return number
function charmm.surface(size, phi, psi)
  return 2 * wave(size, 1, 0.3, phi) * wave(size, 2, 1.1, psi) + wave(size, 1, 2, psi)
end

--- That grid, from -180 degrees with psi running fastest.
---@param size integer
---@return number[]
function charmm.grid(size)
  local values = {}
  for k = 0, size * size - 1 do
    values[k + 1] = charmm.surface(size, math.pi * (2 * (k // size) / size - 1), math.pi * (2 * (k % size) / size - 1))
  end
  return values
end

return charmm
