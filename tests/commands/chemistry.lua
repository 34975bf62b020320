-- chemistry.lua: the outputs of a reactive run, its example, and the errors of ReaxFF's input.
local command = require "support.command"
local files = require "support.files"
local reactive = require "support.reactive"
local runs = require "support.runs"
local test = require "support.test"

local COORDINATES = reactive.write(reactive.mixture())

local function run_file(parameters, rest)
  local stem = files.new_name("job")
  files.write(stem .. ".ffield", parameters)
  files.write(stem .. ".yaml", ("system: {coordinates: %s}\nforcefield: {type: reaxff, parameters: %s.ffield}\n%s")
    :format(COORDINATES, stem, rest or ""))
  return stem
end

test.case("the outputs find the molecules that were put in", function()
  local stem = run_file(reactive.PARAMETERS, [[
integrator: {type: leapfrog, timestep: 0.1 fs}
run: {steps: 2, seed: 1}
outputs:
  - {type: species, every: 1 step, least_order: 0.5, columns: 1}
  - {type: bond-orders, every: 2 steps, least_order: 0.5}
  - {type: charges, every: 1 step}
]])
  command.orrery("run " .. stem .. ".yaml", 0)
  local census = {}
  for count, formula in files.read(stem .. ".out/species.txt"):gmatch("\n0 0 (%d+) (%w+)") do
    census[#census + 1] = count .. " " .. formula
  end
  test.equal("the census", table.concat(census, ", "), "1 C2H4, 1 C2, 1 CO2, 1 CO, 1 H2O2, 2 H2O, 1 H, 1 O2S")
  test.equal("the table", files.read(stem .. ".out/species.csv"),
             "step,time (ps),molecules,H2O (molecules)\n0,0,9,2\n1,0.0001,9,2\n2,0.0002,9,2\n")

  local bonds = runs.rows(stem .. ".out/bonds.csv")[1]
  for pair, count in ("C-C 2, C-H 4, C-O 3, H-H 0, H-O 6, O-O 1, O-S 2"):gmatch("(%S+) (%d)") do
    test.equal(pair, bonds[pair], tonumber(count))
  end
  local orders = files.read(stem .. ".out/bond-orders.txt")
  test.near("ethylene's double bond", tonumber(orders:match("\n0 0 1 2 (%S+)")), 1.8, 0.3)
  test.near("one of its single bonds", tonumber(orders:match("\n0 0 1 3 (%S+)")), 1, 0.1)

  local charges, sum = command.numbers(files.read(stem .. ".out/charges.txt"):match("\n([^\n]*)")), 0
  test.equal("the numbers in a line", #charges, 29)
  for k = 3, #charges do sum = sum + charges[k] end
  test.near("the net charge", sum, 0, 1e-5)
  test.near("the mean of the one sulfur atom", runs.rows(stem .. ".out/charges.csv")[1].S, charges[2 + 24], 1e-6)
end)

test.case("the example begins to burn, and its report plots the species", function()
  command.orrery("run " .. command.quote(reactive.EXAMPLE .. "run.yaml") ..
                 " --output burning 'run.duration=0.3 ps' 'thermostat.temperature=6000 K' run.seed=1", 0)
  local rows = runs.rows("burning/species.csv")
  test.equal("the hydrogen at first", rows[1].H2, 43)
  test.equal("the oxygen at first", rows[1].O2, 21)
  test.at_most("the oxygen in the end", rows[#rows].O2, 18)
  command.orrery("report burning", 0)
  test.mentions(files.read("burning/report.html"), "species%.csv %(molecules%)", "bonds%.csv %(bonds%)",
                "charges%.csv %(e%)")
end)

test.case("a bad parameter file is refused with its line", function()
  for _, case in ipairs {
    { " 39  ", " 38  ", ":2: expected 39 general parameters" },
    { " 45%.0  ", " 4x.0  ", ":3: expected a number among the general parameters, but found '4X.0'" },
    { " 10%.0    ! end", " 0.0 ! end", "the taper's radii" },
    { "  1  1  155", "  1  0  155", ":64: expected the number of an element among the bonds" },
    { "  2%.0  %-4%.0   1%.6  10%.0", "2.0", ":110: expected a number among the hydrogen bonds, but the line ends" },
    { "\n  3  3  3   82.*", "", "too short for 14 angles" },
    { "\n S  ", "\n Se ", "has no element 'S', which atom 24" },
    { "\n S  ", "\n c  ", ":58: the element C comes twice" },
    { "1%.90   0%.18", "1.90 -0.18", "the parameters of S and C cannot be combined" },
  } do
    local changed, count = reactive.PARAMETERS:gsub(case[1], case[2], 1)
    test.equal("the changes by " .. case[1], count, 1)
    command.orrery(("energy %s.yaml"):format(run_file(changed)), 2, case[3])
  end
  command.orrery(("energy %s.yaml"):format(run_file(reactive.extended_parameters())), 2,
                 ":50: .* needs lg_dispersion: true")
  command.orrery(("energy %s.yaml forcefield.lg_dispersion=true"):format(run_file(reactive.PARAMETERS)), 2,
                 ":50: .* five lines")
end)

test.case("plugins that cannot work together are refused", function()
  local stem = run_file(reactive.PARAMETERS)
  command.orrery(("check %s.yaml electrostatics.type=reaction-field"):format(stem), 2, "ReaxFF needs electrostatics")
  command.orrery(("check %s.yaml electrostatics.type=pme"):format(stem), 2, "no pair loop")
  command.orrery(("check %s.yaml neighbors.type=clusters"):format(stem), 2, "ReaxFF needs neighbors")
  command.orrery(("check %s.yaml electrostatics.type=none 'outputs=[{type: charges}]'"):format(stem), 2, "never change")
  command.orrery(("check %s.yaml 'biases=[{type: gamd}]'"):format(stem), 2, "set boost: total")
  files.write("ideal.yaml", "forcefield: {cutoff: 0.2 nm, terms: []}\nsystem: {coordinates: " .. COORDINATES .. "}\n")
  command.orrery("check ideal.yaml electrostatics.type=none 'outputs=[{type: species}]'", 2, "with bond orders")
  command.orrery("check ideal.yaml electrostatics.type=none neighbors.type=cells", 2, "needs a pair list")
  command.orrery("check ideal.yaml electrostatics.type=qeq", 2, "atom 1 .* has no positive hardness")
end)

test.finish()
