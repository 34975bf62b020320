-- boosts.lua: accelerated, Gaussian accelerated and scaled dynamics.
local biasing = require "support.biasing"
local files = require "support.files"
local orrery = require "orrery"
local simulation = require "support.simulation"
local test = require "support.test"
local vector = require "support.vector"

local NEWTON = simulation.merge(simulation.LEAPFROG,
                                { ["integrator.timestep"] = "0.5 fs", ["run.velocities"] = "300 K" })
local SPRING = { type = "harmonic", variable = { type = "distance", atoms = { 5, 38 } }, center = 0.3, k = 500 }

--- By type: the key of its second constant, a value for that, and the boost and the forces' scale at a depth.
local FORMS = {
  gamd = { "k", 0.004, function(depth) return 0.004 / 2 * depth ^ 2, 1 - 0.004 * depth end },
  amd = { "alpha", 150, function(depth) return depth ^ 2 / (150 + depth), (150 / (150 + depth)) ^ 2 end },
}

--- A boost whose thresholds lie at these depths above the plain energies.
local function boost(kind, plain, total, dihedral)
  local key, strength = table.unpack(FORMS[kind])
  return { type = kind, name = "boost", boost = total and dihedral and "dual" or total and "total" or "dihedral",
           total_threshold = total and plain.potential + total, ["total_" .. key] = total and strength,
           dihedral_threshold = dihedral and plain.terms.torsion + (plain.terms.cmap or 0) + dihedral,
           ["dihedral_" .. key] = dihedral and strength }
end

--- The force field's forces and virial must be scaled, and those of `other` added as they are.
local function check_scaled(found, plain, scale, added, other)
  local expected = { terms = simulation.merge(other.terms, { boost = added }), forces = {}, virial = {} }
  for atom, force in ipairs(plain.forces) do
    expected.forces[atom] = vector.plus(other.forces[atom], force, scale - 1)
  end
  for key, value in pairs(plain.virial) do expected.virial[key] = other.virial[key] + (scale - 1) * value end
  simulation.compare(found, expected)
end

local function check_dual(model, kind)
  local plain, form = biasing.load(model):evaluate(), FORMS[kind][3]
  local settings = { biases = { boost(kind, plain, 120, 60) } }
  local found, first = biasing.load(model, settings):energy(), form(60)
  test.near("the dihedral energy", found["boost dihedral"], plain.terms.torsion, 1e-4)
  test.near("the energy under the total boost", found["boost total"], plain.potential + first, 1e-3)
  test.near("the boost", found.boost, first + form(120 - first), 1e-3)
  test.near("the potential", found.potential, plain.potential + found.boost, 1e-3)
  biasing.check_derivatives(model, settings)
end

test.case("a dual Gaussian boost, in vacuum", function() check_dual(biasing.model(), "gamd") end)

for kind, form in pairs(FORMS) do
  local model = biasing.wrapped(biasing.model(biasing.SKEWED))
  test.long_case(kind .. ": a dual boost, in a skewed box", function() check_dual(model, kind) end)

  test.long_case(kind .. ": a dihedral boost", function()
    local settings = { biases = { boost(kind, biasing.load(model):evaluate(), nil, 80) } }
    test.near("the boost", biasing.load(model, settings):energy().boost, form[3](80), 1e-4)
    biasing.check_derivatives(model, settings)
  end)

  test.long_case(kind .. ": a total boost scales the force field below its threshold, but no other bias", function()
    local function evaluate(...) return biasing.load(model, { biases = { ... } }):evaluate() end
    local plain, added, scale = evaluate(), form[3](100)
    check_scaled(evaluate(boost(kind, plain, 100)), plain, scale, added, plain)
    check_scaled(evaluate(boost(kind, plain, 100), SPRING), plain, scale, added, evaluate(SPRING))
    check_scaled(evaluate(boost(kind, plain, -1, -1)), plain, 1, 0, plain)
  end)
end

test.long_case("scaled dynamics", function()
  local model = biasing.model(biasing.SKEWED)
  local plain, biases = biasing.load(model):evaluate(), { { type = "scaled-md", name = "boost", scale = 0.6 } }
  check_scaled(biasing.load(model, { biases = biases }):evaluate(), plain, 0.6, -0.4 * plain.potential, plain)
  local settings = simulation.merge(NEWTON, { biases = biases, outputs = { { type = "variables", every = 5 } } })
  local sim = biasing.load(model, settings, { output = "scaled.out" })
  sim:run(15)
  local now = sim:energy()
  sim:run(1)
  sim:close()
  local sample = biasing.samples("scaled.out/variables.dat")[4]
  test.near("the sampled energy", 0.6 * sample.boost_total, now.potential, 1e-6)
  test.near("the sampled boost", sample.boost, now.boost, 1e-6)
end)

test.long_case("a boost scales the forces and the virial of virtual sites, and takes in CMAP", function()
  local grid = {}
  for k = 0, 35 do grid[k + 1] = 9 * math.cos(k // 6 * math.pi / 3 + 1) * math.sin(k % 6 * math.pi / 3 + 2) end
  files.write("sites.top", [[
[ defaults ]
1 2
[ atomtypes ]
A 30 0 A 0.2 1
V 0 0 V 0.2 1
[ cmaptypes ]
A A A A A 1 6 6 ]] .. table.concat(grid, " ") .. [[

[ moleculetype ]
M 0
[ atoms ]
1 A 1 M A1 1 0.3
2 A 1 M A2 1 0
3 A 1 M A3 1 0
4 A 1 M A4 1 0
5 A 1 M A5 1 0
6 V 1 M V6 1 -0.3
[ dihedrals ]
6 1 4 5 1 20 15 2
[ cmap ]
1 2 3 4 5 1
[ virtual_sites3 ]
6 2 1 3 4 0.2 -0.1 4
[ system ]
sites
[ molecules ]
M 1
]])
  local lines = { "sites", "6" }
  for k, place in ipairs { { 0, 0, 0 }, { 0.25, 0.1, 0 }, { 0.3, 0.35, 0.1 }, { 0.5, 0.4, 0.3 },
                           { 0.7, 0.2, 0.3 }, { 0, 0, 0 } } do
    lines[k + 2] = ("%5dM    %5s%5d%8.3f%8.3f%8.3f"):format(1, (k < 6 and "A" or "V") .. k, k, table.unpack(place))
  end
  files.write("sites.gro", table.concat(lines, "\n") .. "\n3 3 3\n")
  local function load(biases)
    return test.closing(orrery.load({ system = { topology = "sites.top", coordinates = "sites.gro" }, biases = biases,
                                      forcefield = { cutoff = 1.2 }, electrostatics = { type = "pme" } }, {},
                                    { output = false }))
  end
  local plain = load():evaluate()
  check_scaled(load({ boost("gamd", plain, 100) }):evaluate(), plain, 0.6, 20, plain)
  local sim = load { boost("gamd", plain, nil, 100) }
  local found, positions = sim:evaluate(), sim:positions()
  assert(math.abs(plain.terms.cmap) > 1 and plain.terms.torsion > 1)
  test.near("the dihedral boost", found.terms.boost, 20, 1e-4)
  local function boost_at(shift)
    sim:set_positions { positions[1], vector.plus(positions[2], { 0, 0, shift }), table.unpack(positions, 3) }
    return sim:evaluate().terms.boost
  end
  test.near("its force on a parent of the site", found.forces[2][3] - plain.forces[2][3],
            (boost_at(-5e-4) - boost_at(5e-4)) / 1e-3, 0.02)
end)

test.case("the plain steps of a dual boost conserve the boosted energy", function()
  local model = biasing.model()
  local sim = biasing.load(model, simulation.merge(NEWTON, {
    ["integrator.timestep"] = "0.2 fs", biases = { boost("gamd", biasing.load(model):evaluate(), 150, 60) } }))
  local first = sim:energy()
  sim:run(test.emulated and 30 or 1000)
  local last = sim:energy()
  test.at_most("the least change of the boost", 5, math.abs(last.boost - first.boost))
  test.near("the total energy", last.total, first.total, 0.5)
  test.equal("the number of energies gathered", last["boost samples"], sim:step())
end)

test.long_case("with no constants it boosts nothing, and gathers the energies of every step", function()
  local model = biasing.model(biasing.SKEWED)
  local plain = biasing.load(model, NEWTON)
  local sim = biasing.load(model, simulation.merge(NEWTON, { biases = { { type = "gamd", gather_after = 10 } } }))
  plain:run(9)
  local series = simulation.sample(plain, 40, 1)
  sim:run(50)
  local found = sim:energy()
  test.equal("the boost", found.gamd, 0)
  test.equal("the number of samples", found["gamd samples"], 40)
  for part, values in pairs { total = series.potential, dihedral = series.torsion } do
    local sum, squares = 0, 0
    for _, value in ipairs(values) do sum, squares = sum + value, squares + value ^ 2 end
    for name, value in pairs { min = math.min(table.unpack(values)), max = math.max(table.unpack(values)),
                               mean = sum / 40, deviation = math.sqrt(squares / 40 - (sum / 40) ^ 2) } do
      test.near(part .. " " .. name, found[("gamd %s %s"):format(part, name)], value, 2e-3)
    end
  end
end)

test.finish()
