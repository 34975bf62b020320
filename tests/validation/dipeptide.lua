-- dipeptide.lua: compares the results of examples/umbrella with OpenMM's and with each other.
--
--     export RUNS=$PWD/runs
--     for file in examples/umbrella/*.yaml; do orrery run $file --output $RUNS/$(basename $file .yaml); done
--     tests/run build/bin/orrery cpu mixed tests/validation/dipeptide.lua
--
-- It leaves in RUNS the tables that dipeptide.gnuplot draws. phi_reference.py has made phi_reference.csv.
local analysis = require "orrery.analysis"
local files = require "support.files"
local sampling = require "orrery.sampling"
local test = require "support.test"

local RUNS = assert(os.getenv "RUNS", "set RUNS to the folder of the runs")
local PSI = { { name = "psi", unit = "rad", from = -math.pi, to = math.pi, bins = 36, period = 2 * math.pi },
              drops_sparse_bins = true }

--- Every bin of `second` must agree within 0.5 kJ/mol plus twice the combined error.
local function compare(name, first, second)
  local rows, worst, largest, squares, errors, count = {}, 0, 0, 0, 0, #second[1]
  for row, middle in ipairs(first[1]) do rows[("%.3f"):format(middle)] = row end
  for row, middle in ipairs(second[1]) do
    local other = assert(rows[("%.3f"):format(middle)], "a bin is missing")
    local difference = math.abs(first[2][other] - second[2][row])
    local error = math.sqrt(first[3][other] ^ 2 + second[3][row] ^ 2)
    worst, largest = math.max(worst, difference / (0.5 + 2 * error)), math.max(largest, difference)
    squares, errors = squares + difference ^ 2 / count, errors + error ^ 2 / count
  end
  print(("%s: %d bins differ by %.2f kJ/mol (rms; at most %.2f), with a combined error of %.2f; the worst is at " ..
         "%.2f of its limit"):format(name, count, math.sqrt(squares), largest, math.sqrt(errors), worst))
  test.at_most("the worst difference over its limit", worst, 1)
end

--- A column of every plain replica, after they have had 100 ps to part.
local function read_plain(file, column)
  local runs = {}
  for replica = 1, 99 do
    local path = ("%s/plain/sample/replica-%02d/%s"):format(RUNS, replica, file)
    if files.exists(path) then runs[#runs + 1] = analysis.read(path, 100)[column] end
  end
  return runs
end

local function plain_profile()
  local runs = {}
  for replica, psi in ipairs(read_plain("variables.dat", "psi")) do runs[replica] = { samples = { psi } } end
  return analysis.histogram(runs, PSI, 300)
end

--- The mean of a function of the values, and its standard error.
local function average(runs, measure)
  local mean, variance = 0, 0
  for _, run in ipairs(runs) do
    local values, sum, squares = {}, 0, 0
    for row, value in ipairs(run) do
      values[row] = measure(value)
      sum, squares = sum + values[row] / #run, squares + values[row] ^ 2 / #run
    end
    mean, variance = mean + sum / #runs, variance + (squares - sum ^ 2) * analysis.inefficiency(values) / #run
  end
  return mean, math.sqrt(variance) / #runs
end

local function moments(runs)
  local mean, error = average(runs, function(value) return value end)
  local variance, its_error = average(runs, function(value) return (value - mean) ^ 2 end)
  return { mean = { mean, error }, deviation = { math.sqrt(variance), its_error / 2 / math.sqrt(variance) } }
end

local reference = analysis.read(test.root .. "/tests/validation/phi_reference.csv")

test.case("phi by umbrella sampling agrees with OpenMM and pymbar", function()
  local profile = analysis.read(RUNS .. "/phi/pmf.csv")
  test.equal("the count of bins", #profile.phi, #reference.phi)
  analysis.write_csv(RUNS .. "/phi.csv", profile)
  compare("phi", reference, profile)
end)

for _, name in ipairs { "phi-solute", "phi-metadynamics", "phi-gamd" } do
  test.case(name .. " agrees with OpenMM and pymbar", function()
    compare(name, reference, analysis.read(("%s/%s/pmf.csv"):format(RUNS, name)))
  end)
end

test.case("psi by umbrella sampling agrees with plain replicas", function()
  local profile, plain = analysis.read(RUNS .. "/psi/sample/pmf.csv"), plain_profile()
  analysis.write_csv(RUNS .. "/psi.csv", profile)
  analysis.write_csv(RUNS .. "/psi-plain.csv", plain)
  compare("psi", profile, plain)
end)

test.case("the lowest temperature of an exchange has the energies and volumes of plain replicas", function()
  local exchanged = analysis.read(RUNS .. "/remd/sample/potentials.csv", 60)
  for _, name in ipairs { "potential", "volume" } do
    local lowest, plain = exchanged[name .. " 1"], read_plain("energy.csv", name)
    local joined = {}
    for _, run in ipairs(plain) do table.move(run, 1, #run, #joined + 1, joined) end
    local both = { { lowest }, { joined } }
    local axis = sampling.axes({ { name = name, label = name, unit = lowest.unit or "" } }, { { lowest } }, {})[1]
    analysis.write_csv(("%s/%s.csv"):format(RUNS, name), sampling.histograms(axis, both, 1, "run"))
    local expected = moments(plain)
    for moment, found in pairs(moments { lowest }) do
      local wanted = expected[moment]
      print(("the %s's %s: %.6g +- %.2g, and in plain replicas %.6g +- %.2g"):format(
        name, moment, found[1], found[2], wanted[1], wanted[2]))
      test.near("the " .. moment, found[1], wanted[1], 3 * math.sqrt(found[2] ^ 2 + wanted[2] ^ 2))
    end
  end
end)

test.finish()
