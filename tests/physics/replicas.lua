-- replicas.lua: simulations that run together, and that exchange their atoms.
local Cell = require "support.cell"
local amber = require "support.amber"
local command = require "support.command"
local files = require "support.files"
local orrery = require "orrery"
local simulation = require "support.simulation"
local systems = require "support.systems"
local test = require "support.test"
local vector = require "support.vector"

local model = simulation.equilibrated(systems.solution(Cell.new { 1.5, 1.6, 1.7 }, 4), {}, 300)
local BIASED = { variables = { gap = { type = "distance", atoms = { 1, 9 } } },
                 biases = { { type = "harmonic", name = "tie", variable = "gap", center = 0.4, k = 100 } } }

--- Each has its own box, temperature, bias and noise.
local function load_replicas(count, settings, options)
  local replicas = {}
  for k = 1, count do
    local own = { ["run.seed"] = k, ["integrator.temperature"] = 280 + 20 * k,
                  biases = { simulation.merge(BIASED.biases[1], { center = 0.3 + 0.05 * math.min(k, 4) }) } }
    local stretched = model:with { cell = Cell.new { 1.5 + 0.004 * k, 1.6, 1.7 } }
    replicas[k] = simulation.load(stretched, simulation.merge(simulation.LANGEVIN, BIASED, own, settings), options)
  end
  return replicas
end

test.case("a replica in a batch has the forces that it has alone", function()
  local count = test.emulated and 3 or 17
  local together, alone = load_replicas(count), load_replicas(count)
  orrery.run(together, 10)
  local potentials = orrery.potentials(together)
  for k, sim in ipairs(alone) do
    sim:run(10)
    -- Ten steps add up the forces; a missing term or another's parameter would move an atom by 1e-4 nm or more.
    test.at_most("the distance from its lone twin", select(2,
                                                           vector.deviation(sim:positions(), together[k]:positions())),
                 test.by_precision(2e-6, 1e-10))
    sim:restore(together[k]:snapshot())
    local expected = sim:evaluate()
    simulation.compare(together[k]:evaluate(), expected)
    test.near("its potential", potentials[k], expected.potential, simulation.rounding(expected).energy)
  end
end)

for name, coupling in pairs { ["cell rescaling"] = simulation.BAROSTAT, ["Monte Carlo"] = simulation.MONTE_CARLO } do
  test.long_case("a batch repeats its bits however it is cut up, under " .. name, function()
    local whole, cut = load_replicas(4, coupling), load_replicas(4, coupling, { threads = 2 })
    orrery.run(whole, 1200)
    orrery.run(cut, 1000)
    orrery.run(cut, 200)
    for k, sim in ipairs(whole) do assert(simulation.bits(sim) == simulation.bits(cut[k]), "the bits differ") end
    if orrery.device ~= "cpu" then return end
    local alone = load_replicas(2, coupling, { threads = 2 })[2]
    alone:run(1200)
    assert(simulation.bits(alone) == simulation.bits(whole[2]), "a CPU's batch changes the bits")
  end)
end

test.long_case("replicas that fill a GPU's lanes have the forces that they have alone", function()
  local settings = simulation.merge(simulation.LANGEVIN, { ["system.replicate"] = { 4, 4, 3 } })
  local together = {}
  for k = 1, 5 do together[k] = simulation.load(model, simulation.merge(settings, { ["run.seed"] = k })) end
  orrery.run(together, 10)
  local alone = simulation.load(model, simulation.merge(settings, { ["run.seed"] = 4 }))
  alone:run(10)
  test.at_most("the distance from its lone twin",
               select(2, vector.deviation(alone:positions(), together[4]:positions())), test.by_precision(4e-6, 1e-10))
end)

test.case("a replica whose lists expire catches up with the others", function()
  local settings = { ["neighbors.type"] = "clusters", ["neighbors.skin"] = 0.07 }
  local replicas = load_replicas(2, settings)
  orrery.run(replicas, 0)
  replicas[2]:restore(replicas[2]:snapshot(), 3)
  orrery.run(replicas, 20)
  for _, sim in ipairs(replicas) do
    test.equal("the step", sim:step(), 20)
    test.at_most("the error of its aged lists", vector.deviation(sim:evaluate().forces,
                                                                 sim:evaluate { fresh = true }.forces), 0.01)
  end
end)

test.case("a swap moves the box and the lists with the atoms, and scales the velocities", function()
  local a, b = table.unpack(load_replicas(2))
  orrery.run({ a, b }, 10)
  local before = { positions = a:positions(), velocities = a:velocities(), box = a:box(), energy = a:energy(),
                   gap = a:variables().gap, bits = simulation.bits(b) }
  local cross = orrery.cross_potentials({ a, b }, { b, a })
  assert(simulation.bits(b) == before.bits, "cross energies have changed the state")
  local expected = before.energy.potential - before.energy.tie + 50 * (before.gap - 0.4) ^ 2
  test.near("the energy under the other's bias", cross[2], expected, 0.01)
  orrery.swap(a, b, 1.25)
  assert(vector.bits(b:positions(), b:box()) == vector.bits(before.positions, before.box), "the atoms have not come")
  test.near("the energy after the swap", b:evaluate().potential, expected, 0.01)
  for atom, velocity in ipairs(b:velocities()) do
    test.at_most("a velocity's error", vector.length(vector.plus(velocity, before.velocities[atom], -1.25)), 1e-5)
  end
end)

test.long_case("a clone goes on from the same state with other noise", function()
  local sim = load_replicas(1)[1]
  sim:run(10)
  local first, second = test.closing(sim:clone({}, { output = false })), test.closing(sim:clone({}, { output = false }))
  assert(vector.bits(first:positions()) == vector.bits(sim:positions()), "the positions differ")
  test.near("its temperature", first:energy().temperature, sim:energy().temperature, 15)
  orrery.run({ first, second }, 50)
  assert(vector.deviation(first:positions(), second:positions()) > 1e-3, "the clones share their noise")
end)

test.long_case("velocities and the box can be set", function()
  for _, integrator in ipairs { "leapfrog", "velocity-verlet" } do
    local settings = { ["integrator.type"] = integrator, ["integrator.timestep"] = "2 fs" }
    local source = simulation.load(model, settings)
    local sim = simulation.load(model, simulation.merge(settings, { ["run.velocities"] = "10 K" }))
    source:run(20)
    sim:set_positions(source:positions())
    sim:set_velocities(source:velocities())
    source:run(10)
    sim:run(10)
    test.at_most("the distance between the runs", select(2, vector.deviation(sim:positions(), source:positions())),
                 2e-5)
  end
  local skewed = Cell.new({ 1.6, 1.7, 1.8 }, { 85, 100, 80 })
  local sim = simulation.load(model, { ["electrostatics.type"] = "reaction-field" })
  test.raises(function() sim:set_box { { 1, 0, 0 }, { 0, 2, 0 }, { 0, 0, 2 } } end, "twice the cutoff")
  sim:evaluate()
  sim:set_box(skewed.axes)
  local twin = simulation.load(model:with { cell = skewed, positions = sim:positions() },
                               { ["electrostatics.type"] = "reaction-field" })
  test.near("the energy in the new box", sim:evaluate().potential, twin:evaluate().potential,
            1e-4 * math.abs(twin:evaluate().potential))
end)

if test.emulated then
  test.case("replicas that do not all fit take turns", function()
    local system = amber.write(model)
    files.write("turns.lua", ([[
      local orrery, sims = require "orrery", {}
      for k = 1, 4 do
        sims[k] = orrery.load({ system = { topology = %q, coordinates = %q }, forcefield = { cutoff = 0.6 },
                                integrator = { type = "langevin", timestep = 0.002, temperature = 300, friction = 5 },
                                run = { seed = k } }, {}, { output = false })
      end
      for _ = 1, 2 do orrery.run(sims, 2) end
      for _, sim in ipairs(sims) do print(sim:step(), table.unpack(sim:positions()[7])) end
    ]]):format(system.topology, system.coordinates))
    local line = ("%s run turns.lua --device test-gpu --precision %s"):format(command.PROGRAM, orrery.precision)
    command.shell("ORRERY_TEST_MEMORY=900000 " .. line, 2, "atoms need [%d.]+ GB")
    command.shell("ORRERY_TEST_MEMORY=100000000 " .. line .. " 'system.replicate=[20,20,20]'", 2, "would need about")
    local roomy, tight = command.shell(line, 0), command.shell("ORRERY_TEST_MEMORY=2500000 " .. line, 0)
    for index, value in ipairs(command.numbers(roomy)) do test.near("a number", command.numbers(tight)[index], value,
                                                                    1e-6) end
  end)
end

test.finish()
