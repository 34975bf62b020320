-- estimators.lua: orrery.analysis, on synthetic samples whose answers are exact.
local analysis = require "orrery.analysis"
local command = require "support.command"
local files = require "support.files"
local test = require "support.test"

local KT, TEMPERATURE = analysis.BOLTZMANN * 300, 300

local function normal() return math.sqrt(-2 * math.log(1 - math.random())) * math.cos(2 * math.pi * math.random()) end

---A stationary Gaussian series with this statistical inefficiency.
local function series(count, mean, width, inefficiency)
  local memory, value, values = (inefficiency - 1) / (inefficiency + 1), normal(), {}
  for k = 1, count do
    value = memory * value + math.sqrt(1 - memory ^ 2) * normal()
    values[k] = mean + width * value
  end
  return values
end

---A window on the potential kT x^2 / 2, with the force constant `stiffness` kT.
local function window(center, stiffness, count, inefficiency)
  local state = { center = center, k = {}, samples = {} }
  for k, place in ipairs(center) do
    state.k[k] = stiffness * KT
    state.samples[k] = series(count, place * stiffness / (1 + stiffness), (1 + stiffness) ^ -0.5, inefficiency)
  end
  return state
end

local function windows(count, inefficiency)
  local states = {}
  for center = -3, 3 do states[#states + 1] = window({ center }, 4, count, inefficiency) end
  return { states = states, temperature = TEMPERATURE }
end

---The free energy of a bin, where the density is a unit Gaussian's.
local function exact_bin(middle, width)
  local sum = 0
  for k = 1, 50 do sum = sum + math.exp(-(middle + width * ((k - 0.5) / 50 - 0.5)) ^ 2 / 2) end
  return -KT * math.log(sum / 50)
end

local AXIS = { name = "x", unit = "nm", from = -2.25, to = 2.25, bins = 9 }

---Over many seeds, the mean is right and the stated errors match the scatter.
---@param estimate fun(): number[], number[] values and errors
local function check_scatter(seeds, exact, estimate)
  local sums, squares, stated, scatter = {}, {}, 0, 0
  for seed = 1, seeds do
    math.randomseed(seed)
    local values, errors = estimate()
    test.equal("the rows", #values, #exact)
    for row, value in ipairs(values) do
      sums[row], squares[row] = (sums[row] or 0) + value, (squares[row] or 0) + value ^ 2
      stated = stated + errors[row] ^ 2 / seeds
    end
  end
  for row in ipairs(exact) do scatter = scatter + (squares[row] - sums[row] ^ 2 / seeds) / (seeds - 1) end
  print(("      stated error over scatter: %.2f"):format(math.sqrt(stated / scatter)))
  -- Rows are correlated, so this is three standard errors of a single row's scatter.
  test.near("the stated error over the scatter", math.sqrt(stated / scatter), 1, 3 / math.sqrt(2 * seeds))
  return sums, math.sqrt(scatter / #exact / seeds)
end

local function check_profile(seeds, make)
  local exact = {}
  for bin = 1, AXIS.bins do exact[bin] = exact_bin((bin - 5) / 2, 0.5) end
  local sums, standard_error = check_scatter(seeds, exact, function()
    local profile = make()
    test.equal("the minimum", math.min(table.unpack(profile.free_energy)), 0)
    return profile.free_energy, profile.error
  end)
  for bin, value in ipairs(exact) do
    test.near("bin " .. bin, (sums[bin] - sums[5]) / seeds, value - exact[5], 4 * standard_error)
  end
end

test.case("the statistical inefficiency is that of theory", function()
  math.randomseed(1)
  for _, expected in ipairs { 1, 8, 150 } do
    test.near("it", analysis.inefficiency(series(100000, 1e6, 1, expected)) / expected, 1, 0.3)
  end
  local angles = series(20000, math.pi, 0.2, 10)
  for k, angle in ipairs(angles) do angles[k] = (angle + math.pi) % (2 * math.pi) - math.pi end
  test.near("that of an angle", analysis.inefficiency(angles, 2 * math.pi), 10, 3)
  test.equal("that of a constant", analysis.inefficiency { 0.1, 0.1, 0.1 }, 1)
end)

for _, memory in ipairs { { "independent", 300, 1 }, { "slow", 1000, 30 } } do
  test.case(("the errors of an umbrella profile match the scatter, with %s samples"):format(memory[1]), function()
    check_profile(80, function() return analysis.mbar(windows(memory[2], memory[3])):profile { AXIS } end)
  end)
end

local SLOW = { windows = 25, spacing = 0.2, stiffness = 99, samples = 1600, share = 0.01, inefficiency = 300 }

---Each replica is shifted by a slow motion, too weak to show in a window's own inefficiency. Replicas go round in
---rings of `ring` windows.
local function windows_with_slow_replicas(ring)
  local states, motions, width = {}, {}, (1 + SLOW.stiffness) ^ -0.5
  for k = 1, SLOW.windows do motions[k] = series(SLOW.samples, 0, width * SLOW.share ^ 0.5, SLOW.inefficiency) end
  for k = 1, SLOW.windows do
    local state = window({ 3 + k * SLOW.spacing }, SLOW.stiffness, SLOW.samples, 1)
    state.replicas, states[k] = {}, state
    for sample, value in ipairs(state.samples[1]) do
      local replica = (k - 1) // ring * ring + (k + sample) % ring + 1
      state.samples[1][sample], state.replicas[sample] = value + motions[replica][sample], replica
    end
    if ring == 1 then state.replicas = nil end
  end
  return { states = states, temperature = TEMPERATURE }
end

for _, way in ipairs { { "in its window", 1 }, { "from window to window", 5 } } do
  test.case("the errors allow for a slow motion that a replica carries " .. way[1], function()
    local axes, seeds, stated = { { name = "x", from = 3.5, to = 7.5, bins = 20 } }, 5, 0
    for seed = 1, seeds do
      math.randomseed(seed)
      stated = stated + analysis.mbar(windows_with_slow_replicas(way[2])):profile(axes).error[20] ^ 2 / seeds
    end
    -- A window's mean force is off by (1 + stiffness) kT times its mean's error, and the profile adds those up.
    local inefficiency = 1 + SLOW.share * SLOW.inefficiency * (1 - SLOW.inefficiency / 2 / SLOW.samples)
    local expected = KT ^ 2 * (1 + SLOW.stiffness) * inefficiency / SLOW.samples * SLOW.spacing * (7.4 - 3.6)
    print(("      stated error over theory: %.2f"):format(math.sqrt(stated / expected)))
    -- Three standard errors, with 19 windows between the bins.
    test.near("the stated error over theory", math.sqrt(stated / expected), 1, 3 / math.sqrt(2 * 19 * seeds))
  end)
end

test.case("a biased run is reweighted, with errors that match the scatter", function()
  check_profile(80, function()
    local values, bias = series(3000, 0, 2, 10), {}
    for k, x in ipairs(values) do bias[k] = -KT * 3 / 8 * x ^ 2 end
    return analysis.histogram({ { samples = { values }, bias = bias } }, { AXIS }, TEMPERATURE)
  end)
end)

test.case("blocks that happen to agree leave a bin the error of its count", function()
  local values = {}
  for k = 1, 2000 do values[k] = k % 20 == 0 and 1.5 or 0.5 end
  local axes = { { name = "x", from = 0, to = 2, bins = 2 } }
  for _, estimate in ipairs { analysis.histogram, analysis.cumulant } do
    local profile = estimate({ { samples = { values } } }, axes, TEMPERATURE)
    test.near("the error at the minimum", profile.error[1], 0, 1e-9)
    test.near("the error of 100 samples", profile.error[2], KT / 10, 1e-9)
  end
end)

test.case("cumulants recover a profile from a Gaussian boost, with errors that match the scatter", function()
  check_profile(80, function()
    -- The samples are twice too wide, by 3/8 x^2 kT. The boost's mean and half its variance make that up.
    local values, boost = series(4000, 0, 2, 4), series(4000, 0, 1, 4)
    for k, x in ipairs(values) do boost[k] = KT * (9 - x ^ 2 / 2 + math.sqrt(1 + x ^ 2 / 4) * boost[k]) end
    return analysis.cumulant({ { samples = { values }, bias = boost } }, { AXIS }, TEMPERATURE)
  end)
end)

test.case("Jarzynski's estimate is that of Gaussian work, with an error that matches the scatter", function()
  local sums, standard_error = check_scatter(100, { 5 }, function()
    local result = analysis.jarzynski(series(400, 5 + KT / 2, KT, 1), TEMPERATURE)
    test.equal("the warning", result.warning, nil)
    return { result.free_energy }, { result.error }
  end)
  test.near("the free energy", sums[1] / 100, 5, 4 * standard_error)
  local lopsided = analysis.jarzynski({ 1e4, 2e4, 3e4 }, TEMPERATURE)
  test.near("that of one pull", lopsided.free_energy, 1e4 + KT * math.log(3), 1e-9)
  test.mentions(lopsided.warning, "about 1 of 3 pulls")
end)

test.case("windows in two dimensions, one of them across the end of a period", function()
  math.randomseed(1)
  local states, period = {}, 20
  for place = 0, 24 do
    local state = window({ place // 5 - 2, place % 5 - 2 }, 3, 1000, 1)
    for k, y in ipairs(state.samples[2]) do state.samples[2][k] = y % period end
    states[place + 1] = state
  end
  local solution = analysis.mbar { states = states, temperature = TEMPERATURE, periods = { false, period } }
  for k, state in ipairs(states) do
    test.near("f", solution.free_energies[k], 3 / 8 * (state.center[1] ^ 2 + state.center[2] ^ 2 - 8), 0.15)
  end
  local profile = solution:profile { { name = "x", from = -1.5, to = 2.5, bins = 4 },
                                     { name = "y", from = -1.5, to = 1.5, bins = 3, period = period } }
  test.equal("rows and warnings", #profile.error + 100 * #profile.warnings, 12)
  for row, value in ipairs(profile.free_energy) do
    local exact = exact_bin(profile[1][row], 1) + exact_bin(profile[2][row], 1) - 2 * exact_bin(0, 1)
    test.near("a bin", value, exact, 4 * profile.error[row] + 1e-9)
  end
end)

test.case("a ladder of temperatures with huge energies, by factors and by a matrix", function()
  math.randomseed(1)
  -- With a Gaussian density of states, f = beta U0 - (beta width)^2 / 2.
  local ground, width, states, all = -2e6, 60, {}, {}
  for k = 1, 8 do
    local beta = 1 / (analysis.BOLTZMANN * (290 + 10 * k))
    local energies = series(k == 4 and 0 or 1000 + 100 * k, ground - beta * width ^ 2, width, 1)
    states[k] = { temperature = 290 + 10 * k, factor = { 1 }, samples = { energies },
                  exact = beta * ground - (beta * width) ^ 2 / 2 }
    table.move(energies, 1, #energies, #all + 1, all)
  end
  local solution = analysis.mbar { states = states }
  for _, state in ipairs(states) do state.factor, state.energies = nil, all end
  local by_matrix, mean, total = analysis.mbar { states = states }, 0, 0
  for k, state in ipairs(states) do
    test.near("f", solution.free_energies[k], state.exact - states[1].exact, 0.15)
    test.near("f by the matrix", by_matrix.free_energies[k], solution.free_energies[k], 1e-6)
    total = total + solution.overlap[2][k]
  end
  test.near("a row of the overlap", total, 1, 1e-6)
  for sample, weight in ipairs(solution:weights(4)) do mean = mean + weight * (all[sample] - ground) end
  test.near("the unsampled state's energy", mean, -width ^ 2 / (analysis.BOLTZMANN * 330), 5)
end)

test.case("gaps and short runs are pointed out", function()
  math.randomseed(1)
  local states = {}
  for k, center in ipairs { 0, 0.2, 5, 5.2, 1.2 } do states[k] = window({ center }, 100, 300, k == 2 and 200 or 1) end
  local solution = analysis.mbar { states = states, temperature = TEMPERATURE }
  test.equal("gaps", #solution:gaps(), 2)
  test.mentions(table.concat(solution:profile { AXIS }.warnings, "\n"), "simulation 2 has only about",
                "2 and 5 overlap poorly[^\n]* at 0%.7", "3 and 5 overlap poorly[^\n]* at 3%.1")
end)

test.case("bad samples are refused", function()
  local function solve(state) return function() analysis.mbar { states = { state }, temperature = 300 } end end
  test.raises(solve { samples = { { 1, 0 / 0 } } }, "item 2 of samples is %-?nan")
  test.raises(solve { samples = { { 1, 2 }, { 1 } } }, "column 2 that is as long")
  test.raises(solve { samples = { { 1 } }, k = { 1 } }, "as many of `k` as of `center`")
  test.raises(solve { samples = { { 1 } }, energies = { math.huge } }, "infinite energy in its own state")
  test.raises(solve {}, "no samples")
  for _, replicas in ipairs { 1, { 1 }, { 1, 0 }, { 1, 1.5 }, { 1, "a" }, { 1, 0 / 0 } } do
    local ensemble = { states = { { samples = { { 0, 1 } }, replicas = replicas } }, temperature = 300 }
    test.raises(function() analysis.mbar(ensemble):profile { AXIS } end, "state 1 needs `replicas`")
  end
  test.raises(function() analysis.histogram({ { samples = { { 9 } } } }, { AXIS }, 300) end, "no bin")
  test.raises(function() analysis.jarzynski({ 1, 2 }, 0) end, "temperature")
end)

test.case("tables are written whole and read back, and text stays text", function()
  analysis.write_csv("table.csv", { { 1, 2, name = "time", unit = "ps" }, { 0.5, 1 / 0, name = '=a,"b"' } })
  test.equal("the file", files.read("table.csv"), 'time (ps),"\'=a,""b"""\n1,0.5\n2,inf\n')
  test.equal("drafts", command.shell("ls -A | grep -c draft", 1), "0\n")
  local read = analysis.read("table.csv", 1)
  test.equal("what was read", ("%d %s %s"):format(#read.time, read.time.unit, read['=a,"b"'][1]), "1 ps inf")
  files.write("broken.csv", "a,b\n1,2\n3\n")
  test.raises(function() analysis.read("broken.csv") end, "broken%.csv:3: there are 1 numbers for 2")
  read = analysis.read(files.write("variables.dat", "# time phi n\n# ps rad 1\n0 1.5 2\n1 -2e-1 3\n2 0."))
  test.equal("variables", ("%d %s %g %g"):format(#read.n, read.phi.unit, read.phi[2], read.n[2]), "2 rad -0.2 3")
end)

test.case("samples are written as WHAM reads them", function()
  analysis.write_samples({ states = { { samples = { { 0.5, 0.25 }, { 1, 2 } }, center = { 3, 4 }, k = { 5, 6 } } } },
                         function(name) return name end)
  test.mentions(files.read("states.dat"), "^#[^\n]*\nsamples%-1%.dat 3 4 5 6\n$")
  test.equal("the samples", files.read("samples-1.dat"), "1 0.5 1\n2 0.25 2\n")
end)

test.finish()
