-- exchange.lua: the rules of replica exchange.
local analysis = require "orrery.analysis"
local command = require "support.command"
local exchange = require "orrery.exchange"
local files = require "support.files"
local frames = require "support.frames"
local ladder = require "orrery.ladder"
local runs = require "support.runs"
local test = require "support.test"
local wells = require "support.wells"

--- Runs an ideal gas of eight atoms, and gives its folder.
local function run_gas(rest)
  local stem = files.new_name "gas"
  files.write(stem .. ".yaml", "system: {lattice: {type: sc, species: C, constant: 4 nm, cells: [2, 2, 2]}}\n" ..
                               "forcefield: {terms: []}\nrun: {seed: 1}\n" .. rest)
  command.shell(runs.line(stem, stem .. ".out"), 0)
  return stem .. ".out"
end

local function assert_mean(what, values, expected, greatest_error)
  local mean, squares = 0, 0
  for _, value in ipairs(values) do mean, squares = mean + value / #values, squares + value ^ 2 / #values end
  local error = math.sqrt((squares - mean ^ 2) * analysis.inefficiency(values) / #values)
  test.at_most("the error of " .. what, error, greatest_error)
  test.near(what, mean, expected, 4 * error)
end

local FREE_FLIGHT = [[
integrator: {type: langevin, timestep: 10 fs, temperature: 300 K, friction: 1e-9 /ps}
outputs: [{type: energies, every: 10 steps}, {type: trajectory, every: 10 steps}]
protocol: {type: remd, temperatures: [300 K, 400 K, 600 K, 900 K], exchange_every: 10 steps, duration: 80 steps]]

test.case("odd and even pairs take turns, and swaps scale the velocities", function()
  local folder = run_gas(FREE_FLIGHT .. "}") -- with no potential energy, every swap is accepted
  test.mentions(files.read(folder .. "/replicas.csv"), "\n0,2,1,4,3\n0.1,3,1,4,2\n0.2,4,2,3,1\n0.3,4,3,2,1\n")
  test.mentions(files.read(folder .. "/exchanges.csv"), "\n1,2,4,4,1\n2,3,4,4,1\n3,4,4,4,1\n$")
  test.mentions(files.read(folder .. "/run.log"), "100 %% accepted, 1 round trips")
  for state, temperature in ipairs { 300, 400, 600, 900 } do
    for _, row in ipairs(runs.rows(("%s/state-%d/energy.csv"):format(folder, state))) do
      test.near("a temperature", row.temperature, temperature, 0.1)
    end
  end
end)

test.case("trajectories by replica hold the frames of the states that it was in", function()
  local by_state, by_replica = run_gas(FREE_FLIGHT .. "}"), run_gas(FREE_FLIGHT .. ", trajectories: replica}")
  local function x(folder, index, frame)
    return frames.read(("%s/state-%d/trajectory.xtc"):format(folder, index))[frame].positions[1][1]
  end
  for round, row in ipairs(runs.rows(by_state .. "/replicas.csv")) do
    for replica = 1, 4 do
      test.equal("a position", x(by_replica, replica, round + 1), x(by_state, row["replica " .. replica], round + 1))
    end
  end
end)

test.case("an analysis stays with its state when the trajectories follow the replicas", function()
  local text = FREE_FLIGHT:gsub("type: trajectory", "type: density-profile, file: profile.csv")
  local by_state, by_replica = run_gas(text .. "}"), run_gas(text .. ", trajectories: replica}")
  test.equal("the profile", files.read(by_replica .. "/state-1/profile.csv"),
             files.read(by_state .. "/state-1/profile.csv"))
end)

test.case("on a grid, the dimensions take turns and an even ring closes", function()
  local grid, texts = { { 1, 2, 3, 4, is_ring = true }, { 1, 2, 3, is_ring = true } }, {}
  for round = 1, 4 do
    local words = {}
    for place, couple in ipairs((exchange.couples(grid, round))) do words[place] = table.concat(couple, "-") end
    texts[round] = table.concat(words, " ")
  end
  test.equal("the pairs", table.concat(texts, "; "),
             "1-2 3-4 5-6 7-8 9-10 11-12; 1-5 2-6 3-7 4-8; 2-3 4-1 6-7 8-5 10-11 12-9; 5-9 6-10 7-11 8-12")
end)

test.case("at constant pressure, each state keeps its own volume", function()
  local folder = run_gas [[
integrator: {type: langevin, timestep: 10 fs, temperature: 300 K}
barostat: {type: monte-carlo, every: 5 steps}
outputs: []
protocol: {type: remd, temperatures: [300 K, 450 K], settings: {barostat.pressure: [0.1 bar, 0.14 bar]},
           exchange_every: 10 steps, equilibration: 2000 steps, duration: 40000 steps}]]
  local data = analysis.read(folder .. "/potentials.csv", 20)
  for state, bath in ipairs { { 300, 0.1 }, { 450, 0.1 }, { 300, 0.14 }, { 450, 0.14 } } do
    local volume = 9 * analysis.BOLTZMANN * bath[1] / (0.0602214076 * bath[2]) -- (N + 1) kT / P
    assert_mean("a volume", data["volume " .. state], volume, 0.035 * volume)
  end
end)

test.case("states with different Hamiltonians and temperatures keep their own energies", function()
  files.write("atom.xyz", "1\n\nC 0 0 0\n")
  files.write("atom.yaml", [[
system: {coordinates: atom.xyz}
forcefield:
  terms: [{type: expression, acts_on: positions, energy: "k * ((x - c)^2 + y^2 + z^2) + 99 * c",
           parameters: {k: 200, c: 0}}]
integrator: {type: langevin, timestep: 10 fs, temperature: 300 K, friction: 5 /ps}
run: {seed: 1}
outputs: []
protocol: {type: remd, temperatures: [300 K, 600 K], exchange_every: 10 steps, duration: 40000 steps,
           settings: {forcefield.terms.1.parameters.k: [200, 600], forcefield.terms.1.parameters.c: [0, 0.1]}}]])
  command.shell(runs.line("atom", "atom"), 0)
  local data = analysis.read("atom/potentials.csv", 2)
  for state, energy in ipairs { 1.5 * wells.KT, 3 * wells.KT, 1.5 * wells.KT + 9.9, 3 * wells.KT + 9.9 } do
    assert_mean("an energy", data["potential " .. state], energy, 0.25)
  end
  for _, row in ipairs(runs.rows "atom/exchanges.csv") do
    assert(row.acceptance > 0.1 and row.acceptance < 0.9, "the test needs swaps that are accepted, and others")
  end
end)

test.case("solute tempering scales each state by the bath's temperature over its own", function()
  command.shell(runs.line(test.root .. "/examples/umbrella/phi-solute", "rest", "run.seed=1 protocol.duration=8ps " ..
    "protocol.equilibration=0ps 'protocol.solute_temperatures=[300 K, 400 K]'"), 0,
    "exchange of solute_temperatures: %d%d to")
  test.mentions(files.read "rest/state-2/settings.yaml", "scale: 0.75")
end)

test.case("a ladder has the acceptance that was asked for", function()
  local share = 0.15729920705 -- erfc(1)
  local proposed = ladder.temperatures({ from = 300, to = 300 * math.exp(0.39) }, 400, share)
  test.equal("the count", #proposed, 5)
  test.near("the middle", proposed[3], 300 * math.exp(0.195), 1e-9)
  local refined = ladder.refine({ 300, 330, 400 }, { 0.004677734981, share }, 0.16) -- erfc(2) and erfc(1)
  test.equal("the refined count", #refined, 5)
  test.near("its second", refined[2], 300 * 1.1 ^ (0.75 / 2), 0.1)
end)

test.finish()
