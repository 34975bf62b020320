-- gromacs_terms.lua: the bonded functions, restraints and reaction field of GROMACS against their formulas.
local files = require "support.files"
local gromacs = require "support.gromacs"
local reference = require "support.reference"
local simulation = require "support.simulation"
local test = require "support.test"
local vector = require "support.vector"

local cos, sin, rad, abs = math.cos, math.sin, math.rad, math.abs
local INERT = "[ defaults ]\n1 1\n[ atomtypes ]\nB 72 0 A 0 0"
local EDGE, BOX = 2, "2 2 2"
local CHAIN = { { 0.1, 0.2, 0.3 }, { 0.23, 0.25, 0.31 }, { 0.28, 0.38, 0.36 }, { 0.42, 0.37, 0.42 } }

--- The first distance, both angles and the dihedral of four points.
local function measure(points)
  local a, b, c = vector.minus(points[2], points[1]), vector.minus(points[3], points[2]),
                  vector.minus(points[4], points[3])
  local function angle(u, v) return math.acos(-vector.dot(vector.unit(u), vector.unit(v))) end
  local m, n = vector.cross(a, b), vector.cross(b, c)
  return { r = vector.length(a), theta = angle(a, b), next_theta = angle(b, c),
           phi = math.atan(vector.length(b) * vector.dot(a, n), vector.dot(m, n)) }
end

local function series(x, coefficients)
  local sum = 0
  for n, coefficient in ipairs(coefficients) do sum = sum + coefficient * x ^ (n - 1) end
  return sum
end

local function restricted(x, rest, k) return k / 2 * (cos(x) - cos(rad(rest))) ^ 2 / sin(x) ^ 2 end

-- The directive, what follows the atoms on its line, the energy's name and its formula. In CHAIN, r is 0.14 nm and
-- phi is 151 degrees.
local FUNCTIONS = {
  { "bonds", "1 0.15 2e4", "bond", function(g) return 1e4 * (g.r - 0.15) ^ 2 end },
  { "bonds", "2 0.15 8e5", "bond", function(g) return 2e5 * (g.r ^ 2 - 0.15 ^ 2) ^ 2 end },
  { "bonds", "3 0.15 90 20", "bond", function(g) return 90 * (1 - math.exp(-20 * (g.r - 0.15))) ^ 2 end },
  { "bonds", "6 0.2 500", "bond", function(g) return 250 * (g.r - 0.2) ^ 2 end },
  { "bonds", "7 0.3 400", "bond", function(g) return -200 * 0.09 * math.log(1 - g.r ^ 2 / 0.09) end },
  { "bonds", "10 0.2 0.3 0.4 600", "restraint", function(g) return 300 * (g.r - 0.2) ^ 2 end },
  { "bonds", "10 0.1 0.3 0.4 600", "restraint", function() return 0 end },
  { "bonds", "10 0 0.1 0.4 600", "restraint", function(g) return 300 * (g.r - 0.1) ^ 2 end },
  { "bonds", "10 0 0.05 0.1 600", "restraint", function(g) return 300 * 0.05 * (2 * g.r - 0.15) end },
  { "angles", "2 100 45", "angle", function(g) return 22.5 * (cos(g.theta) - cos(rad(100))) ^ 2 end },
  { "angles", "6 100 1 2 3 4 5", "angle", function(g) return series(g.theta - rad(100), { 1, 2, 3, 4, 5 }) end },
  { "angles", "10 100 25", "angle", function(g) return restricted(g.theta, 100, 25) end },
  { "dihedrals", "3 1 2 3 4 5 6", "torsion", function(g) return series(-cos(g.phi), { 1, 2, 3, 4, 5, 6 }) end },
  { "dihedrals", "5 1 2 3 4", "torsion", function(g)
    return (1 + cos(g.phi) + 2 * (1 - cos(2 * g.phi)) + 3 * (1 + cos(3 * g.phi)) + 4 * (1 - cos(4 * g.phi))) / 2
  end },
  { "dihedrals", "10 110 3", "torsion", function(g) return restricted(g.phi, 110, 3) end },
  { "dihedrals", "11 7 1 2 3 4 5", "torsion", function(g)
    return 7 * (sin(g.theta) * sin(g.next_theta)) ^ 3 * series(cos(g.phi), { 1, 2, 3, 4, 5 })
  end },
  { "dihedral_restraints", "1 -120 10 50", "restraint", function(g)
    return 25 * (abs((g.phi - rad(-120) + math.pi) % (2 * math.pi) - math.pi) - rad(10)) ^ 2
  end },
}
local ARITY = { bonds = 2, angles = 3, dihedrals = 4, dihedral_restraints = 4 }

local function expect_forces(forces, first, points, energy_at)
  for atom, point in ipairs(points) do
    for axis = 1, 3 do
      local slope = reference.derivative(function(shift)
        local moved = { table.unpack(points) }
        moved[atom] = { table.unpack(point) }
        moved[atom][axis] = point[axis] + shift
        return energy_at(moved)
      end, 1e-5)
      test.near("the force on atom " .. first + atom, forces[first + atom][axis], -slope,
                test.by_precision(2e-3, 1e-5) + test.by_precision(3e-5, 1e-6) * abs(slope))
    end
  end
end

--- The xx component, from a uniform strain along x.
local function virial_of(points, energy_at)
  return -reference.derivative(function(strain)
    local stretched = {}
    for k, point in ipairs(points) do stretched[k] = { point[1] * (1 + strain), point[2], point[3] } end
    return energy_at(stretched)
  end, 1e-5)
end

test.case("every bonded function, each on a chain of its own", function()
  local atoms, positions, sections, energies, virial = {}, {}, {}, {}, 0
  for _, entry in ipairs(FUNCTIONS) do
    local numbers = {}
    for k, point in ipairs(CHAIN) do
      atoms[#atoms + 1], positions[#atoms + 1] = "B", vector.plus(point, { 0, 0, 0.1 * (#atoms // 4) })
      numbers[k] = #atoms
    end
    local listed = table.concat(numbers, " ", 1, ARITY[entry[1]])
    sections[#sections + 1] = ("[ %s ]\n%s %s"):format(entry[1], listed, entry[2])
    energies[entry[3]] = (energies[entry[3]] or 0) + entry[4](measure(CHAIN))
    virial = virial + virial_of(CHAIN, function(points) return entry[4](measure(points)) end)
  end
  local top = gromacs.top(INERT, atoms, table.concat(sections, "\n"))
  local result = gromacs.load(top, gromacs.gro(positions, BOX), gromacs.reaction_field(2, 60)):evaluate()
  for name, energy in pairs(energies) do test.near(name, result.terms[name], energy, test.by_precision(5e-4, 1e-7)) end
  test.near("the virial", result.virial.xx, virial, test.by_precision(2e-3, 1e-5))
  for k, entry in ipairs(FUNCTIONS) do
    expect_forces(result.forces, 4 * k - 4, CHAIN, function(points) return entry[4](measure(points)) end)
  end
end)

-- What follows the atom on its line, and the energy of a displacement of about (0.12, -0.05, 0.2).
local RESTRAINTS = {
  { "1 1000 0 300", function(d) return 500 * d[1] ^ 2 + 150 * d[3] ^ 2 end },
  { "2 1 0.1 400", function(d) return 200 * (vector.length(d) - 0.1) ^ 2 end },
  { "2 1 0.3 400", function() return 0 end },
  { "2 1 -0.3 400", function(d) return 200 * (vector.length(d) - 0.3) ^ 2 end },
  { "2 8 0.1 400", function(d) return 200 * (vector.length { d[1], d[2], 0 } - 0.1) ^ 2 end },
  { "2 5 0.15 400", function(d) return 200 * (d[3] - 0.15) ^ 2 end },
}
local DISPLACEMENT = { 0.12, -0.05, 0.2 }

--- The topology, and the references, which lie so that the displacement crosses two faces of the box.
local function restrained_beads()
  local atoms, references, lines = {}, {}, { "[ position_restraints ]" }
  for k, entry in ipairs(RESTRAINTS) do
    atoms[k], references[k], lines[k + 1] = "B", { 1.95, 0.02, 0.25 * k }, k .. " " .. entry[1]
  end
  return gromacs.top(INERT, atoms, table.concat(lines, "\n")), references
end

local function expect_restraints(result)
  local energy, virial = 0, 0
  for k, entry in ipairs(RESTRAINTS) do
    local function energy_at(points) return entry[2](points[1]) end
    energy = energy + entry[2](DISPLACEMENT)
    virial = virial + virial_of({ DISPLACEMENT }, energy_at)
    expect_forces(result.forces, k - 1, { DISPLACEMENT }, energy_at)
  end
  test.near("the energy", result.terms.restraint, energy, test.by_precision(1e-4, 1e-7))
  test.near("the virial", result.virial.xx, virial, test.by_precision(1e-4, 1e-6))
end

test.case("position restraints act across the boundary, and their references scale with the box", function()
  local top, references = restrained_beads()
  local positions, in_larger_box = {}, {}
  for k, place in ipairs(references) do
    positions[k], in_larger_box[k] = vector.plus(place, DISPLACEMENT), vector.times(1.5, place)
    for axis = 1, 3 do positions[k][axis] = positions[k][axis] % EDGE end
  end
  local file = files.write("reference.gro", gromacs.gro(in_larger_box, "3 3 3"))
  local settings = simulation.merge(gromacs.reaction_field(2, 60), { ["system.restraint_reference"] = file })
  expect_restraints(gromacs.load(top, gromacs.gro(positions, BOX), settings):evaluate())
end)

test.long_case("with no box and no file of references, restraints hold atoms to where they began", function()
  local top, places = restrained_beads()
  local sim = gromacs.load(top, gromacs.gro(places))
  for k, place in ipairs(places) do places[k] = vector.plus(place, DISPLACEMENT) end
  sim:set_positions(places)
  expect_restraints(sim:evaluate())
end)

test.long_case("a restrained atom keeps its place in a box that a barostat shrinks", function()
  local settings = simulation.merge(gromacs.reaction_field(1, 0), simulation.LANGEVIN, simulation.BAROSTAT,
                                    { ["barostat.pressure"] = "2000 bar", ["integrator.temperature"] = "1 K" })
  local top = gromacs.top(INERT, { "B", "B" }, "[ position_restraints ]\n1 1 1e4 1e4 1e4")
  local sim = gromacs.load(top, gromacs.gro({ { 1.5, 1.5, 1.5 }, { 0.5, 0.5, 0.5 } }, BOX), settings)
  sim:run("10 ps")
  local edge = sim:box()[1][1]
  test.at_most("the box's edge", edge, 0.9 * EDGE)
  test.near("the atom's x", sim:positions()[1][1], 0.75 * edge, 0.005)
end)

for _, medium in ipairs { { 2, 60, case = test.case }, { 15, 0, case = test.long_case } } do
  local inside, outside = medium[1], medium[2]
  medium.case(("a reaction field with permittivities %g and %g"):format(inside, outside), function()
    local cutoff, charges = simulation.CUTOFF, { 1, -0.4, 0.7, -0.9 }
    local k = outside == 0 and 0.5 / cutoff ^ 3 or (outside - inside) / (2 * outside + inside) / cutoff ^ 3
    local c = 1 / cutoff + k * cutoff ^ 2
    -- Atoms 1 and 2 are excluded, and a 1-4 pair. The fourth is beyond the cutoff of all but the third.
    local function energy_at(points)
      local sum = 0
      for i, first in ipairs(points) do
        sum = sum - c / 2 * charges[i] ^ 2
        for j = i + 1, #points do
          local r = vector.length(vector.minus(first, points[j]))
          if r < cutoff then sum = sum + charges[i] * charges[j] * ((j == 2 and 0.8 or 1) / r + k * r ^ 2 - c) end
        end
      end
      return gromacs.COULOMB / inside * sum
    end
    local points = { CHAIN[1], CHAIN[2], CHAIN[4], { 0.9, 0.5, 0.5 } }
    local top = gromacs.top("[ defaults ]\n1 1 yes 1 0.8\n[ atomtypes ]\nB 72 0 A 0 0",
                            { "B 1", "B -0.4", "B 0.7", "B -0.9" }, "[ pairs ]\n1 2\n[ exclusions ]\n1 2")
    local result = gromacs.load(top, gromacs.gro(points, BOX), gromacs.reaction_field(inside, outside)):evaluate()
    test.near("the energy", result.terms.coulomb, energy_at(points), test.by_precision(5e-4, 1e-7))
    expect_forces(result.forces, 0, points, energy_at)
  end)
end

test.finish()
