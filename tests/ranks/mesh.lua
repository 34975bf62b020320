-- mesh.lua: PME in a divided system, with the mesh gathered and distributed, against one rank.
local Cell = require "support.cell"
local command = require "support.command"
local files = require "support.files"
local orrery = require "orrery"
local ranks = require "support.ranks"
local simulation = require "support.simulation"
local systems = require "support.systems"
local test = require "support.test"
local vector = require "support.vector"

local ON_CPU = orrery.device == "cpu"
local WAYS = ON_CPU and { "gathered", "distributed" } or { "gathered" }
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
  check(3, "gathered")
end)

test.long_case("the same in double precision, with a wide window", function()
  local check = against_one_rank(skewed_solution(), "double", "'electrostatics.force_error=0.002 kJ/mol/nm'")
  check(2, "gathered")
  check(3, WAYS[#WAYS])
end)

test.long_case("half of the box is empty", function()
  local check = against_one_rank(systems.water(6):with { cell = Cell.new { 3.9, 1.872, 1.872 } }, "mixed")
  for _, way in ipairs(WAYS) do check(4, way) end
end)

test.long_case("most ranks have no charge, and an excluded pair joins two of them", function()
  local model = systems.atoms(systems.ARGON, 6, 0.4)
  model.charges[1], model.charges[2], model.charges[123] = 1, -0.5, -0.5
  model:exclude { 1, 123 }
  against_one_rank(model, "double")(4, WAYS[#WAYS])
end)

if ON_CPU then
  test.case("a small mesh is gathered, and may be distributed over more ranks than it has planes", function()
    local check = against_one_rank(systems.water(4), "mixed", "'electrostatics.force_error=5 kJ/mol/nm'")
    evaluate(command.run_file(systems.water(4), ""), 1, "'electrostatics.force_error=5 kJ/mol/nm'", "mesh 8 x 8 x 8")
    check(2, "auto", "gathered")
    check(9, "distributed")
  end)
end

test.finish()
