-- mesh.lua: PME in a divided system, with the mesh gathered and distributed, against one rank.
local Cell = require "support.cell"
local command = require "support.command"
local files = require "support.files"
local orrery = require "orrery"
local ranks = require "support.ranks"
local runs = require "support.runs"
local simulation = require "support.simulation"
local systems = require "support.systems"
local test = require "support.test"
local vector = require "support.vector"

local ON_CPU = orrery.device == "cpu"
local WAYS = { "gathered", "distributed" }
local BAR_PER_PRESSURE = 16.6053907

---@param stem string
---@param count integer of ranks
---@param more string further arguments
---@param ... string patterns that the log must hold
local function evaluate(stem, count, more, ...)
  local output = ranks.orrery(count, ("energy %s.yaml --forces forces.txt %s"):format(stem, more), 0, ...)
  local result = { output = output, forces = {} }
  for line in files.read("forces.txt"):gmatch("[^\n]+") do table.insert(result.forces, command.numbers(line)) end
  result.terms = { coulomb = command.number(output, "coulomb") }
  return result
end

--- Returns a function that checks the model on some ranks against one.
---@param model Model
---@param precision "mixed"|"double"
---@param settings? string
local function against_one_rank(model, precision, settings)
  local stem, more = command.run_file(model, ""), ("%s --precision %s "):format(settings or "", precision)
  local expected = evaluate(stem, 1, more)
  local allowed = simulation.rounding(expected)
  local part = precision == "double" and 1e-3 or 1
  return function(count, division, way)
    local actual = evaluate(stem, count, more .. "electrostatics.type=pme electrostatics.division=" .. division,
                            "the mesh is " .. (way or division))
    test.near("the energy", actual.terms.coulomb, expected.terms.coulomb, part * allowed.energy)
    test.at_most("the worst force", select(2, vector.deviation(actual.forces, expected.forces)), part * allowed.force)
    for _, axes in ipairs { "xx", "yy", "zz", "xy", "xz", "yz" } do
      test.near("the pressure " .. axes, command.number(actual.output, axes), command.number(expected.output, axes),
                part * allowed.virial / model.cell.volume * BAR_PER_PRESSURE)
    end
  end
end

--- With a net charge, whose background must count once.
local function skewed_solution() return systems.solution(Cell.new({ 1.9, 2.0, 2.3 }, { 80, 105, 70 }), 5) end

test.case("a charged solution in a skewed box", function()
  local check = against_one_rank(skewed_solution(), "mixed")
  check(2, "auto", ON_CPU and "distributed" or "gathered")
  check(3, ON_CPU and "gathered" or "distributed")
end)

test.long_case("the same in double precision, with a wide window", function()
  local check = against_one_rank(skewed_solution(), "double", "'electrostatics.force_error=0.002 kJ/mol/nm'")
  check(2, "gathered")
  check(3, "distributed")
end)

test.long_case("half of the box is empty", function()
  local check = against_one_rank(systems.water(6):with { cell = Cell.new { 3.9, 1.872, 1.872 } }, "mixed")
  for _, way in ipairs(WAYS) do check(4, way) end
end)

test.long_case("most ranks have no charge, and an excluded pair joins two of them", function()
  local model = systems.atoms(systems.ARGON, 6, 0.4)
  model.charges[1], model.charges[2], model.charges[123] = 1, -0.5, -0.5
  model:exclude { 1, 123 }
  against_one_rank(model, "double")(4, "distributed")
end)

if ON_CPU then
  test.case("a small mesh is gathered, and may be distributed over more ranks than it has planes", function()
    local check = against_one_rank(systems.water(4), "mixed", "'electrostatics.force_error=5 kJ/mol/nm'")
    evaluate(command.run_file(systems.water(4), ""), 1, "'electrostatics.force_error=5 kJ/mol/nm'", "mesh 8 x 8 x 8")
    check(2, "auto", "gathered")
    check(9, "distributed")
  end)
end

--- Rounding grows along a run, but in double precision it stays far below this share of a value for these few steps.
local AGREEMENT = 1e-9

---@param sections string of the run file
---@param counts table<string, integer> ranks, by way
---@return table<string, number>[] rows
local function check_dynamics(sections, counts)
  local stem = command.run_file(simulation.equilibrated(skewed_solution(), nil, 100), sections .. [[
# These lists miss no pair, and expire early, so that steps are run again.
neighbors: {type: clusters, inner_skin: 0.25 nm, caution: 6}
integrator: {type: leapfrog, timestep: 2 fs}
thermostat: {type: v-rescale, temperature: 300 K}
run: {steps: 60, seed: 1}
outputs: [{type: energies, every: 15 steps}]
]])
  local function rows_of(count, way)
    local folder = files.new_name("run")
    ranks.orrery(count, ("run %s.yaml --output %s --precision double electrostatics.division=%s"):format(
      stem, folder, way), 0)
    return runs.rows(folder .. "/energy.csv")
  end
  local expected = rows_of(1, "auto")
  test.equal("the rows", #expected, 5)
  for _, way in ipairs(WAYS) do
    local actual = rows_of(counts[way], way)
    for row, values in ipairs(expected) do
      for _, name in ipairs { "coulomb", "kinetic", "volume" } do
        test.near(way .. " " .. name, actual[row][name], values[name], AGREEMENT * math.abs(values[name]))
      end
    end
  end
  return expected
end

test.long_case("a barostat changes the box", function()
  local rows = check_dynamics([[
electrostatics: {type: pme}
barostat: {type: c-rescale, pressure: 2000 bar, tau: 1 ps}
]], { gathered = 2, distributed = 3 })
  test.at_most("the volume", rows[#rows].volume, 0.995 * rows[1].volume)
end)

test.long_case("the mesh acts on every second step", function()
  check_dynamics("electrostatics: {type: pme, every: 2 steps}\n", { gathered = 3, distributed = 2 })
end)

if ON_CPU then
  test.case("threads change no bit of a distributed mesh", function()
    local stem = command.run_file(systems.water(6))
    for threads = 1, 2 do
      ranks.orrery(2, ("run %s.yaml --output threads%d --threads %d"):format(stem, threads, threads), 0,
                   "the mesh is distributed")
    end
    runs.assert_same("threads2", "threads1")
  end)
end

test.finish()
