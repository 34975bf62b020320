-- extra_terms.lua: the terms that a run file can add, and the modifiers, against formulas and their finite differences.
local extra = require "support.extra_terms"
local files = require "support.files"
local reference = require "support.reference"
local simulation = require "support.simulation"
local systems = require "support.systems"
local test = require "support.test"
local vector = require "support.vector"

local CUTOFF, START = simulation.CUTOFF, 0.45
local mixture = extra.mixture()
local lennard_jones = extra.lennard_jones(mixture)

local function morse(r, depth, alpha, r0) return depth * ((1 - math.exp(-alpha * (r - r0))) ^ 2 - 1) end
local function argon_morse(r) return morse(r, 1.2, 15, 0.38) end
local ARGON_MORSE = { depth = "1.2 kJ/mol", alpha = "1.5 /A", r0 = "3.8 A" }

local function check_replacing(item, energy)
  item.replaces = "lennard-jones"
  local expected = extra.add_pairs(reference.sums(mixture), mixture, "vdw", energy)
  simulation.compare(extra.load(mixture, { item }):evaluate(), expected)
end

test.long_case("Morse by type, mixed by its own rules and with one value for the pair", function()
  check_replacing({ type = "morse", parameters = { alpha = "15 /nm" }, per_type = {
    AR = { depth = "1 kJ/mol", r0 = "0.38 nm" }, C = { depth = "4 kJ/mol", r0 = "0.34 nm" },
    ["C AR"] = { alpha = "12 /nm" },
  } }, function(r, first, second)
    local argons = first % 2 + second % 2
    return morse(r, 4 / 2 ^ argons, argons == 1 and 12 or 15, 0.34 + 0.02 * argons)
  end)
end)

test.long_case("Buckingham", function()
  local parameters = { a = "9e5 kJ/mol", rho = "0.027 nm", c6 = "0.006 kJ nm^6/mol" }
  check_replacing({ type = "buckingham", parameters = parameters },
                  function(r) return 9e5 * math.exp(-r / 0.027) - 0.006 / r ^ 6 end)
end)

test.long_case("Mie, with the topology's sigma and epsilon", function()
  check_replacing({ type = "mie", parameters = { n = 14.5, m = 7 } }, function(r, first, second)
    local a, b = mixture.kinds[first], mixture.kinds[second]
    local x = (a.sigma + b.sigma) / 2 / r
    return 14.5 / 7.5 * (14.5 / 7) ^ (7 / 7.5) * math.sqrt(a.epsilon * b.epsilon) * (x ^ 14.5 - x ^ 7)
  end)
end)

test.case("Yukawa is added between two selections, by atom, with its own cutoff and shift", function()
  local function yukawa(r) return math.exp(-3 * r) / r end
  local item = { type = "yukawa", name = "screened", between = { "index 1 to 20", "index 11 to 64" },
                 parameters = { a = "2 kJ nm/mol", kappa = "3 /nm" }, mixing = { a = "arithmetic" },
                 per_atom = { { atoms = { 5 }, a = "8 kJ nm/mol" } },
                 cutoff = "0.5 nm", vdw_modifier = "potential-shift" }
  local expected = extra.add_pairs(extra.own_sums(mixture), mixture, "screened", function(r, first, second)
    return first <= 20 and second >= 11 and (first == 5 and 5 or 2) * (yukawa(r) - yukawa(0.5)) or 0
  end, 0.5)
  simulation.compare(extra.load(mixture, { item }):evaluate(), expected)
end)

test.case("a cubic is tabulated exactly, from uneven points, in the place of some pairs", function()
  local function cubic(r) return 900 * (0.55 - r) ^ 3 - 4 * r end
  local path = files.write("cubic.csv", extra.table_text(cubic, 12, function(x) return 0.2 + 0.2 * x * (1 + x) end))
  local item = { type = "tabulated-pair", atoms = "type AR", parameters = { table = path } }
  check_replacing(item, function(r, first, second)
    return first % 2 + second % 2 == 2 and cubic(r) or lennard_jones(r, first, second)
  end)
end)

test.case("a term that replaces Lennard-Jones carries Coulomb, even past its own cutoff", function()
  local model = systems.solution()
  local expected = reference.evaluate(model:with { lennard_jones = function() return 0, 0 end })
  extra.add_pairs(expected, model, "vdw", argon_morse, 0.5)
  local items = { { type = "morse", replaces = "vdw", parameters = ARGON_MORSE, cutoff = "0.5 nm" },
                  { type = "scaled-pair", replaces = "scaled-pair", parameters = { c12 = 0, c6 = 0 } } }
  simulation.compare(extra.load(model, items):evaluate(), expected)
end)

--- One power of r under GROMACS's force switch, in the closed form of its manual.
local function switched_power(r, n)
  local width, past = CUTOFF - START, math.max(r - START, 0)
  local a = -n * ((n + 4) * CUTOFF - (n + 1) * START) / (CUTOFF ^ (n + 2) * width ^ 2)
  local b = n * ((n + 3) * CUTOFF - (n + 1) * START) / (CUTOFF ^ (n + 2) * width ^ 3)
  return r ^ -n - a / 3 * past ^ 3 - b / 4 * past ^ 4 - (CUTOFF ^ -n - a / 3 * width ^ 3 - b / 4 * width ^ 4)
end

local SWITCHED = {
  ["force-switch"] = function(r, c12, c6) return c12 * switched_power(r, 12) - c6 * switched_power(r, 6) end,
  ["potential-switch"] = function(r, c12, c6)
    local t = math.max(r - START, 0) / (CUTOFF - START)
    return (c12 / r ^ 12 - c6 / r ^ 6) * (1 - 10 * t ^ 3 + 15 * t ^ 4 - 6 * t ^ 5)
  end,
}

--- The integral of r^2 times the true less the switched energy, over all r.
local function lost_energy(switched, c12, c6)
  local function lost(r) return c12 / r ^ 12 - c6 / r ^ 6 - switched(r, c12, c6) end
  local sum, count = lost(START) * START ^ 3 / 3 + c12 / (9 * CUTOFF ^ 9) - c6 / (3 * CUTOFF ^ 3), 1000
  for k = 0, count do
    local r, weight = START + (CUTOFF - START) * k / count, k % count == 0 and 1 or 2 + 2 * (k % 2)
    sum = sum + weight * r * r * lost(r) * (CUTOFF - START) / (3 * count)
  end
  return sum
end

for _, modifier in ipairs { "force-switch", "potential-switch" } do
  test.case(modifier .. ", with its dispersion correction", function()
    local switched, axes, tail = SWITCHED[modifier], mixture.cell.axes, 0
    local expected = extra.add_pairs(reference.sums(mixture), mixture, "vdw", function(r, first, second)
      return switched(r, mixture:lennard_jones(mixture.kinds[first], mixture.kinds[second]))
    end)
    for pair = 0, 3 do
      local c12, c6 = mixture:lennard_jones(mixture.kinds[1 + pair % 2], mixture.kinds[1 + pair // 2])
      local lost = lost_energy(switched, c12, c6)
      tail = tail + 2 * math.pi * 32 * 32 * lost / (axes[1][1] * axes[2][2] * axes[3][3])
    end
    expected:add_energy("vdw", tail)
    expected:add_isotropic_virial(tail)
    local settings = { ["forcefield.vdw_modifier"] = modifier, ["forcefield.switch_distance"] = START,
                       ["forcefield.dispersion_correction"] = true }
    simulation.compare(simulation.load(mixture, settings):evaluate(), expected)
  end)
end

-- A CPU has a loop of its own for such a step.
test.long_case("a step that measures nothing feels the force switch", function()
  local sim = simulation.load(mixture, simulation.merge(simulation.LEAPFROG, {
    ["forcefield.vdw_modifier"] = "force-switch", ["forcefield.switch_distance"] = START }))
  sim:run(1)
  local expected, before, felt = sim:evaluate().forces, sim:velocities(), {}
  sim:run(1)
  for atom, velocity in ipairs(sim:velocities()) do
    felt[atom] = vector.times(mixture.kinds[atom].mass / 0.002, vector.minus(velocity, before[atom]))
  end
  test.at_most("the worst force error", select(2, vector.deviation(felt, expected)), test.by_precision(0.01, 1e-6))
end)

test.case("FENE and a tabulated bond on listed atoms; the table goes on as a straight line", function()
  local function parabola(r) return 500 * (r - 0.3) ^ 2 end
  local path = files.write("bond.csv", extra.table_text(parabola, 5, function(x) return 0.25 + 0.25 * x end))
  local items = {
    { type = "fene", parameters = { k = "250 kJ/mol/nm^2", r0 = "0.52 nm" },
      per_term = { { 1, 2 }, { atoms = { 4, 1 }, r0 = "0.6 nm" } } },
    { type = "tabulated-bond", parameters = { table = path, scale = 2 }, per_term = { { 5, 6 }, { 5, 7 } } },
  }
  local expected = extra.own_sums(mixture)
  for other, r0 in pairs { [2] = 0.52, [4] = 0.6 } do
    extra.add_distance(expected, mixture, "fene", { 1, other },
                       function(r) return -125 * r0 ^ 2 * math.log(1 - (r / r0) ^ 2) end)
  end
  extra.add_distance(expected, mixture, "tabulated-bond", { 5, 6 }, function(r) return 2 * parabola(r) end)
  extra.add_distance(expected, mixture, "tabulated-bond", { 5, 7 }, function(r) return 2 * (20 + 200 * (r - 0.5)) end)
  simulation.compare(extra.load(mixture, items):evaluate(), expected)
end)

test.long_case("listed terms that replace the topology's with its values change nothing", function()
  local model = systems.solution()
  local items = { { type = "harmonic-bond", replaces = "bond", atoms = "not water" },
                  { type = "harmonic-angle", replaces = "harmonic-angle" },
                  { type = "periodic-torsion", replaces = "torsion" } }
  simulation.compare(extra.load(model, items):evaluate(), extra.own_sums(model))
end)

test.long_case("added terms follow the topology's bonds and dihedrals, once each", function()
  local model = systems.solution()
  local items = { { type = "harmonic-bond", atoms = "not water", parameters = { k = "10 kJ/mol/nm^2", r0 = "0 nm" } },
                  { type = "periodic-torsion", parameters = { k = "0.5 kJ/mol", n = 0 } } }
  local terms, springs, dihedrals, seen = extra.load(model, items):evaluate().terms, 0, 0, {}
  for _, bond in ipairs(model.bonds) do
    if model.kinds[bond[1]].name:sub(2) ~= "W" then
      springs = springs + 5 * vector.length(model:separation(bond[1], bond[2])) ^ 2
    end
  end
  for _, torsion in ipairs(model.torsions) do
    local key = table.concat(torsion, " ")
    dihedrals, seen[key] = dihedrals + (seen[key] and 0 or 1), true
  end
  test.near("the springs", terms["harmonic-bond"], springs, 1e-4)
  test.near("the count of dihedrals", terms["periodic-torsion"], dihedrals, 1e-4)
end)

test.case("a sphere and a slab hold the nearest image, and have a virial", function()
  local items = { { type = "wall", centre = { "0.1 nm", "0 nm", "0 nm" }, atoms = "index 1 to 2 or index 4",
                    parameters = { k = "100 kJ/mol/nm^2", radius = "0.2 nm" } },
                  { type = "wall",
                    parameters = { k = "100 kJ/mol/nm^2", radius = "0.2 nm", along_x = 0, along_y = 0 } } }
  local expected, height = extra.own_sums(mixture), mixture.cell.axes[3][3]
  local function add(atom, x, along)
    local distance = vector.length(along)
    local depth = math.max(distance - 0.2, 0)
    local force = vector.plus({ 0, 0, 0 }, along, -100 * depth / distance)
    expected:add_energy("wall", 50 * depth ^ 2)
    expected.forces[atom] = vector.plus(expected.forces[atom], force)
    if x then expected:add_virial(1, x, force) end
  end
  for _, atom in ipairs { 1, 2, 4 } do
    local x = mixture:between(mixture.positions[atom], { 0.1, 0, 0 })
    add(atom, x, x)
  end
  for atom, position in ipairs(mixture.positions) do
    local along = { 0, 0, position[3] % height - height / 2 }
    add(atom, along, along)
  end
  expected.virial.xz, expected.virial.yz = nil, nil
  simulation.compare(extra.load(mixture, items):evaluate(), expected)
end)

test.case("a static field does work across the faces of the box, and has no virial", function()
  local item = { type = "electric-field", atoms = { 3 },
                 parameters = { ex = "0.1 V/nm", ez = "-2 mV/A", charge = "2 e" } }
  local model = mixture:with { positions = { table.unpack(mixture.positions) } }
  model.positions[3] = vector.rounded(vector.plus(model.positions[3], model.cell.axes[1], -2))
  local expected, force = extra.own_sums(model), { 2 * 9.64853321233, 0, -2 * 1.92970664247 }
  expected:add_energy("electric-field", -vector.dot(force, model.positions[3]))
  expected.forces[3] = vector.plus(expected.forces[3], force)
  simulation.compare(extra.load(model, { item }):evaluate(), expected)
end)

test.long_case("an oscillating field gives its impulse, and momentum removal leaves it", function()
  local item = { type = "electric-field",
                 parameters = { ey = "50 kJ/mol/nm/e", frequency = "1 /ps", phase = "90 deg", charge = "1 e" } }
  local steps = 150
  local settings = simulation.merge(simulation.LEAPFROG,
                                    { ["run.velocities"] = "100 K", ["momentum.every"] = "5 steps" })
  local sim = extra.load(mixture, { item }, settings)
  local function momentum()
    local sum = 0
    for atom, velocity in ipairs(sim:velocities()) do sum = sum + mixture.kinds[atom].mass * velocity[2] end
    return sum
  end
  local before, impulse = momentum(), 0
  sim:run(steps)
  for step = 0, steps - 1 do impulse = impulse - 64 * 50 * 0.002 * math.sin(2 * math.pi * 0.002 * step) end
  test.near("the momentum gained", momentum() - before, impulse, 2e-3)
  local energy = sim:energy()
  test.near("the degrees of freedom", 2 * energy.kinetic / (0.008314462618 * energy.temperature), 192, 1e-3)
end)

test.finish()
