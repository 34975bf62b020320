-- variables.lua: each variable's value against its definition, and its forces and virial against finite differences.
local Cell = require "support.cell"
local amber = require "support.amber"
local biasing = require "support.biasing"
local files = require "support.files"
local simulation = require "support.simulation"
local test = require "support.test"
local vector = require "support.vector"

local function range(first, last)
  local atoms = {}
  for atom = first, last do atoms[#atoms + 1] = atom end
  return atoms
end

local CHAIN, METHANE, ION, WATERS = range(1, 32), range(33, 37), 38, range(39, 47)

local function centre(model, atoms)
  local sum, mass = { 0, 0, 0 }, 0
  for _, atom in ipairs(type(atoms) == "number" and { atoms } or atoms) do
    sum, mass = vector.plus(sum, model.positions[atom], model.kinds[atom].mass), mass + model.kinds[atom].mass
  end
  return vector.times(1 / mass, sum)
end

local function link(model, from, to) return vector.minus(centre(model, to), centre(model, from)) end

local function angle(a, b) return math.acos(vector.dot(vector.unit(a), vector.unit(b))) end

local function dihedral(model, points)
  local a, b = link(model, points[1], points[2]), link(model, points[2], points[3])
  local c = link(model, points[3], points[4])
  local size = angle(vector.cross(a, b), vector.cross(b, c))
  return vector.dot(a, vector.cross(b, c)) < 0 and -size or size
end

--- Variables, each with its value in a model whose molecules are whole.
local function of_points(model)
  local across = link(model, CHAIN, METHANE)
  local function distance(component, value)
    return { { type = "distance", atoms = { "resid 1", METHANE }, component = component }, value }
  end
  local twisted = { METHANE, 11, CHAIN, WATERS }
  return {
    between_atoms = { { type = "distance", atoms = { 5, ION } }, vector.length(link(model, 5, ION)) },
    between_centres = distance("xyz", vector.length(across)),
    bend = { { type = "angle", atoms = { ION, CHAIN, 33 } }, angle(link(model, CHAIN, ION), link(model, CHAIN, 33)) },
    phi = { { type = "dihedral", atoms = { 2, 1, 5, 6 } }, dihedral(model, { 2, 1, 5, 6 }) },
    twist = { { type = "dihedral", atoms = twisted }, dihedral(model, twisted) },
  }, {
    along_x = distance("x", across[1]),
    along_z = distance("z", across[3]),
    in_plane = distance("yz", vector.length { 0, across[2], across[3] }),
  }
end

local function arms(model, atoms, weight_of)
  local middle, total, result = { 0, 0, 0 }, 0, {}
  for _, atom in ipairs(atoms) do
    middle, total = vector.plus(middle, model.positions[atom], weight_of(atom)), total + weight_of(atom)
  end
  for k, atom in ipairs(atoms) do -- each carries the root of its share
    result[k] = vector.times(math.sqrt(weight_of(atom) / total), vector.plus(model.positions[atom], middle, -1 / total))
  end
  return result
end

--- Turns the reference about each axis in turn by the best angle, until it fits.
local function deviation(moving, reference)
  for round = 0, 599 do
    local i, j, sine, cosine = round % 3 + 1, (round + 1) % 3 + 1, 0, 0
    for k, r in ipairs(reference) do
      local m = moving[k]
      sine, cosine = sine + r[i] * m[j] - r[j] * m[i], cosine + r[i] * m[i] + r[j] * m[j]
    end
    local turn = math.atan(sine, cosine)
    sine, cosine = math.sin(turn), math.cos(turn)
    for _, r in ipairs(reference) do r[i], r[j] = cosine * r[i] - sine * r[j], sine * r[i] + cosine * r[j] end
  end
  return vector.deviation(moving, reference) * math.sqrt(#moving)
end

local function count_contacts(model, first, second, n, m, cutoff)
  local function switch(r) return (1 - (r / 0.3) ^ n) / (1 - (r / 0.3) ^ m) end
  local sum, seen, last = 0, {}, cutoff and switch(cutoff) or 0
  for _, a in ipairs(first) do
    for _, b in ipairs(second) do
      local r, key = vector.length(model:separation(a, b)), math.min(a, b) .. " " .. math.max(a, b)
      if a ~= b and not seen[key] and r < (cutoff or math.huge) then sum = sum + (switch(r) - last) / (1 - last) end
      seen[key] = true
    end
  end
  return sum
end

--- The reference is shaken, mirrored, turned about the chain, and in pieces.
local function of_groups(model)
  local other, solute = model:with { positions = {} }, range(1, 38)
  for atom, position in ipairs(model.positions) do
    local x, y, z = table.unpack(vector.plus(position, vector.normal(), 0.03))
    other.positions[atom] = vector.rounded { x + 0.4, 0.6 * y - 0.8 * z, -0.8 * y - 0.6 * z }
  end
  local path = files.write(files.new_name("reference") .. ".rst7", amber.restart(biasing.wrapped(other)))
  local function mass(atom) return model.kinds[atom].mass end
  local function one() return 1 end
  return {
    radius = { { type = "gyration", atoms = "resid 1" }, vector.deviation(arms(model, CHAIN, mass)) * math.sqrt(32) },
    fit = { { type = "rmsd", atoms = CHAIN, reference = path },
            deviation(arms(model, CHAIN, one), arms(other, CHAIN, one)) },
    fit_of_three = { { type = "rmsd", atoms = "resid 1 to 3", weights = "mass", reference = path },
                     deviation(arms(model, solute, mass), arms(other, solute, mass)) },
    contacts = { { type = "coordination", atoms = { range(30, 41), range(38, 47) }, radius = "0.3 nm", n = 4, m = 9,
                   cutoff = 0.7 }, count_contacts(model, range(30, 41), range(38, 47), 4, 9, 0.7) },
    shell = not model.cell and { { type = "coordination", atoms = { ION, WATERS }, radius = "3 A" },
                        count_contacts(model, { ION }, WATERS, 6, 12) } or nil,
  }
end

--- The first needs the second, which comes later in any order.
local function of_others(cases)
  local gap = cases.between_atoms[2] - 2 * cases.between_centres[2]
  return {
    a_nest = { { type = "expression", value = "gap^2 * cos(twist) + exp(bend)" },
               gap ^ 2 * math.cos(cases.twist[2]) + math.exp(cases.bend[2]) },
    gap = { { type = "expression", value = "between_atoms - c * between_centres", parameters = { c = 2 }, unit = "nm" },
            gap },
    turn = { { type = "expression", value = "phi + 7", unit = "rad", period = "360 deg" },
             (cases.phi[2] + 7 + math.pi) % (2 * math.pi) - math.pi },
  }
end

--- Checks the values, and then holds each variable by a spring that is stretched by 0.3.
local function check(model, cases, has_torque)
  local variables, biases, names = {}, {}, {}
  for name in pairs(cases) do names[#names + 1] = name end
  table.sort(names)
  for k, name in ipairs(names) do
    variables[name] = cases[name][1]
    biases[k] = { type = "harmonic", name = "on_" .. name, variable = name, center = cases[name][2] - 0.3, k = 500 }
  end
  local pieces = biasing.wrapped(model)
  local columns = biasing.load(pieces, { variables = variables, biases = biases }):energy()
  for name, case in pairs(cases) do
    test.near(name, columns[name], case[2], test.by_precision(3e-6, 1e-7) * math.max(1, math.abs(case[2])))
    test.near("the energy on " .. name, columns["on_" .. name], 250 * 0.3 ^ 2, test.by_precision(2e-3, 1e-4))
  end
  biasing.check_derivatives(pieces, { variables = variables, biases = biases }, has_torque)
end

for _, shape in ipairs {
  { "a skewed box", biasing.SKEWED, case = test.long_case },
  { "a rectangular box", Cell.new { 1.7, 1.6, 1.5 }, case = test.long_case },
  { "vacuum", case = test.case },
} do
  local model = biasing.model(shape[2])
  local invariant, components = of_points(model)
  shape.case("every variable of molecules that are in pieces, in " .. shape[1], function()
    check(model, simulation.merge(invariant, of_groups(model), of_others(invariant)))
  end)
  test.long_case("the components of a distance, in " .. shape[1], function() check(model, components, true) end)
end

test.long_case("a structure deviates from itself by nothing, with finite forces, even if it is a line", function()
  local model = biasing.model(biasing.SKEWED)
  local plain = biasing.load(model):evaluate()
  for _, atoms in ipairs { CHAIN, { 1, 5 } } do
    local sim = biasing.load(model, { biases = {
      { type = "harmonic", variable = { type = "rmsd", name = "fit", atoms = atoms }, center = 0, k = 1e4 } } })
    test.at_most("the deviation", sim:energy().fit, 2e-6)
    test.at_most("the force", select(2, vector.deviation(sim:evaluate().forces, plain.forces)), 0.01)
  end
end)

test.long_case("a pair at the radius of a coordination number counts n / m", function()
  local model = biasing.model()
  local radius = vector.length(model:separation(1, ION))
  local variables = { c = { type = "coordination", atoms = { 1, ION }, radius = radius } }
  test.near("the count", biasing.load(model, { variables = variables }):energy().c, 0.5, 1e-6)
end)

test.long_case("a bias refuses points that are more than half the box apart, and a mere variable does not", function()
  local model = biasing.model(Cell.new { 1.7, 1.6, 1.5 })
  model.positions[ION] = vector.plus(model.positions[1], { 0.6, 0.6, 0 })
  local function evaluate(component, biases)
    local variable = { type = "distance", atoms = { 1, ION }, component = component }
    return biasing.load(model, { variables = { far = variable }, biases = biases }):energy().far
  end
  local spring = { { type = "harmonic", variable = "far", center = 0.5, k = 10 } }
  test.near("the distance", evaluate("xyz"), 0.6 * math.sqrt(2), 1e-6)
  test.near("its x component", evaluate("x", spring), 0.6, 1e-6)
  test.raises(function() evaluate("xyz", spring) end, "'far' are more than half the box apart")
  model.positions[ION] = vector.plus(model.positions[1], { 0.84, 0.3, 0 })
  test.raises(function() evaluate("x", spring) end, "half the box")
end)

test.long_case("a group that is wider than the box has no radius", function()
  local model = biasing.model()
  model = model:with { cell = Cell.new { 1.3, 1.6, 1.5 } }
  for atom = 29, 32 do model.positions[atom] = vector.plus(model.positions[atom], { 0.1, 0.3, 0 }) end
  local sim = biasing.load(model, { variables = { wide = { type = "gyration", atoms = CHAIN } } })
  test.raises(function() sim:energy() end, "'wide' is more than half the box from")
end)

test.long_case("variables and their output change no bit of a run", function()
  local model = biasing.model(biasing.SKEWED)
  local variables = { radius = { type = "gyration", atoms = CHAIN },
                      phi = { type = "dihedral", atoms = { 2, 1, 5, 6 } } }
  local settings = simulation.merge(simulation.LANGEVIN, { ["integrator.timestep"] = "0.5 fs" })
  local plain = biasing.load(model, settings)
  local watched = biasing.load(model, simulation.merge(settings, {
    variables = variables, outputs = { { type = "variables", every = 7 } } }), { output = "watched.out" })
  plain:run(70)
  watched:run(35)
  local midway = watched:energy()
  watched:run(35)
  assert(simulation.bits(watched) == simulation.bits(plain), "the runs differ")
  watched:close()
  local samples = biasing.samples("watched.out/variables.dat")
  test.equal("the number of samples", #samples, 10)
  test.near("the time of the sixth", samples[6].time, 0.0175, 1e-12)
  test.near("its radius", samples[6].radius, midway.radius, 1e-11)
  test.near("its dihedral", samples[6].phi, midway.phi, 1e-11)
end)

test.finish()
