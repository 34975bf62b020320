-- virtual_sites.lua: sites of every GROMACS kind, within constraint groups and outside them.
local Beads = require "support.beads"
local Cell = require "support.cell"
local conservation = require "support.conservation"
local files = require "support.files"
local orrery = require "orrery"
local reference = require "support.reference"
local simulation = require "support.simulation"
local test = require "support.test"
local vector = require "support.vector"

local plus, minus, times, unit, cross = vector.plus, vector.minus, vector.times, vector.unit, vector.cross

--- nm, or strain. No pair of these boxes is so near the cutoff, where the force jumps.
local STEP = 1e-5

local function mean(r, weights)
  local sum, total = { 0, 0, 0 }, 0
  for atom, weight in pairs(weights) do sum, total = plus(sum, r[atom], weight), total + weight end
  return times(1 / total, sum)
end

local function site(parents, line, place)
  return { section = "virtual_sites" .. parents, line = line, place = place }
end

-- The constructions of the GROMACS manual. Few start from the first atom, from which a group measures.
local ON_TRIANGLE = {
  site(1, "2 1", function(r) return r[2] end),
  site(2, "3 1 1 0.3", function(r) return mean(r, { [3] = 0.7, [1] = 0.3 }) end),
  site(2, "2 3 2 -0.05", function(r) return plus(r[2], unit(minus(r[3], r[2])), -0.05) end),
  site(3, "1 2 3 1 0.2 0.5", function(r) return mean(r, { 0.3, 0.2, 0.5 }) end),
  site(3, "3 1 2 2 0.3 -0.06", function(r)
    return plus(r[3], unit(minus(mean(r, { 0.7, 0.3 }), r[3])), -0.06)
  end),
  site(3, "2 3 1 3 110 0.08", function(r)
    local along, beyond = unit(minus(r[3], r[2])), minus(r[1], r[3])
    local across = unit(plus(beyond, along, -vector.dot(beyond, along)))
    return plus(plus(r[2], along, 0.08 * math.cos(math.rad(110))), across, 0.08 * math.sin(math.rad(110)))
  end),
  site(3, "2 1 3 4 0.2 -0.1 3", function(r)
    return plus(mean(r, { 0.2, 0.9, -0.1 }), cross(minus(r[1], r[2]), minus(r[3], r[2])), 3)
  end),
  site("n", "2 1 2 3", function(r) return mean(r, { 30, 45, 60 }) end),
}
local ON_NORMAL = site(4, "4 2 1 3 2 0.9 1.2 0.07", function(r)
  local to_j = minus(r[2], r[4])
  return plus(r[4], unit(cross(minus(times(0.9, minus(r[1], r[4])), to_j), minus(times(1.2, minus(r[3], r[4])), to_j))),
              0.07)
end)
-- Atoms 5 to 9 of a tetrahedron. The first needs the second, which needs the last three.
local NESTED = {
  site(2, "6 1 2 0.04", function(r) return plus(r[6], unit(minus(r[1], r[6])), 0.04) end),
  site("n", "3 1 1 2 2 3 3 4 1 7 2 8 3 9 1", function(r) return mean(r, { 1, 2, 3, 1, [7] = 2, [8] = 3, [9] = 1 }) end),
  ON_NORMAL, ON_TRIANGLE[7], ON_TRIANGLE[6],
}

local POINTS = { { -0.1, -0.05, 0 }, { 0.1, -0.06, 0 }, { 0.02, 0.11, -0.03 }, { 0, 0, 0.14 } }

local function tetrahedron(springs, sites)
  return { points = POINTS, masses = { 30, 45, 60, 35 }, springs = springs, sites = sites,
           links = { { 1, 2 }, { 1, 3 }, { 2, 3 }, { 1, 4 }, { 2, 4 }, { 3, 4 } } }
end

local function triangle(springs, sites)
  return { points = { table.unpack(POINTS, 1, 3) }, masses = { 30, 45, 60 }, springs = springs, sites = sites,
           links = { { 1, 2 }, { 1, 3 }, { 2, 3 } } }
end

--- A group has room for two sites on a triangle and one on a tetrahedron. With springs there are no groups.
local function every_kind(springs)
  local molecules = { tetrahedron(springs, { ON_NORMAL }), tetrahedron(springs, NESTED) }
  for k = 1, #ON_TRIANGLE, 2 do table.insert(molecules, triangle(springs, { ON_TRIANGLE[k], ON_TRIANGLE[k + 1] })) end
  return molecules
end

local CELL = Cell.new({ 1.9, 1.95, 2 }, { 85, 100, 80 })
local RIGID, FLEXIBLE = Beads.new(every_kind(false), CELL, 3), Beads.new(every_kind(true), CELL, 3)

local function check_places(beads, sim)
  local cell, positions = Cell.of_axes(sim:box()), sim:positions()
  for molecule, r, first in beads:each(positions) do
    for k = 2, #r do r[k] = plus(r[1], cell:separation(r[k], r[1])) end
    for k, each in ipairs(molecule.sites) do
      local atom = #molecule.points + k
      test.at_most("the error of site " .. first + atom, vector.length(minus(r[atom], each.place(r))),
                   test.by_precision(2e-7, 1e-13))
    end
  end
end

local function check_forces(beads, forces)
  local sim = beads:load({}, simulation.ON_CPU)
  for molecule, own, first in beads:each(forces) do
    for k = #molecule.points + 1, #own do test.equal("the force on site " .. first + k, vector.length(own[k]), 0) end
    for k = 1, first < 60 and #molecule.points or 0 do
      local direction = unit(vector.normal())
      local slope = reference.derivative(function(shift)
        local moved = { table.unpack(beads.positions) }
        moved[first + k] = plus(moved[first + k], direction, shift)
        sim:set_positions(moved)
        return sim:evaluate().potential
      end, STEP)
      test.near("the force on atom " .. first + k, vector.dot(own[k], direction), -slope, test.by_precision(0.01, 1e-3))
    end
  end
end

local function check_virial(beads, virial)
  for component, axes in pairs(reference.COMPONENTS) do
    local slope = reference.derivative(function(strain)
      local function strained(points)
        local result = {}
        for k, point in ipairs(points) do
          result[k] = { table.unpack(point) }
          result[k][axes[1]] = point[axes[1]] + strain * point[axes[2]]
        end
        return result
      end
      local sim = beads:with { cell = Cell.of_axes(strained(beads.cell.axes)) }:load({}, simulation.ON_CPU)
      sim:set_positions(strained(beads.positions))
      return sim:evaluate().potential
    end, STEP)
    test.near("virial component " .. component, virial[component], -slope, test.by_precision(0.01, 1e-3))
  end
end

for _, name in ipairs { "rigid", "flexible" } do
  local beads, case = RIGID, test.case
  if name == "flexible" then beads, case = FLEXIBLE, test.long_case end
  case("sites on " .. name .. " molecules have their places, and hand on forces and virial", function()
    local sim = beads:load()
    local result = sim:evaluate()
    check_places(beads, sim)
    check_forces(beads, result.forces)
    check_virial(beads, result.virial)
  end)

  test.long_case("sites on " .. name .. " molecules conserve energy", function()
    conservation.check_energy(beads, "2 fs")
  end)
end

test.long_case("rigid molecules with sites press as their centres do", function()
  conservation.check_pressure(RIGID, "0.1 fs", 1e-3)
end)

local COUPLED = simulation.merge(simulation.LANGEVIN, simulation.BAROSTAT, { ["barostat.every"] = "1 steps" })

test.case("sites follow every move and box, and have no velocity or degree of freedom", function()
  local sim = RIGID:load(test.emulated and simulation.LEAPFROG or COUPLED)
  sim:run(test.emulated and 3 or 300)
  check_places(RIGID, sim)
  for molecule, velocities in RIGID:each(sim:velocities()) do
    test.equal("a site's speed", vector.length(velocities[#molecule.points + 1]), 0)
  end
  if test.emulated then return end
  local energy = sim:energy()
  test.near("the freedoms", 2 * energy.kinetic / (reference.BOLTZMANN * energy.temperature), RIGID:freedoms(), 1e-6)
end)

test.long_case("sites follow the minimizer, and keep still as momentum is removed", function()
  local sim = FLEXIBLE:scaled(0.93):load(simulation.merge(simulation.LEAPFROG, simulation.THERMOSTAT,
                                                          { ["minimizer.tolerance"] = "1 kJ/mol/nm" }))
  sim:minimize()
  local forces = sim:evaluate().forces
  test.at_most("the RMS force", vector.deviation(forces), 1)
  check_places(FLEXIBLE, sim)
  sim:run(101)
  test.equal("a site's speed", vector.length(sim:velocities()[5]), 0)
end)

if orrery.device == "cpu" then
  test.case("with sites, two threads give the bits of one", function()
    local many, states = Beads.new(every_kind(true), Cell.new(3.9), 6), {}
    for threads = 1, 2 do
      local sim = many:load(COUPLED, { threads = threads })
      sim:run(20)
      states[threads] = simulation.bits(sim)
    end
    assert(states[1] == states[2], "the final states differ")
  end)

  test.case("written molecules are whole, though sites have no bonds", function()
    local folder = files.new_name("folder")
    local outputs = { { type = "coordinates", file = "a.rst7" } }
    local sim = RIGID:load(simulation.merge(simulation.LEAPFROG, { outputs = outputs }), { output = folder })
    sim:run(1)
    sim:close()
    local positions = {}
    for x, y, z in files.read(folder .. "/a.rst7"):match("^.-\n.-\n(.*)"):gmatch("(%S+)%s+(%S+)%s+(%S+)") do
      table.insert(positions, times(0.1, { tonumber(x), tonumber(y), tonumber(z) }))
    end
    for _, r in RIGID:each(positions) do
      for k = 2, #r do test.at_most("the distance from the first atom", vector.length(minus(r[k], r[1])), 0.4) end
    end
  end)

  test.case("repartitioning gives no mass to a hydrogen that is a site", function()
    local methyl = triangle(true, { site(3, "1 2 3 1 -0.2 -0.2") })
    methyl.more = "[ bonds ]\n1 4 5"
    local beads = Beads.new({ methyl }, CELL, 2):with { site_element = 1 }
    local sim = beads:load(simulation.merge(simulation.LANGEVIN, { ["system.hydrogen_mass"] = "3.024 u" }))
    test.near("the density", sim:energy().density, 8 * 135 * 1.66053907e-3 / CELL.volume, 1e-9)
  end)

  local function check_refusal(molecule, ...)
    test.raises(function() Beads.new({ molecule }, CELL, 1):load():evaluate() end, ...)
  end

  test.case("sites that have no place are refused by name", function()
    check_refusal(triangle(false, { site(2, "5 1 1 0.5"), site(2, "4 2 1 0.5") }), "site atom 4 %(B4", "cycle")
    check_refusal(simulation.merge(triangle(true), { masses = { 30, 0, 30 } }), "atom 2", "mass")
    local collapsed = simulation.merge(triangle(true, { site(3, "1 2 3 2 0.5 0.1") }),
                                      { points = { { 0, 0, 0 }, { 0, 0, 0 }, { 0, 0, 0 } } })
    check_refusal(collapsed, "step 0:", "site atom 4 %(B4", "coincide")
  end)
end

test.finish()
