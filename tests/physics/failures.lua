-- failures.lua: a run that goes wrong stops and says where, and settings that would go wrong are refused.
local Cell = require "support.cell"
local Model = require "support.model"
local orrery = require "orrery"
local simulation = require "support.simulation"
local systems = require "support.systems"
local test = require "support.test"
local vector = require "support.vector"

local function check_stop(model, settings, ...)
  local sim = simulation.load(model, settings)
  test.raises(function() sim:run(100) end, ...)
end

test.case("coincident atoms stop the run at step 0", function()
  local argon = systems.atoms(systems.ARGON, 4, 0.4)
  argon.positions[41] = argon.positions[40]
  check_stop(argon, simulation.LEAPFROG, "step 0:", "atom 4[01] %(AR", "minimize")
end)

test.case("a collision later on names its step", function()
  -- Each atom covers 0.40910 nm in a step, so they meet after exactly five.
  local model = Model.new(Cell.new(9)):with { velocities = { { 204.55, 0, 0 }, { -204.55, 0, 0 } } }
  model:add_atom(systems.ARGON, 0, { 1, 1, 1 })
  model:add_atom(systems.ARGON, 0, { 1 + 10 * 0.4091, 1, 1 })
  check_stop(model, simulation.LEAPFROG, "step 5:", "atom [12] %(AR", "time step")
end)

test.case("a constraint that cannot be met names its step and molecule", function()
  local water = Model.new(Cell.new(1.248))
  math.randomseed(1)
  systems.add_water(water, { 0, 0, 0 })
  systems.add_water(water, { 0.5, 0, 0 })
  -- Two hydrogens so close that their repulsion throws them out of reach, with no other force to speak of.
  water.overrides["OW OW"] = { 0, 0 }
  systems.move_last_water(water, 2, vector.plus(water.positions[2], { 0.012, 0, 0 }))
  check_stop(water, simulation.LEAPFROG, "step 0:", "constraints on atom [14] %(OW of WAT", "clash")
end)

test.case("a box that shrinks below twice the cutoff stops the run", function()
  local squeezed = simulation.merge(simulation.LANGEVIN, simulation.BAROSTAT,
                                    { ["barostat.pressure"] = "1e5 bar", ["barostat.every"] = "2 steps" })
  check_stop(systems.atoms(systems.POINT, 4, 0.31), squeezed, "step %d+:", "twice the cutoff")
end)

local function check_refusal(model, settings, ...)
  test.raises(function() simulation.load(model, settings):evaluate() end, ...)
end

test.case("a box that is too narrow is refused, by its width and not its edges", function()
  local argon = systems.atoms(systems.ARGON, 3, 0.43):with { cell = Cell.new(1.29, Cell.OCTAHEDRON) }
  check_refusal(argon, {}, "cutoff", "half the box")
end)

local function at_timestep(timestep, ...)
  return simulation.merge(simulation.LEAPFROG, { ["integrator.timestep"] = timestep }, ...)
end

test.case("a time step too long for a vibration is refused, with the atoms and the remedy", function()
  local chain = Model.new()
  math.randomseed(1)
  systems.add_chain(chain, { 0, 0, 0 }, { 3, 2, 3 })
  check_refusal(chain, at_timestep("2 fs", simulation.FLEXIBLE), "bond of atom %d+.* and atom %d+", "h%-bonds")
  check_refusal(chain, at_timestep("4 fs"), "angle of atom %d+", "hydrogen_mass")
  check_refusal(chain, at_timestep("10 fs", { ["system.hydrogen_mass"] = "3.024 u" }), "Use a step of at most")
  check_refusal(systems.water(4), at_timestep("2 fs", simulation.FLEXIBLE), "rigid_water")
end)

test.long_case("the usual time steps pass on a peptide", function()
  local folder = test.root .. "/examples/peptide/"
  local system = { topology = folder .. "peptide.prmtop", coordinates = folder .. "peptide.rst7" }
  for _, settings in ipairs {
    at_timestep("0.5 fs", simulation.FLEXIBLE), at_timestep("1 fs", { ["forcefield.constraints"] = "none" }),
    at_timestep("2 fs"), at_timestep("4 fs", { ["system.hydrogen_mass"] = "3.024 u" }),
  } do
    test.closing(orrery.load({ system = system }, settings, { output = false }))
  end
end)

test.case("baths that cannot work are refused", function()
  local argon = systems.atoms(systems.ARGON, 4, 0.4)
  check_refusal(argon, simulation.merge(simulation.LEAPFROG, simulation.BAROSTAT), "barostat needs a heat bath")
  check_refusal(argon, simulation.merge(simulation.LANGEVIN, simulation.THERMOSTAT), "remove the thermostat")
  check_refusal(systems.solution(), simulation.merge(simulation.LANGEVIN, simulation.BAROSTAT), "periodic box")
end)

test.finish()
