-- stillinger_weber.lua: the three-body force against its formula, summed directly.
local orrery = require "orrery"
local simulation = require "support.simulation"
local test = require "support.test"
local vector = require "support.vector"

local MODELS = { silicon = { epsilon = 2.1683 * 96.48533212331, sigma = 0.20951, lambda = 21, constant = 0.5431 },
                 mw = { epsilon = 6.189 * 4.184, sigma = 0.23925, lambda = 23.15, constant = 0.6 } }

local function load(model, item, settings, options)
  local run = { system = { lattice = { type = "diamond", species = "Si", constant = MODELS[model].constant,
                                       cells = { 2, 2, 2 } } },
                forcefield = { cutoff = 0.44,
                               terms = { simulation.merge({ type = "stillinger-weber", model = model }, item) } },
                run = { seed = 1 } }
  return test.closing(orrery.load(run, settings, simulation.merge({ output = false }, options)))
end

local function energy_of(c, positions, members)
  local edge, energy = 2 * c.constant, 0
  for i = 1, members do
    local arms = {}
    for j = 1, members do
      local d = vector.minus(positions[j], positions[i])
      for k = 1, 3 do d[k] = (d[k] + edge / 2) % edge - edge / 2 end
      local s = vector.length(d) / c.sigma
      if j ~= i and s < 1.8 then
        local arm = { unit = vector.unit(d), g = math.exp(1.2 / (s - 1.8)) }
        energy = energy + 7.049556277 * (0.6022245584 / s ^ 4 - 1) * math.exp(1 / (s - 1.8)) / 2
        for _, other in ipairs(arms) do
          energy = energy + c.lambda * (vector.dot(arm.unit, other.unit) + 1 / 3) ^ 2 * arm.g * other.g
        end
        arms[#arms + 1] = arm
      end
    end
  end
  return c.epsilon * energy
end

local function check(model, item, members, settings)
  local sim = load(model, item, settings)
  local positions = sim:positions()
  math.randomseed(5)
  for atom, position in ipairs(positions) do positions[atom] = vector.plus(position, vector.normal(), 0.03) end
  sim:set_positions(positions)
  local result = sim:evaluate()
  test.near("the energy", result.potential, energy_of(MODELS[model], positions, members), test.by_precision(0.01, 1e-6))
  for atom = 1, 64, 9 do
    local direction, start, energies = vector.unit(vector.normal()), positions[atom], {}
    for side = -1, 1, 2 do
      positions[atom] = vector.plus(start, direction, 1e-6 * side)
      energies[side] = energy_of(MODELS[model], positions, members)
    end
    positions[atom] = start
    test.near("the force on atom " .. atom, vector.dot(result.forces[atom], direction),
              (energies[-1] - energies[1]) / 2e-6,
              test.by_precision(0.05, 1e-3))
  end
end

test.case("perfect silicon has -2 epsilon an atom", function()
  test.near("the energy", load("silicon"):evaluate().potential / 64, -2 * MODELS.silicon.epsilon, 1e-3)
end)

-- Shaken so far, some atoms have more neighbors than a list first has room for.
test.case("shaken silicon", function() check("silicon", {}, 64) end)
test.case("mW water on a part of the atoms", function() check("mw", { atoms = "index 1 to 40" }, 40) end)
test.long_case("a cutoff shorter than its reach", function() check("mw", {}, 64, { ["forcefield.cutoff"] = 0.1 }) end)

test.long_case("hot silicon keeps its energy, with the same bits on any number of threads", function()
  local settings, bits = { integrator = { type = "leapfrog", timestep = "0.5 fs" }, ["run.velocities"] = "6000 K" }, {}
  for threads = 1, 2 do
    local sim = load("silicon", {}, settings, { threads = threads })
    local before = sim:energy()
    sim:run(1200)
    test.near("the total energy", sim:energy().total, before.total, 0.002 * before.kinetic)
    bits[threads] = simulation.bits(sim)
  end
  assert(bits[1] == bits[2], "the threads changed the bits")
end)

test.case("a box too small for its reach is refused", function()
  test.raises(function() load("mw", { a = 3 }) end, "more than half the box")
end)

test.finish()
