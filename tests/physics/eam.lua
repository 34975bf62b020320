-- eam.lua: the embedded-atom method against its formulas, summed directly, and in every kind of run.
local command = require "support.command"
local files = require "support.files"
local metals = require "support.metals"
local orrery = require "orrery"
local runs = require "support.runs"
local simulation = require "support.simulation"
local test = require "support.test"
local vector = require "support.vector"

local COPPER = test.root .. "/examples/melting/copper.eam.alloy"

local function load(run, settings, options)
  return test.closing(orrery.load(run, settings, simulation.merge({ output = false }, options)))
end

local function evaluate(format, crystal, settings)
  return load({ system = metals.write_system(crystal),
                forcefield = { type = "eam", parameters = metals.write_tables(format) } }, settings):evaluate()
end

--- Rounding, and what tables of 1,000 points lose: a part in 10^8 of the energy, and in 10^7 of the forces.
local function compare(actual, expected)
  local allowed = simulation.rounding(expected)
  local energy = math.abs(expected.terms.embedding)
  simulation.compare(actual, expected,
                     { energy = allowed.energy + 1e-8 * energy, virial = allowed.virial + 1e-7 * energy,
                       force = allowed.force + 1e-7 * vector.deviation(expected.forces) })
end

local ALLOY = metals.crystal({ 1, 2, 3 }, { 1, 2, 3, 3, 1 })

test.case("a Finnis-Sinclair alloy, in a cell narrower than the cutoff and tiled into a wide one", function()
  local expected = metals.sums("fs", ALLOY, 3)
  compare(evaluate("fs", ALLOY), expected)
  compare(evaluate("fs", ALLOY, { ["system.replicate"] = { 7, 4, 3 } }), metals.tiled(expected, 84))
end)

if orrery.precision == "mixed" or not test.emulated then
  test.case("one element of a setfl file, in a wide cell", function()
    local crystal = metals.crystal({ 2, 2, 2 }, { 2 })
    compare(evaluate("setfl", crystal, { ["system.replicate"] = { 4, 4, 4 } }),
            metals.tiled(metals.sums("setfl", crystal, 2), 64))
  end)
end

test.long_case("a setfl alloy", function() compare(evaluate("setfl", ALLOY), metals.sums("setfl", ALLOY, 3)) end)

test.long_case("a wall in the densities near r = 0 costs the others no digits", function()
  local text, count = files.read(metals.write_tables("setfl")[1]):gsub("\n[234]%.0+e%+00 ", "\n1e12 ")
  test.equal("the walls", count, 3)
  local forcefield = { type = "eam", parameters = files.write("walled", text) }
  compare(load({ system = metals.write_system(ALLOY), forcefield = forcefield }):evaluate(),
          metals.sums("setfl", ALLOY, 3))
end)

test.long_case("funcfl files on different grids", function()
  compare(evaluate("funcfl", ALLOY), metals.sums("funcfl", ALLOY, 3))
end)

test.long_case("a cluster with no box", function()
  local cluster = metals.crystal({ 3, 3, 3 }, { 3, 1 })
  compare(evaluate("fs", cluster, { ["system.box"] = "none" }), metals.sums("fs", cluster, 0))
end)

test.long_case("past its table the embedding energy goes on straight", function()
  local squeezed = metals.crystal({ 1, 1, 2 }, { 3 }, 0.2)
  compare(evaluate("setfl", squeezed), metals.sums("setfl", squeezed, 4))
end)

local function copper(cells, constant, settings, options)
  return load({ system = { lattice = { type = "fcc", species = "Cu", constant = constant,
                                       cells = { cells, cells, cells } } },
                forcefield = { type = "eam", parameters = COPPER }, run = { seed = 1 } }, settings, options)
end

test.long_case("molten copper keeps its energy, with the same bits on any number of threads", function()
  local settings, bits = { integrator = { type = "leapfrog", timestep = "2 fs" }, ["run.velocities"] = "4000 K" }, {}
  for threads = 1, 2 do
    local sim = copper(4, 0.38, settings, { threads = threads })
    sim:run(200)
    local before = sim:energy()
    sim:run(1000)
    test.near("the total energy", sim:energy().total, before.total, 0.001 * before.kinetic)
    bits[threads] = simulation.bits(sim)
  end
  assert(bits[1] == bits[2], "the threads changed the bits")
end)

test.long_case("minimizing a shaken crystal brings back the perfect one", function()
  local sim = copper(3, 0.362, { ["minimizer.tolerance"] = "0.5 kJ/mol/nm" })
  local perfect, positions = sim:evaluate().potential, sim:positions()
  math.randomseed(3)
  for atom, position in ipairs(positions) do positions[atom] = vector.plus(position, vector.normal(), 0.01) end
  sim:set_positions(positions)
  assert(sim:evaluate().potential > perfect + 500, "the crystal was not shaken")
  sim:minimize()
  test.near("the energy", sim:evaluate().potential, perfect, 0.02)
end)

test.long_case("both barostats take a cold crystal to the lattice constant of least energy", function()
  local best, least = 0, math.huge
  for constant = 0.358, 0.366, 0.0001 do
    local energy = copper(1, constant):evaluate().potential
    if energy < least then best, least = constant, energy end
  end
  for _, barostat in ipairs { { type = "c-rescale", tau = "0.5 ps", compressibility = "1e-6 /bar" },
                              { type = "monte-carlo", every = "2 steps" } } do
    local sim = copper(3, 0.37, { barostat = barostat, integrator = { type = "langevin", timestep = "5 fs",
                                                                     temperature = "10 K", friction = "5 /ps" } })
    sim:run(800)
    test.near("the lattice constant under " .. barostat.type, sim:box()[1][1] / 3, best, 0.0003)
  end
end)

test.long_case("under the default cell rescaling, a metal's volume fluctuates as its bulk modulus says", function()
  local sim = copper(3, 0.363, { barostat = { type = "c-rescale", tau = "2 ps" },
                                 integrator = { type = "langevin", timestep = "10 fs", temperature = "100 K" } })
  sim:run(400)
  local volumes, mean, variance = simulation.sample(sim, 100, 40).volume, 0, 0
  for _, volume in ipairs(volumes) do mean = mean + volume / #volumes end
  for _, volume in ipairs(volumes) do variance = variance + (volume - mean) ^ 2 / #volumes end
  local function energy_at(strain) return copper(3, (mean * (1 + strain)) ^ (1 / 3) / 3):evaluate().potential end
  local stiffness = (energy_at(0.01) - 2 * energy_at(0) + energy_at(-0.01)) / (0.01 * mean) ^ 2
  test.near("the variance, of kT / U''(V)", variance * stiffness / (0.0083144626 * 100), 1, 0.6)
end)

test.long_case("biased replicas in a narrow and a wide box move as they do alone, across a swap", function()
  local together, alone = {}, {}
  for k, constant in ipairs { 0.35, 0.42 } do
    local settings = { integrator = { type = "langevin", timestep = "2 fs", temperature = 500 * k },
                       biases = { { type = "harmonic", center = 0.2 * k, k = 1e4,
                                    variable = { type = "distance", atoms = { 1, 2 } } } } }
    together[k], alone[k] = copper(3, constant, settings), copper(3, constant, settings)
  end
  for _ = 1, 2 do
    simulation.run_beside_twins(together, alone, 5)
    local embedding = together[1]:evaluate().terms.embedding
    orrery.swap(together[1], together[2])
    orrery.swap(alone[1], alone[2])
    test.near("the swapped embedding energy", together[2]:evaluate().terms.embedding, embedding, 0.02)
  end
end)

test.long_case("a run is resumed with the same bits, while its box shrinks until it is sorted anew", function()
  files.write("resumed.yaml", ([[
system: {lattice: {type: fcc, species: Cu, constant: 0.385 nm, cells: [3, 3, 6]}}
forcefield: {type: eam, parameters: %q}
integrator: {type: leapfrog, timestep: 4 fs}
thermostat: {type: nose-hoover, temperature: 900 K}
barostat: {type: c-rescale, tau: 1 ps, compressibility: 1e-6 /bar, pressure: 100000 bar}
run: {seed: 3}
outputs: [{type: energies, every: 100 steps}, {type: trajectory, file: frames.xyz, every: 300 steps}]
]]):format(COPPER))
  command.shell(runs.line("resumed", "whole", "run.steps=1250"), 0)
  for _, steps in ipairs { 230, 1250 } do command.shell(runs.line("resumed", "parts", "run.steps=" .. steps), 0) end
  runs.assert_same("parts", "whole")
  local rows = runs.rows("whole/energy.csv")
  test.at_most("the volume at step 1000, of the first", rows[11].volume / rows[1].volume, 0.85)
end)

test.finish()
