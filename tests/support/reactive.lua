-- reactive.lua: small systems for ReaxFF, with the invented parameters of examples/combustion.
local files = require "support.files"
local orrery = require "orrery"
local simulation = require "support.simulation"
local test = require "support.test"
local vector = require "support.vector"

local reactive = {}

reactive.EXAMPLE = test.root .. "/examples/combustion/"
reactive.PARAMETERS = files.read(reactive.EXAMPLE .. "invented.ffield")

---@class Reactants
---@field elements string[]
---@field positions number[][] nm
---@field box? number[][]

--- The same parameters with an inner wall, low-gradient dispersion, and the triple-bond term for every pair.
---@return string
function reactive.extended_parameters()
  local head, elements, bonds, diagonals, rest =
    reactive.PARAMETERS:match("^(.-a_core\n)(.-)( 10 +! bonds.-r_pipi\n)(.-)( 14 +! angles.*)$")
  local count = 0
  elements = elements:gsub("([^\n]*\n[^\n]*\n[^\n]*\n[^\n]-) +0%.0 +0%.0 +0%.0\n", function(lines)
    count = count + 1
    return ("%s %g %g %g\n %g %g\n"):format(lines, 1.2 + count / 10, 0.02 * count, 11 + count / 2, 150 * count,
                                            1.4 + count / 10)
  end)
  return head:gsub("0%.0( +! 2 gives)", "2.0%1") .. elements .. bonds .. diagonals:gsub("\n", " 90.0\n", 2)
    :gsub("1%.06\n", "1.06 -1.0\n") .. rest
end

-- In A: ethylene, carbon monoxide, C2, carbon dioxide, two waters, hydrogen peroxide, sulfur dioxide, a lone hydrogen.
local MIXTURE = [[
C 1.0 1.0 1.0  C 2.35 1.0 1.0  H 0.4 1.9 1.1  H 0.4 0.1 0.8  H 2.9 1.9 0.7  H 2.9 0.1 1.3
C 5.0 1.0 1.0  O 6.15 1.1 1.1  C 1.0 4.0 1.2  C 2.2 4.1 1.1  O 4.2 3.6 1.5  C 5.3 4.0 1.3  O 6.3 4.6 1.6
O 1.2 1.2 4.0  H 2.15 1.3 4.1  H 1.0 2.1 4.3  O 3.9 1.4 4.2  H 4.4 0.6 4.4  H 4.3 1.9 3.5
O 1.3 4.0 4.2  O 2.7 4.2 4.3  H 1.0 4.4 5.0  H 2.9 4.8 3.6  S 5.6 3.9 4.6  O 6.7 3.0 4.5  O 5.7 5.3 5.0  H 3.4 2.8 6.3]]

--- Molecules that bring in every term, a little shaken. Their skewed box is narrower than the cutoff.
---@return Reactants
function reactive.mixture()
  local system = { elements = {}, positions = {}, box = { { 0.82, 0, 0 }, { 0.1, 0.64, 0 }, { -0.08, 0.12, 0.72 } } }
  for element, x, y, z in MIXTURE:gmatch("(%a) (%S+) (%S+) (%S+)") do
    local atom = #system.elements + 1
    system.elements[atom] = element
    system.positions[atom] = vector.plus(vector.times(0.1, { x, y, z }),
                                         { math.sin(atom), math.sin(2 * atom), math.sin(3 * atom) }, 0.002)
  end
  return system
end

--- Writes extended XYZ.
---@param system Reactants
---@return string path
function reactive.write(system)
  local function in_angstrom(v) return ("%.12f %.12f %.12f"):format(10 * v[1], 10 * v[2], 10 * v[3]) end
  local box = system.box
  local lines = { #system.elements, box and ('Lattice="%s %s %s"'):format(
    in_angstrom(box[1]), in_angstrom(box[2]), in_angstrom(box[3])) or "" }
  for atom, element in ipairs(system.elements) do
    lines[atom + 2] = element .. " " .. in_angstrom(system.positions[atom])
  end
  return files.write(files.new_name("reactants") .. ".xyz", table.concat(lines, "\n") .. "\n")
end

--- Loads a system until the end of the case, by default with seed 1 and no output, on the device under test.
---@param system Reactants
---@param settings? table by key path
---@param options? table as for orrery.load
function reactive.load(system, settings, options)
  local run = { system = { coordinates = reactive.write(system) }, run = { seed = 1 },
                forcefield = { type = "reaxff", parameters = reactive.EXAMPLE .. "invented.ffield" } }
  return test.closing(orrery.load(run, settings, simulation.merge({ output = false }, options)))
end

return reactive
