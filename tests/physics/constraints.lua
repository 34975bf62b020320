-- constraints.lua: coupled constraints, both those that fit a group and larger nets.
local Beads = require "support.beads"
local Cell = require "support.cell"
local conservation = require "support.conservation"
local orrery = require "orrery"
local reference = require "support.reference"
local simulation = require "support.simulation"
local statistics = require "support.statistics"
local test = require "support.test"
local vector = require "support.vector"

local function ring(count, radius)
  local molecule = { points = {}, links = {} }
  for k = 1, count do
    local angle = 2 * math.pi * k / count
    molecule.points[k] = { radius * math.cos(angle), radius * math.sin(angle), 0.03 * (k % 2) }
    molecule.links[k] = { k, k % count + 1 }
  end
  return molecule
end

--- Triangles that share sides, with angles of 31 and 118 degrees. Four beads make cholesterol's hinge.
local function strip(count)
  local molecule = { points = {}, links = {}, masses = {} }
  for k = 1, count do
    molecule.points[k] = { 0.075 * (k - (count + 1) / 2), 0.045 * (k % 2), 0.01 * (k // 2 % 2) }
    molecule.masses[k] = k % 3 == 0 and 72 or 24
    for before = math.max(1, k - 2), k - 1 do table.insert(molecule.links, { before, k }) end
  end
  return molecule
end

local TRIANGLE = { points = { { 0, 0, 0 }, { 0.2, 0, 0 }, { 0.05, 0.15, 0 } }, masses = { 72, 36, 54 },
                   links = { { 1, 2 }, { 2, 3 }, { 3, 1 } } }
local HEAVY_STAR = { points = { { 0.15, 0, 0 }, { 0, 0, 0 }, { -0.1, 0.1, 0 }, { 0, -0.1, 0.1 } },
                     masses = { 72, 12, 72, 72 }, links = { { 1, 2 }, { 3, 2 }, { 2, 4 } } }
local OCTAHEDRON = { points = {}, links = {}, masses = { 30, 40, 50, 60, 70, 80 } }
for k = 1, 6 do
  OCTAHEDRON.points[k] = { 0, 0, 0 }
  OCTAHEDRON.points[k][k % 3 + 1] = k > 3 and 0.12 or -0.1
  for before = 1, k - 1 do
    if k - before ~= 3 then table.insert(OCTAHEDRON.links, { before, k }) end
  end
end

local CELL = Cell.new({ 2.1, 2.15, 2.2 }, { 85, 100, 80 })
local SHAPES = { TRIANGLE, strip(4), HEAVY_STAR, ring(5, 0.13), ring(9, 0.17), strip(7), OCTAHEDRON }
local MIXTURE = Beads.new(SHAPES, CELL, 3)
local LENGTH_ERROR = test.by_precision(1.5e-6, 2e-11)
local STEP = { ["integrator.timestep"] = "10 fs" }
local DRAWN = simulation.merge(simulation.LEAPFROG, STEP, { ["run.velocities"] = "300 K" })
local COUPLED = simulation.merge(simulation.LANGEVIN, simulation.BAROSTAT, STEP,
                                 { ["barostat.every"] = "1 steps", ["barostat.coupling"] = "semi-isotropic" })

local function shaken(beads, spread)
  local positions = {}
  for atom, position in ipairs(beads.positions) do positions[atom] = vector.plus(position, vector.normal(), spread) end
  return beads:with { positions = positions }
end

test.case("rings, strips and stars keep their lengths under friction and a barostat", function()
  local sim = shaken(MIXTURE, 0.003):load(COUPLED)
  for _, steps in ipairs { 1, test.emulated and 2 or 300 } do
    sim:run(steps)
    test.at_most("the worst length", MIXTURE:worst_length(sim:positions()), LENGTH_ERROR)
  end
end)

-- A step back along the velocities, which lag by half a step, must meet the constraints too.
test.long_case("starting positions and velocities are constrained", function()
  local sim = shaken(MIXTURE, 0.01):with { is_ideal = true }:load(DRAWN)
  sim:run(0)
  local positions, velocities, earlier = sim:positions(), sim:velocities(), {}
  for atom, position in ipairs(positions) do earlier[atom] = vector.plus(position, velocities[atom], -0.01) end
  test.at_most("the worst length", MIXTURE:worst_length(positions), LENGTH_ERROR)
  test.at_most("the worst length a step before", MIXTURE:worst_length(earlier), 2e-4)
  local energy = sim:energy()
  local freedoms = 2 * energy.kinetic / (reference.BOLTZMANN * energy.temperature)
  test.near("the freedoms", freedoms, MIXTURE:freedoms() - 3, 1e-6)
  test.near("the temperature", energy.temperature, 300, 2)
end)

test.long_case("the minimizer keeps the lengths, and survives clashes", function()
  local crowded = Beads.new({ strip(4), ring(5, 0.13), ring(9, 0.17), strip(7) }, Cell.new(1.7), { 4, 4, 5 })
  test.raises(function() crowded:load():evaluate() end, "atoms overlap")
  local sim = crowded:load()
  sim:minimize()
  test.at_most("the worst length", crowded:worst_length(sim:positions()), LENGTH_ERROR)
  test.at_most("the energy", sim:evaluate().potential, 1e4)
end)

-- The mixture heats to 750 K as it condenses, and at 5 fs a ring's rare fast swing then costs energy.
test.long_case("coupled constraints conserve energy", function() conservation.check_energy(MIXTURE, "2.5 fs") end)

test.long_case("a chain of 2,500 constraints is held", function()
  local helix = { points = {}, links = {} }
  for k = 1, 2501 do
    helix.points[k] = { math.cos(k * 0.3), math.sin(k * 0.3), 0.02 * k }
    helix.links[k] = k < 2501 and { k, k + 1 } or nil
  end
  local beads = Beads.new({ helix }, Cell.new(5), 1):with { is_ideal = true }
  local sim = beads:load(simulation.merge(simulation.LANGEVIN, STEP))
  sim:run(10)
  test.at_most("the worst length", beads:worst_length(sim:positions()), LENGTH_ERROR)
end)

test.long_case("the virial of a net's constraints makes a rigid one press as its centre does", function()
  local beads = Beads.new({ OCTAHEDRON, TRIANGLE }, Cell.new(1.7), 3)
  conservation.check_pressure(beads, test.by_precision("5 fs", "0.2 fs"), test.by_precision(0.02, 1e-3))
end)

test.long_case("a gas of nets presses like single atoms, at the bath's temperature", function()
  local gas = Beads.new({ ring(6, 0.2) }, Cell.new(3), 2):with { is_ideal = true }
  local sim = gas:load(simulation.merge(simulation.LANGEVIN, STEP, { ["integrator.friction"] = "2 /ps" }))
  local series = simulation.sample(sim, 600, 25)
  statistics.agree("the pressure", statistics.mean(series.pressure),
                   reference.BAR * 8 * reference.BOLTZMANN * 300 / gas.cell.volume, 0.03)
  statistics.agree("the temperature", statistics.mean(series.temperature), 300, 0.015)
end)

test.long_case("a rigid water with unequal hydrogens is held", function()
  local water = { points = { { 0, 0, 0 }, { 0.08, 0.06, 0 }, { -0.08, 0.06, 0 } }, masses = { 16, 1, 2 }, links = {},
                  more = "[ settles ]\n1 1 0.1 0.16" }
  local sim = Beads.new({ water }, CELL, 2):load(simulation.LANGEVIN)
  sim:run(100)
  local held = Beads.new({ simulation.merge(water, { links = TRIANGLE.links }) }, CELL, 2)
  test.at_most("the worst length", held:worst_length(sim:positions()), LENGTH_ERROR)
end)

test.long_case("a step that no solver can mend stops the run, and names the atoms", function()
  for molecule, atoms in pairs { [strip(4)] = "atom %d %(B", [strip(7)] = "atom %d %(B.* and atom %d %(B" } do
    local beads = Beads.new({ molecule }, CELL, 1)
    local hot = simulation.merge(COUPLED, { ["integrator.temperature"] = "1e6 K", ["run.velocities"] = "1 K" })
    test.raises(function() beads:load(hot):run(100) end, "step %d+: the constraints on " .. atoms, "time step")
  end
end)

if orrery.device == "cpu" then
  test.case("with nets, two threads give the bits of one", function()
    local many, states = Beads.new({ ring(9, 0.17), strip(7), TRIANGLE }, Cell.new(3.6), 5), {}
    for threads = 1, 2 do
      local sim = many:load(COUPLED, { threads = threads })
      sim:run(20)
      states[threads] = simulation.bits(sim)
    end
    assert(states[1] == states[2], "the final states differ")
  end)

  local function check_refusal(molecule, more_links, ...)
    local links = table.move(molecule.links, 1, #molecule.links, #more_links + 1, more_links)
    local beads = Beads.new({ simulation.merge(molecule, { links = links }) }, CELL, 1)
    test.raises(function() beads:load(DRAWN):run(1) end, ...)
  end

  test.case("constraints that contradict or repeat each other are refused", function()
    check_refusal(HEAVY_STAR, { { 2, 1 } }, "atom 2 %(B2.*atom 1 %(B1.*twice")
    check_refusal(OCTAHEDRON, { { 1, 4 } }, "13 constraints, but 12")
    check_refusal(ring(9, 0.17), { { 1, 3, 0.3 } }, "step 0: the constraints on atom", "contradict")
    check_refusal(ring(9, 0.17), { { 1, 5, 0.05 } }, "atom 1 %(B1.*atom 5 %(B5.*nowhere near")
  end)
end

test.finish()
