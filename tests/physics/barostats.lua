-- barostats.lua: both barostats with each coupling, and what a Monte Carlo trial does to the state.
local Beads = require "support.beads"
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
local THERMAL = reference.BAR * reference.BOLTZMANN * 300 -- bar nm^3
local TRIALS = merge(simulation.LANGEVIN, simulation.MONTE_CARLO, { ["barostat.every"] = "1 steps" })
local RESCALINGS = merge(simulation.LANGEVIN, simulation.BAROSTAT, { ["barostat.every"] = "1 steps" })
local COLD = { ["integrator.temperature"] = "0 K", ["integrator.friction"] = "1e-9 /ps" }

--- Rounding plays no part in these, so one precision serves.
local function statistical_case(name, body)
  if orrery.precision == "mixed" then test.long_case(name, body) end
end

local function at_pressure(pressure) return { ["barostat.pressure"] = pressure .. " bar" } end

local function volumes(sim, count, gap)
  local series = {}
  for k = 1, count do
    sim:run(gap)
    series[k] = Cell.of_axes(sim:box()).volume
  end
  return series
end

-- The volume has a gamma distribution of shape N + 1. Nothing holds the box's shape, so it must be vast.
for _, coupling in ipairs { "isotropic", "semi-isotropic", "anisotropic" } do
  local gas = systems.atoms(systems.POINT, 3, 100)
  local pressure = 28 * THERMAL / gas.cell.volume
  local slow = { ["barostat.tau"] = "40 ps", ["barostat.compressibility"] = 1 / pressure .. " /bar" }
  for _, barostat in ipairs { { TRIALS, gap = 90 }, { merge(RESCALINGS, slow), gap = 300 } } do
    local settings = merge(barostat[1], at_pressure(pressure),
                           { ["barostat.coupling"] = coupling, ["integrator.timestep"] = "40 fs" })
    statistical_case(("%s %s gives an ideal gas its volume"):format(coupling, settings["barostat.type"]), function()
      local series = volumes(simulation.load(gas, settings), 500, barostat.gap)
      statistics.agree("the volume", statistics.mean(series), gas.cell.volume, 0.035)
      statistics.agree("its variance", statistics.variance(series), gas.cell.volume ^ 2 / 28, 0.25)
    end)
  end
end

local TRIANGLE = { points = { { 0, 0, 0 }, { 0.2, 0, 0 }, { 0.05, 0.15, 0 } }, masses = { 72, 36, 54 },
                   links = { { 1, 2 }, { 2, 3 }, { 3, 1 } },
                   sites = { { section = "virtual_sites3", line = "1 2 3 1 0.2 0.5" } } }
--- A net, longer than half of a small box, with a site outside any group.
local ZIGZAG = { points = {}, links = {}, sites = { { section = "virtual_sites2", line = "1 2 1 0.3" } } }
for k = 1, 8 do
  ZIGZAG.points[k] = { 0.25 * k, 0.1 * (k % 2), 0 }
  ZIGZAG.links[k] = k < 8 and { k, k + 1 } or nil
end

statistical_case("a group and a net count once each in a trial, and sites not at all", function()
  local gas = Beads.new({ TRIANGLE, ZIGZAG }, Cell.new(100), { 2, 1, 1 }):with { is_ideal = true }
  local sim = gas:load(merge(TRIALS, at_pressure(3 * THERMAL / gas.cell.volume)))
  statistics.agree("the volume", statistics.mean(volumes(sim, 500, 200)), gas.cell.volume, 0.055)
end)

--- Molecules that the faces of a skewed box cut into pieces.
local function cut_molecules()
  local gas = Beads.new({ TRIANGLE, ZIGZAG }, Cell.new({ 2.6, 2.7, 2.8 }, { 80, 105, 70 }), 2)
  local wrapped = {}
  for atom, position in ipairs(gas.positions) do wrapped[atom] = gas.cell:separation(position, { 1.3, 1.3, 1.3 }) end
  return gas:with { is_ideal = true, positions = wrapped }
end

--- These compile many kernels, so the test GPU gets one precision.
local kernel_case = test.by_precision(test.case, test.long_case)

-- At 0 K and no pressure a trial gains nothing, so each is rejected.
kernel_case("rejected trials change no bit of the box, positions and images", function()
  local gas, steps = cut_molecules(), test.emulated and 4 or 500
  local drifting = merge(simulation.LANGEVIN, COLD, { ["run.velocities"] = "3000 K" })
  local tried, plain = gas:load(merge(TRIALS, drifting, at_pressure(0))), gas:load(drifting)
  tried:run(steps)
  plain:run(steps)
  assert(simulation.bits(tried) == simulation.bits(plain), "the states differ")
end)

local SHRINKING = merge(TRIALS, COLD, at_pressure(1), { ["barostat.coupling"] = "anisotropic" })

local function check_shapes_are_kept(gas, sim)
  sim:velocities() -- places the sites
  local before, first_cell = sim:positions(), Cell.of_axes(sim:box())
  sim:run(12)
  local after, cell = sim:positions(), Cell.of_axes(sim:box())
  test.at_most("the volume", cell.volume, 0.97 * first_cell.volume)
  for _, r, first in gas:each(after) do
    for k = 2, #r do
      local bond = first_cell:separation(before[first + k], before[first + k - 1])
      local change = vector.length(vector.minus(cell:separation(r[k], r[k - 1]), bond))
      if vector.length(bond) < 0.5 then test.at_most("the change in a bond", change, test.by_precision(1e-5, 1e-9)) end
    end
  end
end

kernel_case("accepted trials carry groups, nets and sites along without changing their shapes", function()
  local gas = cut_molecules()
  check_shapes_are_kept(gas, gas:load(SHRINKING))
end)

test.long_case("they do so too with the atoms of a replica whose molecules the faces had not cut", function()
  local gas = cut_molecules()
  local whole = Beads.new({ TRIANGLE, ZIGZAG }, gas.cell, 2):with { is_ideal = true }
  local swapped, restored, other = gas:load(SHRINKING), gas:load(SHRINKING), whole:load(SHRINKING)
  orrery.run({ swapped, restored, other }, 1)
  restored:restore(other:snapshot())
  orrery.swap(swapped, other)
  for _, sim in ipairs { swapped, restored, other } do check_shapes_are_kept(gas, sim) end
end)

-- "conserved" takes off the changes that trials measured, so it shows what they took the energy to be.
test.long_case("trials count the mesh, the net charge and the dispersion correction of their own box", function()
  local model = Model.new(Cell.new(1.5))
  model:add_atom(systems.ARGON, 1, { 0.1, 0.25, 0.7 })
  local sim = simulation.load(model, merge(TRIALS, COLD, at_pressure(-3000),
                                           { ["electrostatics.force_error"] = "0.02 kJ/mol/nm" }))
  local c12, c6 = model:lennard_jones(systems.ARGON, systems.ARGON)
  local tail = 2 * math.pi * (c12 / 9 / simulation.CUTOFF ^ 9 - c6 / 3 / simulation.CUTOFF ^ 3)
  local function energy(edge) return -2.837297479 / 2 * reference.COULOMB / edge + tail / edge ^ 3 end
  sim:run(12)
  local edge, now = sim:box()[1][1], sim:energy()
  test.at_most("the first edge", 1.5, edge / 1.05)
  test.near("the work of the trials", now.total - now.conserved, energy(edge) - energy(1.5), 2e-3)
end)

test.long_case("trials that use up the lists' skin renew the lists, though no atom moves", function()
  local still = merge(TRIALS, COLD, at_pressure(1e5), { ["integrator.timestep"] = "1e-6 fs" })
  local sim = simulation.load(systems.atoms(systems.ARGON, 5, 0.5), merge(still, { ["barostat.every"] = "3 steps" }))
  local first = sim:energy()
  for _ = 1, 50 do
    sim:run(3)
    local now = sim:energy()
    test.near("the conserved quantity", now.conserved, first.conserved, 1e-3)
  end
  test.near("the energy", sim:evaluate().potential, sim:evaluate { fresh = true }.potential, 1e-3)
end)

--- Two rings of eight springs, which close through the box along x and y.
local function crossed_rings(springs)
  local ring = { points = {}, links = {}, springs = springs }
  for k = 1, 8 do ring.points[k], ring.links[k] = { 0, 0, 0 }, { k, k % 8 + 1, 0.375 } end
  local positions = {}
  for k = 1, 8 do positions[k], positions[k + 8] = { 0.375 * k, 0, 0 }, { 0, 0.375 * k, 5 } end
  return Beads.new({ ring }, Cell.new { 3, 3, 20 }, { 2, 1, 1 }):with { is_ideal = true, positions = positions }
end

-- Each edge L minimizes K (L - L0)^2 / 2 - tension L L', where K is a spring's constant over eight.
for _, barostat in ipairs { TRIALS, merge(RESCALINGS, { ["barostat.compressibility"] = "5e-3 /bar" }) } do
  for _, coupling in ipairs { "semi-isotropic", "anisotropic" } do
    local name = coupling .. " " .. barostat["barostat.type"]
    test.long_case(name .. " stretches endless molecules as a rising tension demands", function()
      local sim = crossed_rings(true):load(merge(barostat, at_pressure(0.0013), {
        ["integrator.temperature"] = "0.1 K", ["barostat.coupling"] = coupling,
        ["barostat.surface_tension"] = { from = "0 mN/m", to = "20 mN/m", over = "1000 steps" },
      }))
      sim:run(3000)
      for axis = 1, 2 do test.near("an edge", sim:box()[axis][axis], 3 / (1 - 200 / reference.BAR / 2500), 2e-3) end
    end)
  end
end

statistical_case("both barostats give a dense fluid one volume, and keep the conserved quantity", function()
  local settings = merge(simulation.LEAPFROG, simulation.THERMOSTAT, simulation.SHIFTED, at_pressure(1000),
                         { ["integrator.timestep"] = "5 fs", ["barostat.every"] = "2 steps" })
  local means, quick = {}, merge(simulation.BAROSTAT, { ["barostat.compressibility"] = "1.2e-3 /bar" })
  for k, barostat in ipairs { simulation.MONTE_CARLO, quick } do
    local sim = simulation.load(systems.atoms(systems.ARGON, 4, 0.42), merge(barostat, settings))
    sim:run(1000)
    local series, changes = simulation.sample(sim, 500, 50), { total = {}, conserved = {} }
    means[k] = statistics.mean(series.volume)
    for name, list in pairs(changes) do
      for n = 2, 500 do list[n - 1] = series[name][n] - series[name][n - 1] end
    end
    local spread = math.sqrt(statistics.variance(changes.conserved).mean / statistics.variance(changes.total).mean)
    print(("      spread %.2g"):format(spread))
    test.at_most("the changes of the conserved quantity over those of the total", spread, 0.05)
  end
  statistics.agree("the volume", means[1], means[2], 0.01)
end)

test.long_case("what a barostat would get wrong is refused", function()
  local water = systems.water(4)
  local function refuse(settings, ...) test.raises(function() simulation.load(water, settings) end, ...) end
  refuse(merge(TRIALS, simulation.NO_TAIL), "jumps at the cutoff", "potential%-shift")
  simulation.load(water, merge(TRIALS, simulation.NO_TAIL, simulation.SHIFTED))
  refuse(merge(TRIALS, { ["forcefield.terms"] = { { type = "electric-field", parameters = { ez = "1 V/nm" } } } }),
         "depend on the origin")
  refuse(merge(simulation.LEAPFROG, simulation.MONTE_CARLO), "needs a heat bath")
  for _, barostat in ipairs { TRIALS, RESCALINGS } do
    refuse(merge(barostat, { ["barostat.surface_tension"] = "1 dyn/cm" }), "surface tension needs coupling")
  end
  test.raises(function() crossed_rings(false):load(TRIALS) end, "atom 1 .* its own periodic image")
  local squeezed = simulation.load(systems.atoms(systems.POINT, 4, 0.31), merge(TRIALS, at_pressure(1e5)))
  test.raises(function() squeezed:run(100) end, "step %d+:", "twice the cutoff")
end)

test.finish()
