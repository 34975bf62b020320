-- expressions.lua: energies written in Lua, against the same formulas in plain Lua and against the built-in terms.
local Cell = require "support.cell"
local Model = require "support.model"
local files = require "support.files"
local formulas = require "support.formulas"
local orrery = require "orrery"
local reference = require "support.reference"
local simulation = require "support.simulation"
local systems = require "support.systems"
local test = require "support.test"
local vector = require "support.vector"

local function load_with(model, terms, settings)
  return simulation.load(model, simulation.merge(simulation.FLEXIBLE, { ["forcefield.terms"] = terms }, settings))
end

--- A few atoms, about 0.4 nm apart, that feel nothing by themselves.
local function cloud(count)
  local model = Model.new(nil)
  for place in systems.grid(Cell.new(0.8), 2) do
    if #model.positions < count then
      model:add_atom(systems.POINT, 0, vector.rounded(vector.plus(place, vector.normal(), 0.04)))
    end
  end
  return model
end

local function angle_between(a, b) return math.atan(vector.length(vector.cross(a, b)), vector.dot(a, b)) end

---@type { name: string, arity: integer, variables: string[], measure: fun(...: Vector): number[] }[]
local GEOMETRIES = {
  { name = "pairs", arity = 2, variables = { "r" },
    measure = function(a, b) return { vector.length(vector.minus(a, b)) } end },
  { name = "bonds", arity = 2, variables = { "r" },
    measure = function(a, b) return { vector.length(vector.minus(a, b)) } end },
  { name = "angles", arity = 3, variables = { "theta" },
    measure = function(a, b, c) return { angle_between(vector.minus(a, b), vector.minus(c, b)) } end },
  { name = "dihedrals", arity = 4, variables = { "phi" }, measure = function(a, b, c, d)
    local first, axis, last = vector.minus(b, a), vector.minus(c, b), vector.minus(d, c)
    local m, n = vector.cross(first, axis), vector.cross(axis, last)
    return { math.atan(vector.length(axis) * vector.dot(first, n), vector.dot(m, n)) }
  end },
  { name = "positions", arity = 1, variables = { "x", "y", "z" }, measure = function(a) return a end },
}

--- An item with a random energy in a global parameter g and two that vary, and the rows that it should act on.
local function random_item(geometry, atom_count)
  local item = { type = "expression", name = geometry.name, acts_on = geometry.name,
                 parameters = { g = 0.5 + math.random() } }
  local text = formulas.random(geometry.variables, { "g", "a", "b" }, 4)
  item.energy = ("%s + a * sin(%s + cos(3 * t)) / b"):format(text, geometry.variables[1])
  local rows, own = {}, {}
  if geometry.name == "pairs" then
    item.per_atom, item.mixing = {}, { a = "arithmetic", b = "geometric" }
    for j = 1, atom_count do
      own[j] = { a = 0.5 + math.random(), b = 0.5 + math.random() }
      item.per_atom[j] = { atoms = { j }, a = own[j].a, b = own[j].b }
      for i = 1, j - 1 do
        rows[#rows + 1] = { atoms = { i, j }, a = (own[i].a + own[j].a) / 2, b = math.sqrt(own[i].b * own[j].b) }
      end
    end
  else
    local path = { 1, 2, 4, 8, 7, 5 } -- along the edges of a cube, so that no angle is straight
    for k = 1, #path + 1 - geometry.arity do
      rows[k] = { atoms = { table.unpack(path, k, k + geometry.arity - 1) }, a = 0.5 + math.random(),
                  b = 0.5 + math.random() }
    end
    item.per_term = rows
  end
  return item, rows
end

--- The item's energy as a function of the positions, by Lua's own arithmetic.
local function plain_energy(geometry, item, rows)
  local formula = formulas.compile(item.energy)
  return function(positions)
    local sum = 0
    for _, row in ipairs(rows) do
      local points, values = {}, { t = 0, g = item.parameters.g, a = row.a, b = row.b }
      for k, atom in ipairs(row.atoms) do points[k] = positions[atom] end
      for k, value in ipairs(geometry.measure(table.unpack(points))) do values[geometry.variables[k]] = value end
      sum = sum + formula(values)
    end
    return sum
  end
end

--- One item for each geometry, in one simulation, since a GPU then compiles fewer kernels.
local function check_random(seed)
  math.randomseed(seed)
  local model, items, energies, what = cloud(8), {}, {}, ("with seed %d, "):format(seed)
  for k, geometry in ipairs(GEOMETRIES) do
    local item, rows = random_item(geometry, 8)
    items[k], energies[item.name] = item, plain_energy(geometry, item, rows)
  end
  local sim = load_with(model, items)
  local result, positions = sim:evaluate(), sim:positions()
  local _, greatest = vector.deviation(result.forces)
  for _, item in ipairs(items) do
    test.near(what .. item.energy, result.terms[item.name], energies[item.name](positions),
              test.by_precision(1e-5, 1e-8) * (math.abs(result.terms[item.name]) + greatest))
  end
  for atom = 1, #positions do
    local direction = vector.unit(vector.normal())
    local slope = reference.derivative(function(shift)
      local moved, sum = { table.unpack(positions) }, 0
      moved[atom] = vector.plus(moved[atom], direction, shift)
      for _, item in ipairs(items) do sum = sum + energies[item.name](moved) end
      return sum
    end, 1e-6)
    test.near(what .. "the force on atom " .. atom, vector.dot(result.forces[atom], direction), -slope,
              test.by_precision(2e-3, 1e-6) + test.by_precision(1e-4, 1e-7) * greatest)
  end
  sim:close()
end

test.case("random energies of every geometry, against finite differences", function()
  local seeds = test.emulated and 1 or orrery.device == "cuda" and 6 or 60
  for seed = 1, tonumber(os.getenv("ORRERY_TEST_SEEDS")) or seeds do check_random(seed) end
end)

local LENNARD_JONES = { type = "expression", acts_on = "pairs", replaces = "lennard-jones",
                        energy = "4 * epsilon * ((sigma / r)^12 - (sigma / r)^6)" }

local function check_replacement(terms, settings)
  local model = systems.solution(Cell.new({ 1.4, 1.5, 1.6 }, { 80, 105, 70 }))
  simulation.compare(load_with(model, terms, settings):evaluate(), load_with(model, nil, settings):evaluate())
end

test.case("expressions replace a topology's terms", function()
  check_replacement {
    LENNARD_JONES,
    { type = "expression", acts_on = "bonds", replaces = "harmonic-bond", energy = "k / 2 * (r - r0)^2" },
    { type = "expression", acts_on = "angles", replaces = "angle", energy = "k / 2 * (theta - theta0)^2" },
    { type = "expression", acts_on = "dihedrals", replaces = "torsion", energy = "k * (1 + cos(n * phi - phase))" },
  }
end)

for _, modifier in ipairs { "potential-shift", "potential-switch", "force-switch" } do
  test.long_case("an expression with a " .. modifier, function()
    check_replacement({ LENNARD_JONES }, { ["forcefield.vdw_modifier"] = modifier,
                                           ["forcefield.switch_distance"] = modifier:find("switch") and 0.45 or nil })
  end)
end

test.long_case("dynamics follows the built-in term's, with a potential switch or none", function()
  local model = systems.atoms(systems.ARGON, 4, 0.37)
  for _, switch in ipairs { {}, { ["forcefield.vdw_modifier"] = "potential-switch",
                                  ["forcefield.switch_distance"] = 0.4 } } do
    local settings = simulation.merge(simulation.LEAPFROG, switch, { ["run.velocities"] = "100 K" })
    local ours, theirs = load_with(model, { LENNARD_JONES }, settings), load_with(model, nil, settings)
    ours:run(20)
    theirs:run(20)
    test.at_most("the difference in velocity", select(2, vector.deviation(ours:velocities(), theirs:velocities())),
                 test.by_precision(1e-5, 1e-10))
  end
end)

--- The energy of an item on the first two atoms of a cloud, and their distance.
local function on_two_atoms(item, steps)
  math.randomseed(1)
  local sim = load_with(cloud(2), { simulation.merge({ type = "expression", name = "e", acts_on = "pairs" }, item) },
                        steps and simulation.merge(simulation.LEAPFROG, { ["run.velocities"] = "1 K" }))
  if steps then sim:run(steps) end
  local positions = sim:positions()
  return sim:evaluate().terms.e, vector.length(vector.minus(positions[1], positions[2]))
end

local CLOSE = test.by_precision(2e-5, 1e-8)

test.long_case("the time enters, and a term that starts late is kept", function()
  local energy, r = on_two_atoms({ energy = "where(abs(t - 0.01) < 0.001, r * cos(3e7 * t + a), 0)",
                                   per_atom = { { atoms = "all", a = 0 } } }, 5)
  test.near("the energy", energy, r * math.cos(3e5), test.by_precision(0.02, 1e-8))
end)

test.long_case("a narrow window is kept, and a parameter may have any name", function()
  local _, r = on_two_atoms { energy = "r" }
  local window = { energy = "where(abs(r - at) < 1e-5, 3 + a, 0)", parameters = { at = r },
                   per_type = { AR0 = { a = 0 } } }
  test.near("the energy", on_two_atoms(window), 3, CLOSE)
  test.near("the energy", on_two_atoms { energy = "weight * r", parameters = { weight = 3 } }, 3 * r, CLOSE)
end)

test.long_case("a column of a CSV file overrides a global value", function()
  files.write("values.csv", "atom,a (kJ/mol)\r\n2,5\r\n")
  local energy, r = on_two_atoms { energy = "a * r", parameters = { a = 1 }, per_atom = "values.csv",
                                   mixing = { a = "arithmetic" } }
  test.near("the energy", energy, 3 * r, CLOSE)
end)

test.long_case("a phase of the time alone keeps its precision", function()
  local energy, r = on_two_atoms({ energy = "r * cos(3e7 * t)" }, 5)
  test.near("the energy", energy, r * math.cos(3e5), CLOSE)
end)

test.long_case("each atom's own values, and units", function()
  local energy, r = on_two_atoms { energy = "A * (q1 + 2) * (q2 + 2) * mass1 * mass2 * r",
                                   parameters = { A = "1e-4 kcal/mol" },
                                   per_atom = { { atoms = { 1 }, q = "3 A" }, { atoms = { 2 }, q = 1 } } }
  test.near("the energy", energy, 4.184e-4 * 2.3 * 3 * 39.95 ^ 2 * r, CLOSE)
end)

test.long_case("high powers, long sums and more coefficients than a row has room for", function()
  local text = "local u = 0 for k = 1, 40 do u = u + cos(k * a) * sin(k * r) + (a / r)^k / 2^k end return u"
  local energy, r = on_two_atoms { energy = text .. " + (a / r / 1.05)^60", per_atom = { { atoms = "all", a = 0.4 } } }
  test.near("the energy", energy, formulas.compile(text .. " + (a / r / 1.05)^60") { r = r, a = 0.4 },
            10 * CLOSE * (1 + math.abs(energy)))
end)

test.long_case("coefficients that lie further apart than a float reaches", function()
  local energy, r = on_two_atoms { energy = "a^2 / (1 + 1e-60 * r)", per_atom = { { atoms = "all", a = 3 } } }
  test.near("the energy", energy, 9 / (1 + 1e-60 * r), 9 * CLOSE)
end)

test.long_case("plain numbers may steer branches and loops", function()
  local text = [[
    local weights <const> = { 3, 4, 5 } -- if r == 1 then
    local u, k = 0, 0
    repeat
      k = k + 1
      if k ~= 2 and not (k > n) then u = u + weights[k] * r^k elseif k == 2 or false then u = u - 1 end
    until k >= #weights
    return u + where(n < 2, 100, 0) + where(ge(r, 0), 7, 0)]]
  local energy, r = on_two_atoms { energy = text, parameters = { n = 2 } }
  test.near("the energy", energy, 3 * r - 1 + 7, CLOSE)
end)

test.long_case("a script's function gives the same as its text", function()
  local depth, exp, shape = 1 / 3, math.exp, { width = 0.2 }
  local function power(x, n) return n == 0 and 1 or x * power(x, n - 1) end
  local function morse(r, r0) return depth * power(1 - exp((r0 - r) / shape.width), 2) + math.pi end
  local text = "1 / 3 * (1 - exp((r0 - r) / 0.2))^2 + pi"
  local energy, r = on_two_atoms { energy = morse, parameters = { r0 = "3 A" } }
  test.near("the energy", energy, morse(r, 0.3), CLOSE)
  test.equal("the energy", energy, (on_two_atoms { energy = text, parameters = { r0 = "3 A" } }))
end)

test.finish()
