-- baths.lua: schedules, temperature groups, Nose-Hoover chains and the conserved quantity.
local Cell = require "support.cell"
local Model = require "support.model"
local orrery = require "orrery"
local reference = require "support.reference"
local simulation = require "support.simulation"
local statistics = require "support.statistics"
local systems = require "support.systems"
local test = require "support.test"
local vector = require "support.vector"

local merge = simulation.merge
local VERLET = { ["integrator.type"] = "velocity-verlet" }
local RESCALED = merge(simulation.LEAPFROG, simulation.THERMOSTAT)
local CHAINED = merge(RESCALED, { ["thermostat.type"] = "nose-hoover", ["thermostat.tau"] = "0.4 ps" })
local BATHS = {
  { "langevin", simulation.LANGEVIN, key = "integrator.temperature" },
  { "leapfrog and v-rescale", RESCALED, key = "thermostat.temperature" },
  { "leapfrog and nose-hoover", CHAINED, key = "thermostat.temperature" },
  { "velocity-verlet and v-rescale", merge(RESCALED, VERLET), key = "thermostat.temperature" },
  { "velocity-verlet and nose-hoover", merge(CHAINED, VERLET), key = "thermostat.temperature" },
}
local SOLUTE_AND_WATER = { { name = "solute", atoms = "not water", temperature = "400 K" }, "water" }

local function ideal_gas() return systems.atoms(systems.POINT, 4, 1) end

local function span(values) return math.max(table.unpack(values)) - math.min(table.unpack(values)) end

local function twice_kinetic(model, velocities, atoms)
  local sum = 0
  for _, atom in ipairs(atoms) do sum = sum + model.kinds[atom].mass * vector.length(velocities[atom]) ^ 2 end
  return sum
end

test.long_case("friction follows its schedule, and then stays", function()
  local model = Model.new(Cell.new(2)):with { velocities = { { 2.0455, 0, 0 } } }
  model:add_atom(systems.POINT, 0, { 0, 0, 0 })
  local sim = simulation.load(model, merge(simulation.LANGEVIN, {
    ["integrator.temperature"] = "0 K", ["integrator.friction"] = { from = "2 /ps", to = "22 /ps", over = "0.02 ps" },
  }))
  sim:run(15)
  local summed_friction = (2 + 20) * 10 / 2 + 5 * 22 -- 2, 4, ... 20 /ps in the first ten steps
  test.near("the speed", sim:velocities()[1][1], 2.0455 * math.exp(-summed_friction * 0.002),
            test.by_precision(1e-5, 1e-12))
  test.near("the conserved quantity", sim:energy().conserved, systems.POINT.mass * 2.0455 ^ 2 / 2, 1e-4)
end)

for _, bath in ipairs(BATHS) do
  -- No force ever sets these atoms moving, so there would be nothing to scale.
  test.long_case(bath[1] .. " heat an ideal gas from 0 K along a schedule", function()
    local ramp = { [bath.key] = { from = "0 K", to = "300 K" }, ["run.duration"] = "40 ps",
                   ["integrator.timestep"] = "10 fs" }
    local sim = simulation.load(ideal_gas(), merge(bath[2], ramp))
    test.at_most("the starting temperature", sim:energy().temperature, bath[1] == "langevin" and 0 or 0.0101)
    sim:run("10 ps")
    for _, mean in ipairs { 150, 281.25, 300 } do -- from 10 to 30 ps, 30 to 50 ps and 50 to 70 ps
      local measured = statistics.mean(simulation.sample(sim, 200, 10).temperature).mean
      test.near("the mean temperature", measured, mean, 0.06 * mean)
    end
  end)

  test.long_case(bath[1] .. " conserve their quantity while they heat a droplet", function()
    local settings = { ["integrator.timestep"] = "0.25 fs", [bath.key] = "500 K" }
    local droplet = simulation.equilibrated(systems.solution(), {}, 300)
    local series = simulation.sample(simulation.load(droplet, merge(bath[2], settings)), 50, 60)
    print(("      ranges: %.3g and %.3g kJ/mol"):format(span(series.conserved), span(series.total)))
    test.at_most("its range over the total energy's", span(series.conserved) / span(series.total), 0.01)
  end)
end

test.long_case("nose-hoover keeps up with a ramp from 0 K that is shorter than its period", function()
  local sim = simulation.load(ideal_gas(), merge(CHAINED, {
    ["thermostat.tau"] = "2 ps", ["thermostat.temperature"] = { from = "0 K", to = "300 K", over = "1 ps" },
  }))
  sim:run("0.5 ps")
  test.near("the temperature", sim:energy().temperature, 150, 3)
end)

test.long_case("a rescaling thermostat at 0 K leaves atoms at rest", function()
  local sim = simulation.load(ideal_gas(), merge(RESCALED, { ["thermostat.temperature"] = "0 K" }))
  sim:run(20)
  test.equal("the kinetic energy", sim:energy().kinetic, 0)
end)

-- With K = K0 (1 + x), small x obeys x'' = -2 (2 pi / tau)^2 x where all of the energy is kinetic.
test.long_case("an ideal gas under one Nose-Hoover link swings with the period tau / sqrt 2", function()
  local sim = simulation.load(ideal_gas(), merge(CHAINED, VERLET, {
    ["thermostat.chain_length"] = 1, ["thermostat.tau"] = "1 ps", ["run.velocities"] = "300.3 K",
  }))
  for _ = 1, 10 do
    sim:run("0.2 ps")
    local expected = 300 + 0.3 * math.cos(2 * math.pi * math.sqrt(2) * sim:time())
    test.near("the temperature", sim:energy().temperature, expected, 0.003)
  end
end)

test.long_case("Nose-Hoover chains give the kinetic energy its canonical mean and variance", function()
  local settings = { ["integrator.timestep"] = "5 fs" }
  local argon = simulation.equilibrated(systems.atoms(systems.ARGON, 4, 0.38), settings)
  local series = simulation.sample(simulation.load(argon, merge(CHAINED, VERLET, settings)), 2000, 20)
  local thermal, freedoms = reference.BOLTZMANN * 300, 3 * 64 - 3
  statistics.agree("the kinetic energy", statistics.mean(series.kinetic), freedoms / 2 * thermal, 0.005)
  statistics.agree("its variance", statistics.variance(series.kinetic), freedoms / 2 * thermal ^ 2, 0.06)
end)

test.long_case("groups share the degrees of freedom by their atoms, constraints and mass", function()
  local model = systems.solution(Cell.new(1.4), 4)
  local sim = simulation.load(model, merge(RESCALED, VERLET, { ["thermostat.groups"] = SOLUTE_AND_WATER }))
  sim:run(7)
  local energy, velocities, water, mass = sim:energy(), sim:velocities(), sim:select("water"), 0
  for _, kind in ipairs(model.kinds) do mass = mass + kind.mass end
  local waters, solute = #water // 3, sim:select("not water")
  local share = waters * (systems.OXYGEN.mass + 2 * systems.WATER_HYDROGEN.mass) / mass
  test.near("the water's", twice_kinetic(model, velocities, water) / (reference.BOLTZMANN * energy.temperature_2),
            6 * waters - 3 * share, 1e-3)
  test.near("the solute's",
            twice_kinetic(model, velocities, solute) / (reference.BOLTZMANN * energy.temperature_solute),
            3 * #solute - 15 - 3 * (1 - share), 1e-3)
end)

test.long_case("groups keep their own temperatures, with noise of their own", function()
  local groups = { { atoms = "index 1 to 32", temperature = "200 K" }, { atoms = "index 33 to 64" } }
  local sim = simulation.load(ideal_gas(), merge(RESCALED, { ["thermostat.groups"] = groups,
                                                             ["integrator.timestep"] = "10 fs" }))
  sim:run("1 ps")
  local series, products = simulation.sample(sim, 1000, 20), {}
  statistics.agree("the first", statistics.mean(series.temperature_1), 200, 0.01)
  statistics.agree("the second", statistics.mean(series.temperature_2), 300, 0.01)
  for k, first in ipairs(series.temperature_1) do
    products[k] = (first / 200 - 1) * (series.temperature_2[k] / 300 - 1)
  end
  test.near("their correlation", statistics.mean(products).mean / (2 / 94.5), 0, 0.15)
end)

test.long_case("a rescaling thermostat cannot feed the drift of the whole", function()
  local argon = simulation.equilibrated(systems.atoms(systems.ARGON, 4, 0.38), {}, 200)
  for atom, velocity in ipairs(argon.velocities) do argon.velocities[atom] = vector.plus(velocity, { 0.3, 0, 0 }) end
  local sim = simulation.load(argon, merge(CHAINED, { ["thermostat.groups"] = { "index 1 to 9", "index 10 to 64" } }))
  sim:run(1001)
  local sum = { 0, 0, 0 }
  for _, velocity in ipairs(sim:velocities()) do sum = vector.plus(sum, velocity) end
  local thermal_speed = math.sqrt(3 * reference.BOLTZMANN * 300 / (64 * systems.ARGON.mass))
  test.at_most("the speed of the centre", vector.length(sum) / 64, thermal_speed / 10)
end)

test.long_case("the pressure tensor of a gas is its flux of momentum", function()
  local gas = ideal_gas()
  local sim = simulation.load(gas, merge(simulation.LEAPFROG, { ["run.velocities"] = "300 K" }))
  local velocities, energy = sim:velocities(), sim:energy()
  local components = { xx = { 1, 1 }, yy = { 2, 2 }, zz = { 3, 3 }, xy = { 1, 2 }, xz = { 1, 3 }, yz = { 2, 3 } }
  for name, axes in pairs(components) do
    local flux = 0
    for _, v in ipairs(velocities) do flux = flux + systems.POINT.mass * v[axes[1]] * v[axes[2]] end
    test.near(name, energy["pressure_" .. name], reference.BAR * flux / gas.cell.volume, 1e-4)
  end
end)

test.long_case("the pressure tensor of atoms at rest is their virial", function()
  local argon = systems.atoms(systems.ARGON, 4, 0.38)
  local sim = simulation.load(argon, merge(simulation.LEAPFROG, VERLET))
  local energy = sim:energy()
  for name, virial in pairs(sim:evaluate().virial) do
    test.near(name, energy["pressure_" .. name], reference.BAR * virial / argon.cell.volume, 1e-3)
  end
end)

test.case("with groups under velocity Verlet, looking changes no bit, and the device agrees with the CPU", function()
  local settings = merge(CHAINED, VERLET, {
    ["thermostat.groups"] = { { atoms = "index 1 to 20", temperature = { from = "50 K", to = "900 K", over = 4 } },
                              "index 21 to 64" },
    ["thermostat.every"] = "1 steps", ["thermostat.tau"] = "0.04 ps", ["system.frozen"] = "index 7",
  })
  local argon, sims = systems.atoms(systems.ARGON, 4, 0.38), {}
  for k, options in ipairs { {}, {}, { device = "cpu" } } do
    sims[k] = simulation.load(argon, settings, options)
    for _ = 1, 3 do
      if k == 1 then sims[k]:energy() end
      sims[k]:run(2)
    end
  end
  assert(simulation.bits(sims[1]) == simulation.bits(sims[2]), "the final states differ")
  test.equal("the conserved quantity", sims[1]:energy().conserved, sims[2]:energy().conserved)
  for name, value in pairs(sims[3]:energy()) do
    test.near(name .. " on " .. orrery.device, sims[1]:energy()[name], value, 1e-4 * (math.abs(value) + 10))
  end
end)

test.finish()
