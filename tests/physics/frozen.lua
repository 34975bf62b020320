-- frozen.lua: atoms that stay where they are.
local Beads = require "support.beads"
local Cell = require "support.cell"
local reference = require "support.reference"
local simulation = require "support.simulation"
local statistics = require "support.statistics"
local systems = require "support.systems"
local test = require "support.test"
local vector = require "support.vector"

local DRAWN = simulation.merge(simulation.LEAPFROG, { ["run.velocities"] = "300 K" })

--- Minimizes and runs. The atoms of `frozen`, and only those, must keep every bit of their positions.
local function check_stillness(sim, frozen)
  local before, is_frozen = sim:positions(), {}
  for _, atom in ipairs(sim:select(frozen)) do is_frozen[atom] = true end
  sim:minimize()
  sim:run(120)
  local velocities = sim:velocities()
  for atom, position in ipairs(sim:positions()) do
    local is_still = vector.bits { position } == vector.bits { before[atom] } and vector.length(velocities[atom]) == 0
    test.equal(("whether atom %d is still"):format(atom), is_still, is_frozen[atom] or false)
  end
end

local function degrees_of(sim)
  local energy = sim:energy()
  return 2 * energy.kinetic / (reference.BOLTZMANN * energy.temperature)
end

for name, settings in pairs {
  langevin = simulation.LANGEVIN,
  ["leapfrog and v-rescale"] = simulation.merge(simulation.LEAPFROG, simulation.THERMOSTAT),
  ["velocity-verlet"] = simulation.merge(DRAWN, { ["integrator.type"] = "velocity-verlet" }),
} do
  test.long_case("hydrogens turn about frozen oxygens, around a frozen solute, under " .. name, function()
    local model, frozen = systems.solution(Cell.new(1.4), 4), "not water or element O"
    local sim = simulation.load(model, simulation.merge(settings, { ["system.frozen"] = frozen }))
    check_stillness(sim, frozen)
    test.near("the degrees of freedom", degrees_of(sim), 3 * #sim:select("element O"), 1e-6)
    local now = simulation.snapshot(model, sim)
    for _, bond in ipairs(model.bonds) do
      if model.kinds[bond[2]] == systems.WATER_HYDROGEN then
        test.near("a length in water", vector.length(now:separation(bond[1], bond[2])), bond.rest, 1e-6)
      end
    end
  end)
end

test.long_case("frozen atoms stay while the minimizer parts atoms that lie on top of each other", function()
  local argon = systems.atoms(systems.ARGON, 4, 0.38)
  argon.positions[2] = argon.positions[1]
  check_stillness(simulation.load(argon, simulation.merge(DRAWN, { ["system.frozen"] = "index 1 9" })), "index 1 9")
end)

test.long_case("the selection counts in the replicated system", function()
  local settings = simulation.merge(DRAWN, { ["system.frozen"] = "index 60 to 70", ["system.replicate"] = { 2, 1, 1 } })
  local sim = simulation.load(systems.atoms(systems.ARGON, 4, 0.38), settings)
  check_stillness(sim, "index 60 to 70")
  test.near("the degrees of freedom", degrees_of(sim), 3 * (128 - 11), 1e-6)
end)

test.long_case("a net that hangs from frozen atoms keeps its lengths and its energy", function()
  local chain, frozen = { points = {}, links = {} }, "name B1 B2 B9"
  for k = 1, 9 do
    chain.points[k] = { 0.06 * k, 0.1 * (k % 2), 0.02 * (k % 3) }
    if k > 1 then table.insert(chain.links, { k - 1, k }) end
  end
  local beads = Beads.new({ chain }, Cell.new(2.2), 2)
  local sim = beads:load(simulation.merge(DRAWN, { ["system.frozen"] = frozen }))
  check_stillness(sim, frozen)
  test.at_most("the error in a length", beads:worst_length(sim:positions()), test.by_precision(1.5e-6, 1e-9))
  test.near("the degrees of freedom", degrees_of(sim), 8 * (3 * 6 - 7), 1e-6)
  local series = simulation.sample(sim, 50, 20)
  test.at_most("the total's variance over the kinetic energy's",
               statistics.variance(series.total).mean / statistics.variance(series.kinetic).mean, 0.02 ^ 2)
end)

test.long_case("rigid molecules on frozen pivots take the bath's temperature", function()
  local gas = systems.water(3, 1)
  for atom in ipairs(gas.charges) do gas.charges[atom] = 0 end
  local sim = simulation.load(gas, simulation.merge(simulation.LANGEVIN, { ["system.frozen"] = "element O" }))
  statistics.agree("the temperature", statistics.mean(simulation.sample(sim, 500, 40).temperature), 300, 0.02)
end)

test.finish()
