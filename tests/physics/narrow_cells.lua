-- narrow_cells.lua: pair terms and electrostatics in cells that are less than twice the cutoff across.
local metals = require "support.metals"
local orrery = require "orrery"
local simulation = require "support.simulation"
local systems = require "support.systems"
local test = require "support.test"

local ARGON = { type = "lennard-jones", parameters = { sigma = 0.34, epsilon = 1 } }

local function load(system, forcefield, settings)
  local run = { system = system, forcefield = simulation.merge({ narrow_cell = true }, forcefield) }
  return test.closing(orrery.load(run, settings, { output = false }))
end

local function argon(constant)
  return { lattice = { type = "fcc", species = "Ar", constant = constant, cells = { 1, 1, 1 } } }
end

test.long_case("one cell of argon has the energy of the fcc lattice sums", function()
  local sixth = (0.34 / (0.53 / math.sqrt(2))) ^ 6
  local result = load(argon(0.53),
                      { cutoff = 4, terms = { ARGON }, vdw_modifier = "none", dispersion_correction = true }):evaluate()
  test.near("the energy of an atom", result.potential / 4, 2 * (12.13188 * sixth * sixth - 14.45392 * sixth), 3e-4)
end)

test.long_case("one cell of caesium chloride has its Madelung energy", function()
  local system = { lattice = { type = "bcc", species = { "Cs", "Cl" }, constant = 0.41, cells = { 1, 1, 1 } },
                   types = { Cs = { charge = 1 }, Cl = { charge = -1 } } }
  local result = load(system, { cutoff = 1 },
                      { electrostatics = { type = "pme", force_error = test.by_precision(0.35, 0.02) } }):evaluate()
  test.near("the energy", result.potential, -1.762674773 * 138.93545764 / (0.41 * math.sqrt(0.75)),
            test.by_precision(0.1, 0.01))
end)

test.case("a sheared cell of three types equals a share of its wide tiling", function()
  local system = metals.write_system(metals.crystal({ 1, 2, 3 }, { 1, 2, 3 }, 0.52))
  system.pair_style, system.pair_coeff = "lj/cut", { "1 1 0.01 3.4", "2 2 0.02 3.0", "3 3 0 0" }
  local forcefield = { cutoff = simulation.CUTOFF, vdw_modifier = "force-switch", switch_distance = 0.5 }
  local run = { system = simulation.merge(system, { replicate = { 3, 2, 1 } }), forcefield = forcefield }
  local wide = test.closing(orrery.load(run, nil, simulation.merge(simulation.ON_CPU, { output = false })))
  simulation.compare(metals.tiled(load(system, forcefield):evaluate(), 6), wide:evaluate())
end)

test.case("water meets the images of its own atoms, with the mesh", function()
  local water = systems.water(3, 0.32)
  local settings = simulation.merge(simulation.FLEXIBLE, { ["electrostatics.force_error"] = 0.05 })
  local wide = simulation.load(water, simulation.merge(settings, { ["system.replicate"] = { 2, 2, 2 } }),
                               simulation.ON_CPU)
  local narrow = simulation.load(water, simulation.merge(settings, { ["forcefield.narrow_cell"] = true }))
  simulation.compare(metals.tiled(narrow:evaluate(), 8), wide:evaluate(), { energy = 1, virial = 3, force = 0.4 })
end)

test.long_case("a narrow cell keeps its energy", function()
  local sim = load(argon(0.55),
                   { cutoff = 0.9, terms = { ARGON }, vdw_modifier = "force-switch", switch_distance = 0.7 },
                   { integrator = { type = "leapfrog", timestep = "4 fs" }, run = { seed = 1, velocities = 300 } })
  local before = sim:energy()
  sim:run(2000)
  test.near("the total energy", sim:energy().total, before.total, 0.002 * before.kinetic)
end)

test.long_case("what cannot work in a narrow cell is refused", function()
  local function refused(constant, forcefield, ...)
    test.raises(function() load(argon(constant), simulation.merge({ cutoff = 1, terms = { ARGON } }, forcefield)) end,
                ...)
  end
  refused(0.53, { narrow_cell = false }, "more than half", "narrow_cell: true")
  refused(0.12, {}, "less than 1/8 of the cutoff")
  refused(0.53, { terms = { { type = "expression", acts_on = "pairs", energy = "1 / r" } } },
          "expression needs a box twice")
  refused(0.9, { terms = { { type = "stillinger-weber", model = "silicon" } } }, "twice forcefield.cutoff")
  test.raises(function()
    simulation.load(systems.water(2, 0.28), { ["forcefield.narrow_cell"] = true })
  end, "six times a bond")
end)

test.finish()
