-- repeatability.lua: a run depends on its input and seed, and on nothing else.
local Cell = require "support.cell"
local files = require "support.files"
local orrery = require "orrery"
local simulation = require "support.simulation"
local systems = require "support.systems"
local test = require "support.test"
local vector = require "support.vector"

--- On a real device this passes step 1,000, where plugins review their choices.
local STEPS = test.emulated and 12 or 1100

local solution = systems.solution(Cell.new({ 1.5, 1.6, 1.7 }, { 85, 100, 80 }), 4)
local DRAWN = { ["run.velocities"] = "300 K" }
local COUPLED = simulation.merge(simulation.LEAPFROG, simulation.THERMOSTAT, simulation.BAROSTAT, DRAWN,
                                 { ["thermostat.every"] = "10 steps", ["barostat.every"] = "10 steps" })

local function suite(name, raw_model, settings, case)
  local model, expected
  local function finished(changes, options, steps)
    local sim = simulation.load(model, simulation.merge(settings, changes), options)
    sim:run(steps or STEPS)
    return sim
  end
  local function check_same(sim) assert(simulation.bits(sim) == expected, "the final states differ") end

  case(name .. ": one seed gives the same bits, and another does not", function()
    model = simulation.equilibrated(raw_model, {}, 300)
    expected = simulation.bits(finished())
    check_same(finished())
    assert(simulation.bits(finished { ["run.seed"] = 2 }) ~= expected, "the seed changed nothing")
  end)

  if orrery.device == "cpu" then
    case(name .. ": two threads give the bits of one", function() check_same(finished({}, { threads = 2 })) end)
  end

  case(name .. ": cutting the run and looking at it changes no bit", function()
    local sim = simulation.load(model, settings)
    math.randomseed(1)
    while sim:step() < STEPS do
      sim:energy()
      sim:evaluate()
      sim:run(math.min(math.random(math.random(STEPS // 3)), STEPS - sim:step()))
    end
    check_same(sim)
  end)

  case(name .. ": outputs change no bit", function()
    local outputs = { { type = "energies", every = "7 steps" }, { type = "trajectory", every = "11 steps" } }
    local folder = files.new_name("folder")
    check_same(finished({ outputs = outputs }, { output = folder }))
    assert(files.exists(folder .. "/trajectory.xtc"), "nothing was written")
  end)

  -- A compiler may round a fused pass differently, so the run is kept too short for chaos to magnify that.
  case(name .. ": unfused steps agree with fused ones", function()
    local fused = simulation.snapshot(model, finished({}, {}, 12))
    local unfused = simulation.snapshot(model, finished({ ["run.fuse"] = false }, {}, 12))
    local tolerance = test.by_precision(1e-6, 1e-11)
    test.at_most("the RMS distance", vector.deviation(fused.positions, unfused.positions), tolerance)
    test.at_most("the RMS velocity difference", vector.deviation(fused.velocities, unfused.velocities), 200 * tolerance)
  end)
end

suite("leapfrog with both baths", solution, COUPLED, test.case)
suite("langevin", solution, simulation.LANGEVIN, test.long_case)
suite("langevin with trial boxes", solution, simulation.merge(simulation.LANGEVIN, simulation.MONTE_CARLO),
      test.long_case)
suite("a droplet", systems.solution(), simulation.merge(simulation.LEAPFROG, DRAWN), test.long_case)

test.long_case("the example, minimized and run on one thread and two", function()
  local states = {}
  for threads = 1, 2 do
    local sim = test.closing(orrery.load(test.root .. "/examples/peptide/run.yaml", { ["run.seed"] = 5 },
                                         { threads = threads, output = false }))
    sim:minimize()
    sim:run(100)
    states[threads] = simulation.bits(sim)
  end
  assert(states[1] == states[2], "the final states differ")
end)

test.finish()
