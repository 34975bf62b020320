-- protocols.lua: the protocols against exact answers, their files, their errors for bad input, and resuming.
local analysis = require "orrery.analysis"
local command = require "support.command"
local files = require "support.files"
local runs = require "support.runs"
local test = require "support.test"
local wells = require "support.wells"

for _, case in ipairs(wells.CASES) do
  test.case(case.name .. " finds the exact free energies", function()
    local rows, squares, errors = wells.estimate(case, 1), 0, 0
    assert(#rows >= 20, "there are too few rows")
    for _, row in ipairs(rows) do
      test.at_most("a deviation", math.abs(row.deviation), 4 * row.error + 1e-9)
      squares, errors = squares + row.deviation ^ 2 / #rows, errors + row.error ^ 2 / #rows
    end
    test.at_most("the typical error", math.sqrt(errors), 0.7)
    test.at_most("the typical deviation", math.sqrt(squares), 2.5 * math.sqrt(errors))
  end)
end

files.write("pair.xyz", "2\n\nC 0 0 0\nC 5 0 0\n")
files.write("pair.yaml", [[
system: {coordinates: pair.xyz}
forcefield: {terms: [{type: expression, acts_on: pairs, energy: 4 * cos(20 * r)}]}
integrator: {type: langevin, timestep: 10 fs, temperature: 300 K}
run: {seed: 2}
protocol:
  type: umbrella
  variable: {type: distance, atoms: [1, 2]}
  centers: {from: 0.35 nm, to: 0.9 nm, count: 12}
  k: 2000 kJ/mol/nm^2
  equilibration: 20 ps
  duration: 1 ns
]])

test.case("a profile of a distance keeps its Jacobian, and covers the centres", function()
  command.shell(runs.line("pair", "pair"), 0)
  test.mentions(files.read "pair/pmf.csv", "^distance %(nm%),free energy %(kJ/mol%),error %(kJ/mol%)\n", ",0,")
  test.mentions(files.read "pair/report.html", "Free energy", "Samples in each window", "Shirts")
  test.mentions(files.read "pair/states.dat", "\nsamples%-12.dat 0.9 2000\n")
  local rows, zero = runs.rows "pair/pmf.csv", math.huge
  for _, row in ipairs(rows) do
    row.exact = wells.free_energy(function(r) return 4 * math.cos(20 * r) - 2 * wells.KT * math.log(r) end,
                                  row.distance, 0.01)
    zero = math.min(zero, row.exact)
  end
  assert(rows[1].distance <= 0.35 and rows[#rows].distance >= 0.9, "the centres are not covered")
  for place, row in ipairs(rows) do
    test.near("a bin's middle", row.distance, rows[1].distance + 0.01 * (place - 1), 1e-9)
    test.near("a free energy", row["free energy"], row.exact - zero, 4 * row.error)
    test.at_most("an error", row.error, 0.7)
  end
end)

test.case("a finished exchange is read back, to the same profile and errors", function()
  for _, name in ipairs { "umbrella with exchange", "remd" } do
    local stem = wells.run_file(("type: %s, %s"):format(name:match "%a+", wells.BRIEF[name]))
    command.shell(runs.line(stem, stem .. ".out", "protocol.duration=200ps protocol.bin_width=0.02nm"), 0)
    local stored = analysis.read(stem .. ".out/pmf.csv")
    local from, to = stored.x[1] - 0.01, stored.x[#stored.x] + 0.01
    local axes = { { name = "x", from = from, to = to, bins = math.floor((to - from) / 0.02 + 0.5) },
                   drops_sparse_bins = true }
    local profile = analysis.mbar(analysis.read_samples(stem .. ".out")):profile(axes, name == "remd" and 1 or nil)
    test.equal("the rows", #profile.x, #stored.x)
    for row, error in ipairs(stored.error) do
      test.near("the free energy", profile.free_energy[row], stored["free energy"][row], 1e-6)
      test.near("its error", profile.error[row], error, 1e-6)
    end
  end
end)

test.case("poor overlap is a warning that says where to add a window", function()
  local stem = wells.run_file("type: umbrella, variable: x, centers: [-0.2 nm, -0.15 nm, 0.15 nm], " ..
                              "k: 2000 kJ/mol/nm^2, equilibration: 0 ps, duration: 100 ps")
  command.shell(runs.line(stem, "gap"), 0, "warning: simulations 2 and 3 overlap poorly", "add a window at 0 %(nm%)\n")
  test.mentions(files.read "gap/report.html", "overlap poorly")
end)

test.case("GaMD takes its constants from the statistics, freezes them, and gives each frame's boost", function()
  for threshold, sigma in pairs { lower = 1, upper = 2.8 } do
    local stem = wells.run_file(("type: gamd, boost: total, survey: 1000 steps, equilibration: 1000 steps, " ..
      "updates: 2, duration: 500 steps, copies: 2, sample_every: 1 steps, threshold: %s, sigma: %g kJ/mol"):format(
        threshold, sigma), "outputs: [{type: trajectory, every: 100 steps}]")
    command.shell(runs.line(stem, threshold), 0)
    local copies = { analysis.read(threshold .. "/copy-1/samples.dat"),
                     analysis.read(threshold .. "/copy-2/samples.dat") }
    local least, most, was_raised = math.huge, -math.huge, false
    for _, part in ipairs { { 201, 1000, 1500 }, { 1001, 1500, 2500 } } do
      local count, sum, squares = 0, 0, 0
      for _, copy in ipairs(copies) do
        for row = part[1], part[2] do
          local energy = copy.gamd_total[row]
          count, sum, squares = count + 1, sum + energy, squares + energy ^ 2
          least, most = math.min(least, energy), math.max(most, energy)
        end
      end
      local mean, deviation = sum / count, math.sqrt(squares / count - (sum / count) ^ 2)
      local upper = (1 - sigma / deviation) * (most - least) / (mean - least)
      local level, k = most, math.min(1 / (most - least), sigma / (deviation * (most - mean)))
      if threshold == "upper" and upper > 0 and upper <= 1 then
        level, k, was_raised = least + (most - least) / upper, upper / (most - least), true
      end
      for _, copy in ipairs(copies) do
        for row = part[2] + 1, part[3] do
          test.near("a boost", copy.gamd[row], k / 2 * math.max(0, level - copy.gamd_total[row]) ^ 2, 0.01)
        end
      end
    end
    assert(threshold == "lower" or was_raised, "the upper threshold was not reached")
    local frames = runs.rows(threshold .. "/copy-1/trajectory.xtc.csv")
    test.equal("the count of frames' boosts", #frames, 26)
    test.near("a frame's boost", frames[25].gamd, copies[1].gamd[2401], 1e-4)
  end
end)

test.case("annealing follows its schedule in each cycle, and ends in the wells", function()
  files.write("gas.yaml", [[
system: {lattice: {type: sc, species: C, constant: 1 nm, cells: [8, 8, 8]}}
forcefield: {terms: []}
integrator: {type: langevin, timestep: 10 fs, temperature: 300 K, friction: 50 /ps}
run: {seed: 1}
outputs: [{type: energies, every: 1 ps}]
protocol: {type: anneal, cycles: 2, minimize: false,
           schedule: [{to: 900 K, over: 2 ps}, {over: 1 ps}, {to: 500 K, over: 2 ps}]}]])
  command.shell(runs.line("gas", "gas"), 0)
  local rows = runs.rows "gas/copy-1/energy.csv"
  for row, temperature in ipairs { 300, 600, 900, 900, 700, 500, 700, 900, 900, 700, 500 } do
    test.near("a temperature", rows[row].temperature, temperature, 4 * temperature * math.sqrt(2 / 1536))
  end
  local stem = wells.run_file "type: anneal, copies: 3, schedule: [{to: 900 K, over: 2 ps}, {to: 0 K, over: 50 ps}]"
  command.shell(runs.line(stem, "annealed", "minimizer.tolerance=0.1kJ/mol/nm"), 0, "lowest potential energy is %-1.62")
  test.mentions(files.read "annealed/structures.csv", "^folder,cycle,copy,potential %(kJ/mol%)\ncycle%-1%-copy%-%d,1,")
end)

local BRIEF = wells.BRIEF

for name, keys in pairs(BRIEF) do
  test.case(name .. " is killed again and again, and gives the same bytes", function()
    local path = runs.mortal(name:match "%a+")
    local stem = wells.run_file(("type: %s, %s"):format(path, keys), "checkpoint: {every: 150 steps}\n" ..
      "outputs: [{type: energies, every: 70 steps}, {type: trajectory, every: 50 steps}]")
    command.shell(runs.line(stem, stem .. "-whole"), 0)
    local lives = 0
    repeat
      lives = lives + 1
      local status = command.shell(("DIE=%d %s; echo $?"):format(lives, runs.line(stem, stem .. "-cut")), 0)
      assert(status == "137\n" or status == "0\n", files.read "errors.txt")
    until status == "0\n"
    assert(lives >= 4, "it was hardly killed")
    runs.assert_same(stem .. "-cut", stem .. "-whole")
    local length = keys:match "duration: (%d+) ps"
    if not length then return end
    command.shell(runs.line(stem, stem .. "-grown", ("protocol.duration=%dps"):format(length // 2)), 0)
    command.shell(runs.line(stem, stem .. "-grown"), 0, "continuing")
    runs.assert_same(stem .. "-grown", stem .. "-whole")
  end)
end

test.case("bad input is refused with its line", function()
  for _, case in ipairs {
    { "umbrella", "variable: x", "variable: z", "no 'z'" },
    { "umbrella", "variable: x", "variable: [x, y]", "centers.1: expected a list" },
    { "umbrella", "variable: x", "variable: [x, x]", "must differ" },
    { "umbrella", "variable: x", "variable: {type: distance, atoms: [1, 7]}", "7" },
    { "umbrella", "nm^2", "rad^2", "protocol.k" }, { "umbrella", "%-0.1 nm", "-0.3 nm", "must rise" },
    { "umbrella", "%b[]", "{from: 1 nm, to: 2 nm}", "'count' is missing" },
    { "umbrella", "%b[]", "{from: 1 nm, to: 2 nm, count: 500}", "500 simulations" },
    { "umbrella with exchange", "8 ps", "8.5 ps", "multiple of 'exchange_every'" },
    { "remd", "temperatures.*}, ", "", "give 'temperatures'" }, { "remd", "variable: x", "solute: all", "go together" },
    { "remd", "%b{}", "{integrator.friction: 1 /ps}", "expected lists" }, { "remd", "2 /ps", "2 K", "friction" },
    { "remd", "friction", "timestep", "must have the same" }, { "steered", "pulls: 2", "pulls: 1", "protocol.pulls" },
    { "metadynamics", "range: %b{}, ", "", "give 'range'" }, { "anneal", "%b[]", "3", "expected a list" },
    { "metadynamics", "copies: 2", "height: 90 kJ/mol", "at most" },
    { "anneal", "to: 100", "too: 100", "did you mean 'to'" },
  } do
    local keys, found = BRIEF[case[1]]:gsub(case[2], case[3], 1)
    test.equal("the count of changes", found, 1)
    local stem = wells.run_file(("type: %s, %s"):format(case[1]:match "%a+", keys))
    command.orrery(("check %s.yaml"):format(stem), 2, stem .. ".yaml:11:", case[4])
  end
  local check = ("check %s.yaml "):format(wells.run_file("type: umbrella, " .. BRIEF.umbrella))
  command.orrery(check .. "'integrator={type: leapfrog, timestep: 10 fs}'", 2, "needs a thermostat")
  command.orrery(check .. "'integrator.temperature={from: 1 K, to: 9 K, over: 1 ps}'", 2, "not a schedule")
  command.orrery(("check %s/examples/umbrella/phi-solute.yaml integrator.temperature=290K"):format(test.root), 2,
                 "must be the bath's")
  command.orrery(("run %s.yaml protocol.boost=dual"):format(wells.run_file("type: gamd, " .. BRIEF.gamd)), 2,
                 "has no dihedral terms")
end)

test.case("a GaMD run too short for a profile says so, and can be made longer", function()
  local line = runs.line(wells.run_file("type: gamd, " .. BRIEF.gamd), "short", "protocol.reweighting=cumulant")
  local _, errors = command.shell(line .. " protocol.duration=2ps", 2, "lengthen the duration")
  assert(not errors:find "traceback", errors)
  command.shell(line .. " protocol.duration=200ps", 0, "continuing")
end)

test.finish()
