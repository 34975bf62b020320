-- generalized_born.lua: implicit solvent against Born's formula, quadrature and finite differences.
local Cell = require "support.cell"
local Model = require "support.model"
local amber = require "support.amber"
local files = require "support.files"
local orrery = require "orrery"
local prmtop = require "support.prmtop"
local reference = require "support.reference"
local simulation = require "support.simulation"
local statistics = require "support.statistics"
local systems = require "support.systems"
local test = require "support.test"
local vector = require "support.vector"

local COULOMB, WATER, OFFSET = 138.93545764438, 78.5, 0.009
local RADII = { [1] = 0.12, [6] = 0.17, [7] = 0.155, [8] = 0.15, [11] = 0.15, [17] = 0.2 } -- nm, by element

--- Loads a model with these keys of the section `forcefield`, and with the radii and screening factors that it has.
local function load_solvated(model, keys, settings, options)
  ---@type (string|number)[], (string|number)[]
  local radii, screens = { "RADII" }, { "SCREEN" }
  for atom, kind in ipairs(model.kinds) do
    radii[atom + 1] = 10 * (model.radii and model.radii[atom] or RADII[kind.element])
    screens[atom + 1] = model.screens and model.screens[atom] or 0.8
  end
  local system = amber.write(model)
  files.write(system.topology, prmtop.with(files.read(system.topology), { radii, screens }))
  return test.closing(orrery.load({ system = system, forcefield = keys, run = { seed = 1 } },
                                  simulation.merge(simulation.FLEXIBLE, settings),
                                  simulation.merge({ output = false }, options)))
end

--- Point charges on the x axis, each given as its charge, place, radius and screening factor.
local function ions(...)
  local model = Model.new():with { radii = {}, screens = {} }
  for atom, ion in ipairs { ... } do
    model:add_atom(systems.POINT, ion[1], { ion[2], 0, 0 })
    model.radii[atom], model.screens[atom] = ion[3], ion[4]
  end
  return model
end

local function solvation(model, keys) return load_solvated(model, keys):evaluate().terms.solvation end

local function born(charge, radius, solute, solvent)
  return -COULOMB * charge ^ 2 / (2 * radius) * (1 / (solute or 1) - 1 / (solvent or WATER))
end

local function check_energy(what, actual, expected)
  test.near(what, actual, expected, test.by_precision(2e-6, 1e-9) * math.abs(expected))
end

test.case("one ion has Born's energy", function()
  local ion, radius = ions { 2, 0, 0.15 }, 0.15 - OFFSET
  check_energy("hct", solvation(ion, { implicit_solvent = "hct" }), born(2, radius))
  check_energy("obc2", solvation(ion, { implicit_solvent = "obc2", solute_dielectric = 2, solvent_dielectric = 30 }),
               born(2, radius, 2, 30))
  check_energy("a large charge", solvation(ions { 60, 0, 0.15 }, { implicit_solvent = "obc1" }), born(60, radius))
  check_energy("the surface term", solvation(ions { 0, 0, 0.15 }, { implicit_solvent = "obc1", surface_area = true }),
               28.3919551 * (0.15 + 0.14) ^ 2 * (0.15 / radius) ^ 6)
end)

test.case("two distant ions feel Coulomb's law in the solvent", function()
  local distance = 6
  local pair = ions({ 1, 0, 0.15, 0.0 }, { -2, distance, 0.2, 0.0 })
  local result = load_solvated(pair, { implicit_solvent = "obc2", solute_dielectric = 4 }):evaluate()
  local attraction = -2 * COULOMB / (WATER * distance)
  check_energy("the potential", result.potential, born(1, 0.15 - OFFSET, 4) + born(-2, 0.2 - OFFSET, 4) + attraction)
  test.near("the force", result.forces[2][1], attraction / distance, test.by_precision(5e-4, 1e-8))
end)

test.long_case("salt screens two ions as Debye and Hueckel say", function()
  -- kappa^2 is 8 pi times the Bjerrum length and the number density; the model takes 0.73 of kappa.
  local kappa = 0.73 * math.sqrt(8 * math.pi * COULOMB / (WATER * 0.00831446262 * 298.15) * 0.05 * 0.602214076)
  local pair = ions({ 10, 0, 0.15, 0.0 }, { 10, 2, 0.15, 0.0 })
  local force = load_solvated(pair, { implicit_solvent = "hct", salt = "0.05 M" }):evaluate().forces[2][1]
  test.near("the force", force, 100 * COULOMB / WATER * math.exp(-2 * kappa) * (1 + 2 * kappa) / 4, 0.02)
end)

--- The integral of 1 / (4 pi r^4) over the part of a ball that lies beyond `radius` from the origin, shell by shell.
local function ball_integral(radius, distance, ball)
  local SHELLS, sum = 20000, 0
  local width = math.max(distance + ball - radius, 0) / SHELLS
  for shell = 1, SHELLS do
    local r = radius + (shell - 0.5) * width
    local cosine = (r ^ 2 + distance ^ 2 - ball ^ 2) / (2 * r * distance)
    sum = sum + (1 - math.max(-1, math.min(1, cosine))) / 2 * width / r ^ 2
  end
  return sum
end

test.case("a neutral sphere displaces solvent, wherever it is", function()
  local radius = 0.12 - OFFSET
  for _, sphere in ipairs { { "far", 0.85, 0.2 }, { "near", 0.4, 0.2 }, { "overlapping", 0.2, 0.2 },
                            { "enclosing", 0.05, 0.2 }, { "enclosed", 0.05, 0.04 } } do
    local name, distance, ball = table.unpack(sphere)
    local model = ions({ 1, 0, 0.12 }, { 0, distance, ball + OFFSET, 1.0 })
    local integral = ball_integral(radius, distance, ball)
    local psi = integral * radius
    local burial = 1 - 2 / (math.exp(2 * (psi - 0.8 * psi ^ 2 + 4.85 * psi ^ 3)) + 1)
    test.near("hct, " .. name, solvation(model, { implicit_solvent = "hct" }),
              born(1, 1 / (1 / radius - integral)), 5e-4)
    test.near("obc2, " .. name, solvation(model, { implicit_solvent = "obc2" }),
              born(1, 1 / (1 / radius - burial / 0.12)), 5e-4)
  end
end)

test.long_case("beyond the cutoff, atoms neither interact nor displace solvent", function()
  local sim = load_solvated(ions({ 1, 0, 0.2 }, { 1, 0.61, 0.2 }), { implicit_solvent = "hct", cutoff = "0.6 nm" })
  check_energy("the potential", sim:evaluate().potential, 2 * born(1, 0.2 - OFFSET))
end)

test.long_case("gbn2 gives nucleotides their own parameters", function()
  local energies = {}
  for _, residue in ipairs { "ALA", "MOL", "DA5", "U" } do
    math.randomseed(1)
    local model = Model.new()
    systems.add_chain(model, { 0, 0, 0 }, { 3, 2, 3 })
    model.residues[1].name = residue
    energies[residue] = solvation(model, { implicit_solvent = "gbn2" })
  end
  test.equal("a ligand's energy", energies.MOL, energies.ALA)
  test.equal("RNA's energy", energies.U, energies.DA5)
  test.equal("whether DNA differs from protein", energies.DA5 ~= energies.ALA, true)
end)

test.long_case("the example's peptide has the energies that OpenMM 8.6 gives", function()
  for model, expected in pairs { hct = -1534.45324, obc1 = -1543.98438, obc2 = -1454.08161, gbn = -1578.34605,
                                 gbn2 = -1575.42814 } do
    local sim = test.closing(orrery.load(test.root .. "/examples/implicit/run.yaml",
                                         { ["forcefield.implicit_solvent"] = model, ["forcefield.salt"] = "0 M",
                                           ["forcefield.surface_area"] = false }, { output = false }))
    test.near(model, sim:evaluate().terms.solvation, expected, test.by_precision(5e-3, 1e-3))
  end
end)

--- For a case with many kernels of its own, which the test GPU compiles in one precision only.
local costly_case = test.by_precision(test.case, test.long_case)

local VARIANTS = {
  { implicit_solvent = "obc2", surface_area = true },
  { implicit_solvent = "hct" },
  { implicit_solvent = "obc1", salt = "0.15 M" },
  { implicit_solvent = "gbn", solute_dielectric = 2 },
  { implicit_solvent = "gbn2", salt = "0.1 M", surface_area = true, cutoff = "0.9 nm" },
}

for number, keys in ipairs(VARIANTS) do
  local case = number == 1 and test.case or number == #VARIANTS and costly_case or test.long_case
  case("the forces of " .. keys.implicit_solvent .. " are the gradient of its energy", function()
    local model = systems.solution()
    local result, exact = load_solvated(model, keys):evaluate(), load_solvated(model, keys, {}, simulation.ON_CPU)
    simulation.compare(result, exact:evaluate())
    local function slope(move)
      return reference.derivative(function(shift)
        local moved = {}
        for atom, position in ipairs(model.positions) do moved[atom] = vector.plus(position, move(atom), shift) end
        exact:set_positions(moved)
        return exact:evaluate().potential
      end, 1e-6)
    end
    for atom = 1, #model.positions, 5 do
      local direction = vector.unit(vector.normal())
      local expected = -slope(function(other) return other == atom and direction or { 0, 0, 0 } end)
      test.near("the force on atom " .. atom, vector.dot(result.forces[atom], direction), expected,
                test.by_precision(0.03, 0.003))
    end
    test.near("the virial", result.virial.xy, -slope(function(atom) return { model.positions[atom][2], 0, 0 } end),
              test.by_precision(0.05, 0.003))
  end)
end

local function chains()
  math.randomseed(3)
  local model = Model.new()
  for row = 0, 2 do systems.add_chain(model, { 0, 0, 0.5 * row }, { 3, 2, 1, 0, 2, 3 }) end
  return model
end

local DYNAMICS = simulation.merge(simulation.LEAPFROG,
                                  { ["integrator.timestep"] = "0.25 fs", ["run.velocities"] = "300 K" })

test.long_case("energy is conserved, with an error that goes as the square of the time step", function()
  for _, model in ipairs { "obc2", "gbn2" } do
    local spreads = {}
    for halvings = 0, 1 do
      local sim = load_solvated(chains(), { implicit_solvent = model, salt = "0.1 M", surface_area = true },
                                simulation.merge(DYNAMICS, { ["integrator.timestep"] = 0.5 / 2 ^ halvings .. " fs" }))
      sim:minimize()
      spreads[halvings] = math.sqrt(statistics.variance(simulation.sample(sim, 100, 10 << halvings).total).mean)
    end
    test.near(model .. ": the ratio of the total's spreads", spreads[0] / spreads[1], 4, 0.4)
  end
end)

costly_case("steps repeat bit for bit, and leave no sums behind", function()
  local keys, bits = { implicit_solvent = "obc2" }, {}
  for threads = 1, 2 do
    local sim = load_solvated(chains(), keys, DYNAMICS, { threads = threads })
    sim:run(3)
    bits[threads] = simulation.bits(sim)
    local fresh = load_solvated(chains(), keys)
    fresh:set_positions(sim:positions())
    check_energy("the solvation energy", sim:evaluate().terms.solvation, fresh:evaluate().terms.solvation)
  end
  test.equal("whether the states agree", bits[1] == bits[2], true)
end)

test.long_case("what the models cannot honour is refused", function()
  local ion = ions { 1, 0, 0.15 }
  test.raises(function() load_solvated(ion:with { cell = Cell.new(3) }, { implicit_solvent = "obc2" }) end, "box")
  test.raises(function() load_solvated(ions { 1, 0, 0.08 }, { implicit_solvent = "gbn2" }) end, "atom 1", "mbondi3")
  test.raises(function() load_solvated(ions { 1, 0, 0.0 }, { implicit_solvent = "hct" }) end, "atom 1", "more than")
  test.raises(function() load_solvated(ion, { salt = "0.1 M" }) end, "no effect without implicit_solvent")
  test.raises(function() simulation.load(ion, { ["forcefield.implicit_solvent"] = "obc2" }) end, "RADII")
  test.raises(function()
    load_solvated(ion, { implicit_solvent = "obc2", cutoff = "1 nm" }, { ["electrostatics.type"] = "reaction-field" })
  end, "direct")
end)

test.finish()
