-- wells.lua: a particle in a double well, whose free energies are known, and protocols that estimate them.
local analysis = require "orrery.analysis"
local command = require "support.command"
local files = require "support.files"
local runs = require "support.runs"

local wells = {}

wells.KT = 300 * analysis.BOLTZMANN
local POINTS = 20 -- of the midpoint rule, across a bin

--- The potential is along(x) + across(x, y) + 500 z^2, so along(x) is the free energy of x.
local function along(x) return 8 * ((x / 0.2) ^ 2 - 1) ^ 2 + 8 * x end
local function across(x, y) return 300 * (y - x / 4) ^ 2 end

local SYSTEM = [[
system: {coordinates: well.xyz, frozen: name Ar}
forcefield:
  terms:
    - {type: expression, acts_on: positions, atoms: name C,
       energy: "8 * ((x / 0.2)^2 - 1)^2 + 8 * x + 300 * (y - x / 4)^2 + 500 * z^2"}
variables:
  x: {type: distance, atoms: [1, 2], component: x}
  y: {type: distance, atoms: [1, 2], component: y}
integrator: {type: langevin, timestep: 10 fs, temperature: 300 K, friction: 5 /ps}
run: {seed: 1}
]]

--- Writes a run file, with the protocol on line 11.
---@param section string the keys of `protocol`
---@param rest? string further lines; by default, no outputs
---@return string stem
function wells.run_file(section, rest)
  local stem = files.new_name "well"
  files.write("well.xyz", "2\n\nAr 0 0 0\nC -2 -0.5 0\n")
  files.write(stem .. ".yaml", ("%sprotocol: {%s}\n%s\n"):format(SYSTEM, section, rest or "outputs: []"))
  return stem
end

--- -kT ln of the integral of exp(-energy / kT) over a bin.
---@param energy fun(s: number): number
---@param middle number
---@param width number
---@param points? integer
---@return number
function wells.free_energy(energy, middle, width, points)
  local sum, count = 0, points or POINTS
  for point = 1, count do sum = sum + math.exp(-energy(middle + width * ((point - 0.5) / count - 0.5)) / wells.KT) end
  return -wells.KT * math.log(sum)
end

local function line(width)
  return function(row) return wells.free_energy(along, row.x, width) end
end

local function plane(row)
  return wells.free_energy(function(x)
    return along(x) + wells.free_energy(function(y) return across(x, y) end, row.y, 0.05)
  end, row.x, 0.05)
end

local function under_spring(row)
  return wells.free_energy(function(x) return along(x) + 1000 * (x - row.center) ^ 2 end, row.center, 0.6, 200)
end

local LINE = "type: umbrella, variable: x, centers: {from: -0.25 nm, to: 0.25 nm, count: 6}, k: 1200 kJ/mol/nm^2, " ..
  "pull: 2 ps, equilibration: 2 ps, duration: 300 ps"
local PLANE = "type: umbrella, variable: [x, y], k: [1200 kJ/mol/nm^2, 600 kJ/mol/nm^2], pull: 2 ps, " ..
  "centers: [{from: -0.2 nm, to: 0.2 nm, count: 5}, [-0.05 nm, 0.05 nm]], equilibration: 2 ps, duration: 300 ps"
local GAMD = "type: gamd, variable: x, boost: total, survey: 50 ps, equilibration: 50 ps, duration: 2 ns, " ..
  "copies: 2, bin_width: 0.02 nm"

---@class WellCase
---@field name string
---@field section string
---@field exact fun(row: table<string, number>): number up to a constant
---@field file? string if it is not pmf.csv; its zero is then the first row

---@type WellCase[]
wells.CASES = {
  { name = "umbrella", section = LINE, exact = line(0.02) },
  { name = "umbrella with exchange", section = LINE .. ", exchange_every: 1 ps", exact = line(0.02) },
  { name = "umbrella in two variables", section = PLANE, exact = plane },
  { name = "umbrella in two variables with exchange", section = PLANE .. ", exchange_every: 1 ps", exact = plane },
  { name = "temperature exchange", exact = line(0.02),
    section = "type: remd, variable: x, temperatures: {from: 300 K, to: 1200 K, count: 3}, exchange_every: 0.5 ps, " ..
      "equilibration: 10 ps, duration: 1 ns, bin_width: 0.02 nm" },
  { name = "metadynamics", exact = line(0.02),
    section = "type: metadynamics, variable: x, range: {from: -0.3 nm, to: 0.3 nm}, width: 0.03 nm, every: 1 ps, " ..
      "equilibration: 300 ps, duration: 2 ns, bin_width: 0.02 nm" },
  { name = "Jarzynski", exact = under_spring, file = "jarzynski.csv",
    section = "type: steered, variable: x, center: {from: -0.2 nm, to: 0.2 nm, over: 10 ps}, k: 2000 kJ/mol/nm^2, " ..
      "approach: 1 ps, equilibration: 3 ps, pulls: 30" },
  { name = "GaMD by cumulants", section = GAMD .. ", sigma: 1.5 kJ/mol", exact = line(0.02) },
  { name = "GaMD by exponentials", section = GAMD .. ", reweighting: exponential", exact = line(0.02) },
}

--- The keys of the shortest run of each protocol.
wells.BRIEF = {
  umbrella = "variable: x, centers: [-0.2 nm, -0.1 nm], k: 900 kJ/mol/nm^2, pull: 1 ps, equilibration: 1 ps, " ..
    "duration: 30 ps",
  ["umbrella with exchange"] = "variable: x, centers: [-0.2 nm, -0.15 nm, -0.1 nm], k: 900 kJ/mol/nm^2, pull: 1 ps, " ..
    "equilibration: 1 ps, duration: 8 ps, exchange_every: 1 ps",
  remd = "variable: x, temperatures: [300 K, 400 K], settings: {integrator.friction: [1 /ps, 2 /ps]}, " ..
    "duration: 8 ps, exchange_every: 1 ps, trajectories: replica",
  steered = "variable: x, center: {from: -0.2 nm, to: 0 nm, over: 25 ps}, k: 900 kJ/mol/nm^2, equilibration: 1 ps, " ..
    "pulls: 2",
  metadynamics = "variable: x, range: {from: -0.3 nm, to: 0.3 nm}, width: 0.03 nm, every: 1 ps, copies: 2, " ..
    "equilibration: 12 ps, duration: 30 ps",
  gamd = "variable: x, boost: total, survey: 12 ps, equilibration: 10 ps, updates: 2, duration: 30 ps, " ..
    "reweighting: exponential",
  anneal = "cycles: 2, copies: 2, schedule: [{to: 600 K, over: 12 ps}, {to: 100 K, over: 2 ps}]",
}

--- Runs a case.
---@param case WellCase
---@param seed integer
---@return table<string, number>[] rows of its result, each with its `deviation` from the exact one
function wells.estimate(case, seed)
  local stem = wells.run_file(case.section)
  command.shell(runs.line(stem, stem .. ".out", "run.seed=" .. seed), 0)
  local rows, zero = runs.rows(stem .. ".out/" .. (case.file or "pmf.csv")), math.huge
  for _, row in ipairs(rows) do
    row.exact = case.exact(row)
    zero = case.file and rows[1].exact or math.min(zero, row.exact)
  end
  for _, row in ipairs(rows) do row.deviation = row["free energy"] - (row.exact - zero) end
  command.shell("rm -r " .. stem .. ".out", 0)
  return rows
end

return wells
