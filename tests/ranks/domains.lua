-- domains.lua: a system that is divided among ranks has the forces and the motion that it has on one.
local Cell = require "support.cell"
local command = require "support.command"
local files = require "support.files"
local Model = require "support.model"
local ranks = require "support.ranks"
local runs = require "support.runs"
local systems = require "support.systems"
local test = require "support.test"

local PAIRS_ONLY = "electrostatics: {type: reaction-field}\n"

---@return number[] the energy, the pressure along x and across x and y, and then every force
local function evaluate(stem, count)
  local output = ranks.orrery(count, ("energy %s.yaml --forces forces.txt"):format(stem), 0)
  local numbers = command.numbers(files.read("forces.txt"))
  for _, key in ipairs { "xy", "xx", "total" } do table.insert(numbers, 1, (command.number(output, key))) end
  return numbers
end

local function check_forces(model, counts)
  local stem = command.run_file(model, PAIRS_ONLY)
  local expected, squares = evaluate(stem, 1), 0
  for k = 4, #expected do squares = squares + expected[k] ^ 2 end
  local typical = math.sqrt(squares / (#expected - 3))
  for _, count in ipairs(counts) do
    local actual = evaluate(stem, count)
    test.equal("the count of forces", #actual, #expected)
    for k, value in ipairs(expected) do
      test.near(("number %d on %d ranks"):format(k, count), actual[k], value,
                test.by_precision(2e-5, 1e-9) * (math.abs(value) + typical + 20))
    end
  end
end

--- Runs in double precision, where rounding takes long to show. Returns the rows of energy.csv and the log.
local function run(stem, count, more)
  local folder = files.new_name("run")
  local words = ("run %s.yaml --output %s --precision double %s"):format(stem, folder, more or "")
  local _, log = ranks.orrery(count, words, 0)
  return runs.rows(folder .. "/energy.csv"), log
end

local function check_rows(actual, expected, tolerance)
  test.equal("the count of rows", #actual, #expected)
  for k, row in ipairs(expected) do
    for _, column in ipairs { "potential", "kinetic", "pressure" } do
      test.near(("%s in row %d"):format(column, k), actual[k][column], row[column],
                tolerance * (1 + math.abs(row[column])))
    end
  end
end

--- Lists are renewed so early that none misses a pair, as each division would miss others.
local function dynamics(temperature, timestep, steps)
  return ("%sneighbors: {type: clusters, caution: 8}\nintegrator: {type: leapfrog, timestep: %s}\n"
    .. "run: {steps: %d, seed: 1, velocities: %s}\noutputs: [{type: energies, every: %d steps}]\n")
    :format(PAIRS_ONLY, timestep, steps, temperature, steps // 4)
end

test.case("molecules across the cuts have their forces", function()
  check_forces(systems.solution(Cell.new(1.9), 6), test.emulated and { 2 } or { 2, 3, 4, 8 })
end)

test.long_case("so do those in a skewed box", function()
  check_forces(systems.solution(Cell.new(2.6, Cell.OCTAHEDRON), 7), { 2, 6 })
end)

test.long_case("so does a droplet in a large box, and a pair of atoms on more ranks than atoms", function()
  check_forces(systems.solution():with { cell = Cell.new { 3, 7, 4 } }, { 4 })
  local pair = systems.atoms(systems.ARGON, 1, 3)
  pair:add_atom(systems.ARGON, 0, { 0.2, -0.2, 0.2 })
  check_forces(pair, { 4 })
end)

test.long_case("forces too large for the narrow sums come back from the halo", function()
  check_forces(systems.atoms(systems.ARGON, 10, 0.16), { 3 })
end)

test.case("molecules move as on one rank while they change hands", function()
  local stem = command.run_file(systems.solution(Cell.new(1.9), 6),
                                dynamics("600 K", "1 fs", test.emulated and 4 or 220))
  local expected = run(stem, 1)
  check_rows(run(stem, 2), expected, 1e-6)
  if not test.emulated then check_rows(run(stem, 4, "run.fuse=false"), expected, 1e-6) end
end)

test.long_case("a rank's threads change no bit", function()
  local stem = command.run_file(systems.solution(Cell.new(1.9), 6), dynamics("600 K", "1 fs", 24))
  for threads = 1, 2 do
    local words = ("run %s.yaml --output threads-%d --threads %d"):format(stem, threads, threads)
    command.shell("OMP_WAIT_POLICY=passive " .. ranks.line(2, words), 0)
  end
  runs.assert_same("threads-2", "threads-1")
end)

test.long_case("a hot gas outruns its lists and its domains, and misses no pair", function()
  local stem = command.run_file(systems.atoms(systems.ARGON, 7, 0.6), dynamics("20000 K", "4 fs", 240))
  check_rows(run(stem, 4), run(stem, 1), 1e-5)
end)

--- The mean load in per cent of the largest, on two ranks, for atoms that hardly move.
local function balance(model, steps)
  local stem = command.run_file(model, dynamics("10 K", "0.01 fs", 200))
  local _, log = run(stem, 2, "forcefield.cutoff=1.4nm run.steps=" .. steps)
  return assert(tonumber(log:match("mean load is (%d+) %%")), log)
end

test.long_case("the cuts move until a dense part and a thin one are shared evenly", function()
  local model = Model.new(Cell.new { 11, 2.9, 2.9 })
  math.randomseed(1)
  for atom = 1, 900 do
    local x = atom <= 600 and 3 * math.random() or 3 + 8 * math.random()
    model:add_atom(systems.POINT, 0.01 * (-1) ^ atom, { x, 2.9 * math.random(), 2.9 * math.random() })
  end
  test.at_most("the balance of equal counts of atoms", balance(model, 200), 90)
  test.at_most("the imbalance later on", 100 - balance(model, 1400), 3)
end)

test.long_case("they settle in a droplet too, though most of each domain is empty", function()
  local model = Model.new(Cell.new(20))
  math.randomseed(1)
  for atom = 1, 600 do
    model:add_atom(systems.POINT, 0.01 * (-1) ^ atom, { 9 + 3 * math.random(), 3 * math.random(), 3 * math.random() })
  end
  test.at_most("the imbalance", 100 - balance(model, 1400), 3)
end)

test.long_case("a halo that one rank sends to itself changes nothing", function()
  local stem = command.run_file(systems.solution(Cell.new(1.9), 6), dynamics("300 K", "1 fs", 40))
  local line = ranks.line(1, ("run %s.yaml --output itself --precision double"):format(stem))
  command.shell(("ORRERY_SELF_HALO=1 %s -n 1 %s"):format(ranks.LAUNCHER, line), 0, "a halo of [1-9]")
  check_rows(runs.rows("itself/energy.csv"), run(stem, 1), 1e-8)
end)

test.long_case("a fault that breaks off a sort is explained with the whole of the largest force", function()
  local stem = command.run_file(systems.atoms(systems.ARGON, 6, 0.36), dynamics("10 K", "1 fs", 4))
  local numbers, largest = evaluate(stem, 1), { force = 0 }
  for atom = 1, #numbers // 3 - 1 do
    local force = math.sqrt(numbers[3 * atom + 1] ^ 2 + numbers[3 * atom + 2] ^ 2 + numbers[3 * atom + 3] ^ 2)
    if force > largest.force then largest = { force = force, atom = atom } end
  end
  local far = "'variables={d: {type: distance, atoms: [1, 87]}, g: {type: gyration, atoms: index 1 to 2}}' "
    .. "'biases=[{type: harmonic, variable: d, center: 1 nm, k: 1 kJ/mol/nm^2}]'"
  for _, count in ipairs { 1, 4 } do
    local _, errors = ranks.orrery(count, ("run %s.yaml --output far-%d %s"):format(stem, count, far), 1,
                                   "half the box apart", "kJ/mol/nm on atom " .. largest.atom .. " ")
    test.near("the force", tonumber(errors:match("(%S+) kJ/mol/nm on")), largest.force, 0.006 * largest.force)
  end
end)

test.long_case("a cell that is too small is refused", function()
  local stem = command.run_file(systems.atoms(systems.ARGON, 3, 0.36), "")
  ranks.orrery(2, ("energy %s.yaml forcefield.narrow_cell=true"):format(stem), 2, "too small to split among 2 ranks")
end)

test.long_case("a system with no box runs whole on rank 0", function()
  local stem = command.run_file(systems.solution(), [[
integrator: {type: langevin, timestep: 0.5 fs, temperature: 300 K}
outputs: [{type: energies, every: 5 steps}, {type: trajectory, file: frames.dcd, every: 5 steps}]
run: {seed: 1, steps: 10, minimize: true}]])
  local energy = ("energy %s.yaml"):format(stem)
  test.equal("the energies", ranks.orrery(3, energy, 0, "no cell to split, so rank 0"), (ranks.orrery(1, energy, 0)))
  for count = 1, 2 do ranks.orrery(count, ("run %s.yaml --output open-%d"):format(stem, count), 0) end
  runs.assert_same("open-2", "open-1")
end)

test.finish()
