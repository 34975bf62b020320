-- beads.lua: small coarse-grained molecules with constraints and virtual sites, written as GROMACS files.
local files = require "support.files"
local orrery = require "orrery"
local simulation = require "support.simulation"
local systems = require "support.systems"
local test = require "support.test"
local vector = require "support.vector"

---@class Site
---@field section string such as "virtual_sites3"
---@field line string what follows the site's own number
---@field place? fun(r: Vector[]): Vector from the positions of its molecule's atoms

---@class Molecule
---@field points Vector[] of the beads, nm
---@field masses? number[] 40 u each by default
---@field links integer[][] pairs of beads, at their distance in `points` unless a third number gives it
---@field springs? boolean the links are bonds, not constraints
---@field sites? Site[] they follow the beads
---@field more? string further sections

---@class Beads
---@field molecules Molecule[]
---@field first integer[] the atoms before each molecule
---@field positions Vector[]
---@field cell Cell
---@field velocities? Vector[]
---@field is_ideal? boolean no forces act between molecules
---@field site_element? integer
local Beads = {}
Beads.__index = Beads

local HEAD = "[ defaults ]\n1 2\n[ atomtypes ]\nB 6 40 0 A %g %g\nS %d 0 0 V %g %g\n"

local function size_of(molecule) return #molecule.points + #(molecule.sites or {}) end

local function length_of(molecule, link)
  return link[3] or vector.length(vector.minus(molecule.points[link[1]], molecule.points[link[2]]))
end

--- Puts the molecules on a grid, turned at random. The coordinates of sites are all zero.
---@param molecules Molecule[]
---@param grid Cell the space to fill
---@param counts integer[]|integer points along each edge; the molecules take turns
---@return Beads
function Beads.new(molecules, grid, counts)
  local self = setmetatable({ molecules = {}, first = {}, positions = {}, cell = grid }, Beads)
  math.randomseed(1)
  for place in systems.grid(grid, counts) do
    local molecule, axes = molecules[#self.molecules % #molecules + 1], vector.random_axes()
    table.insert(self.molecules, molecule)
    table.insert(self.first, #self.positions)
    for k = 1, size_of(molecule) do
      local point = molecule.points[k]
      table.insert(self.positions, point and vector.plus(place, vector.combine(axes, point)) or { 0, 0, 0 })
    end
  end
  return self
end

--- Sites carry charges, which the first bead cancels. No two atoms of a small molecule interact.
local function describe(molecule, name, charge)
  local sites, size = molecule.sites or {}, size_of(molecule)
  local lines = { ("[ moleculetype ]\n%s 3\n[ atoms ]"):format(name) }
  for k = 1, size do
    local is_bead = molecule.points[k] ~= nil
    local mass = is_bead and (molecule.masses and molecule.masses[k] or 40) or 0
    local own = k == 1 and -charge * #sites or is_bead and 0 or charge
    table.insert(lines, ("%d %s 1 MOL B%d 1 %g %g"):format(k, is_bead and "B" or "S", k, own, mass))
  end
  table.insert(lines, molecule.springs and "[ bonds ]" or "[ constraints ]")
  for _, link in ipairs(molecule.links) do
    local stiffness = molecule.springs and 20000 or ""
    table.insert(lines, ("%d %d 1 %.15g %s"):format(link[1], link[2], length_of(molecule, link), stiffness))
  end
  for k, site in ipairs(sites) do
    table.insert(lines, ("[ %s ]\n%d %s"):format(site.section, #molecule.points + k, site.line))
  end
  table.insert(lines, molecule.more or "")
  table.insert(lines, "[ exclusions ]")
  for i = 1, size <= 20 and size or 0 do
    for j = i + 1, size do table.insert(lines, i .. " " .. j) end
  end
  return table.concat(lines, "\n") .. "\n"
end

function Beads:topology()
  local strength = self.is_ideal and 0 or 1
  local parts, names, listing = { HEAD:format(0.3, strength, self.site_element or 0, 0.2, 0.3 * strength) }, {}, {}
  for k, molecule in ipairs(self.molecules) do
    if not names[molecule] then
      names[molecule] = "M" .. k
      table.insert(parts, describe(molecule, names[molecule], 0.2 * strength))
    end
    listing[k] = names[molecule] .. " 1\n"
  end
  return table.concat(parts) .. "[ system ]\nbeads\n[ molecules ]\n" .. table.concat(listing)
end

function Beads:coordinates()
  local lines, format = { "beads", #self.positions }, ("%16.11f"):rep(3)
  for index, molecule in ipairs(self.molecules) do
    for k = 1, size_of(molecule) do
      local atom = self.first[index] + k
      local line = ("%5dMOL  %5s%5d" .. format):format(index, "B" .. k, atom, table.unpack(self.positions[atom]))
      table.insert(lines, line .. (self.velocities and format:format(table.unpack(self.velocities[atom])) or ""))
    end
  end
  local a, b, c = table.unpack(self.cell.axes)
  table.insert(lines, ("%.15g "):rep(9):format(a[1], b[2], c[3], 0, 0, b[1], 0, c[1], c[2]))
  return table.concat(lines, "\n") .. "\n"
end

--- A copy with other fields.
---@param changes table
---@return Beads
function Beads:with(changes) return setmetatable(simulation.merge(self, changes), Beads) end

--- As simulation.load. The energy vanishes at the cutoff.
---@param settings? table
---@param options? table
function Beads:load(settings, options)
  local stem = files.new_name("beads")
  local system = { topology = files.write(stem .. ".top", self:topology()),
                   coordinates = files.write(stem .. ".gro", self:coordinates()) }
  local defaults = { ["run.seed"] = 1, ["forcefield.preset"] = "martini3", ["electrostatics.epsilon_r"] = 2,
                     ["forcefield.cutoff"] = "0.8 nm" }
  return test.closing(orrery.load({ system = system }, simulation.merge(defaults, settings),
                                  simulation.merge({ output = false }, options)))
end

--- Each molecule, with its own part of a list by atom.
---@generic T
---@param list T[]
---@return fun(): Molecule?, T[], integer
function Beads:each(list)
  local index = 0
  return function()
    index = index + 1
    local molecule, first = self.molecules[index], self.first[index]
    if molecule then return molecule, table.move(list, first + 1, first + size_of(molecule), 1, {}), first end
  end
end

--- The largest relative error of a constrained length.
---@param positions Vector[]
---@return number
function Beads:worst_length(positions)
  local errors = {}
  for molecule, r in self:each(positions) do
    for _, link in ipairs(molecule.springs and {} or molecule.links) do
      local length = vector.length(vector.minus(r[link[1]], r[link[2]]))
      table.insert(errors, { length / length_of(molecule, link) - 1, 0, 0 })
    end
  end
  return (select(2, vector.deviation(errors)))
end

--- Three for each bead, less the constraints.
---@return integer
function Beads:freedoms()
  local count = 0
  for _, molecule in ipairs(self.molecules) do
    count = count + 3 * #molecule.points - (molecule.springs and 0 or #molecule.links)
  end
  return count
end

--- A copy in which the box and every molecule's centre of mass are scaled by `factor`.
---@param factor number
---@return Beads
function Beads:scaled(factor)
  local positions, axes = {}, {}
  for molecule, r in self:each(self.positions) do
    local moment, total = { 0, 0, 0 }, 0
    for k in ipairs(molecule.points) do
      local mass = molecule.masses and molecule.masses[k] or 40
      moment, total = vector.plus(moment, r[k], mass), total + mass
    end
    for _, point in ipairs(r) do table.insert(positions, vector.plus(point, moment, (factor - 1) / total)) end
  end
  for k, axis in ipairs(self.cell.axes) do axes[k] = vector.times(factor, axis) end
  return self:with { positions = positions, cell = self.cell.of_axes(axes) }
end

return Beads
