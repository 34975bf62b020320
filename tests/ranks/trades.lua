-- trades.lua: a swap leaves the atoms on their ranks, and moves the settings and the files to them.
local Cell = require "support.cell"
local command = require "support.command"
local files = require "support.files"
local orrery = require "orrery"
local ranks = require "support.ranks"
local runs = require "support.runs"
local systems = require "support.systems"
local test = require "support.test"

local stem = command.run_file(systems.solution(Cell.new({ 1.4, 1.5, 1.6 }, { 80, 105, 70 })), [[
run: {seed: 1, minimize: true, velocities: 300 K}
variables: {d: {type: distance, atoms: [1, 8]}}
biases: [{type: harmonic, name: pull, variable: d, k: 500 kJ/mol/nm^2, center: 0.3 nm}]
outputs:
  - {type: energies, every: 4 steps}
  - {type: variables, every: 3 steps}
  - {type: trajectory, file: frames.dcd, every: 7 steps}
  - {type: rdf, atoms: all, every: 6 steps}
  - {type: msd, atoms: all, every: 5 steps, lags: 4}]])

--- Three states, whose pairs swap in turn. It prints what the ranks have passed to each other.
local SCRIPT = [=[
local orrery, requests = require "orrery", require "orrery.requests"
local add_swap, passed = requests.add_swap, {}
function requests.add_swap(...)
  local have_traded = add_swap(...)
  passed[have_traded and "settings" or "atoms"] = true
  return have_traded
end
local start = orrery.load(%q, { integrator = { type = "leapfrog", timestep = 0.001 } }, { output = false })
orrery.phase("start", function() start:minimize() end)
local sims = {}
for k = 1, 3 do sims[k] = start:clone({ %s }, { name = "state-" .. k }) end
orrery.iterate("rounds", 6, function(round)
  orrery.run(sims, 10)
  local a, b = sims[round %% 3 + 1], sims[(round + 1) %% 3 + 1]
  %s
end)
for name in pairs(passed) do print(name) end]=]

---@return string folder
---@return string output
local function run(count, settings, swap, more)
  local folder = files.new_name "folder"
  local script = files.write(folder .. ".lua", SCRIPT:format(stem .. ".yaml", settings, swap))
  return folder, (ranks.orrery(count, ("run %s --output %s %s"):format(script, folder, more or ""), 0))
end

local function assert_same_outputs(actual, expected, names)
  for state = 1, 3 do
    for name in names:gmatch "%S+" do
      local path = ("/state-%d/%s"):format(state, name)
      assert(files.read(actual .. path) == files.read(expected .. path), path .. " differs")
    end
  end
end

local MOVING_PULL = [[
  ["biases.pull.center"] = { from = 0.3, to = 0.2 + 0.1 * k, over = 30 }, ["biases.pull.k"] = 400 * k]]

test.long_case("with no bath, a trade gives the files of a swap of atoms", function()
  local more = "--precision double"
  local traded, passed = run(3, MOVING_PULL, "orrery.swap(a, b, 1.25)", more)
  test.equal("what has moved", passed, "settings\n")
  local by_hand = "local of_a = a:snapshot() a:restore(b:snapshot(), 0.8) b:restore(of_a, 1.25)"
  local moved = run(1, MOVING_PULL, by_hand, more)
  for state = 1, 3 do
    for _, name in ipairs { "energy.csv", "msd.csv", "rdf.csv" } do
      local path = ("/state-%d/%s"):format(state, name)
      local rows, expected = runs.rows(traded .. path), runs.rows(moved .. path)
      test.equal("the rows of " .. path, #rows, #expected)
      for index, row in ipairs(expected) do
        -- The work of removing momentum stays with the atoms.
        row.conserved = nil
        for column, value in pairs(row) do
          test.near(path .. ": " .. column, rows[index][column], value, 1e-6 * (1 + math.abs(value)))
        end
      end
    end
  end
end)

--- A change of settings sets a simulation up anew, so nothing can be left of the state whose atoms it has.
local RELOAD = ' for _, sim in ipairs { a, b } do sim:set("checkpoint.every", sim:get "checkpoint.every") end'
local SWAP = "orrery.swap(a, b, 1.1)"

for name, settings in pairs {
  ["langevin and monte-carlo"] = MOVING_PULL .. [[,
    integrator = { type = "langevin", timestep = 0.001, temperature = 200 * k, friction = 5 * k },
    barostat = { type = "monte-carlo", every = 4, pressure = 100 * k },
    ["forcefield.vdw_modifier"] = "potential-shift"]],
  ["v-rescale and c-rescale"] = [[
    thermostat = { type = "v-rescale", temperature = 200 * k, tau = 0.02, groups = { "resid 1", "not resid 1" } },
    barostat = { type = "c-rescale", tau = 0.1, pressure = { from = 1, to = 100 * k, over = 40 } }]],
  ["nose-hoover and a restraint"] = [[
    thermostat = { type = "nose-hoover", temperature = 200 * k, tau = 0.04 },
    ["forcefield.terms"] = { { type = "position-restraint", atoms = "resid 1", k = 1000 * k } }]],
} do
  test.long_case("after a trade, " .. name .. " act as if they had been set up anew", function()
    local traded, passed = run(3, settings, SWAP)
    test.equal("what has moved", passed, "settings\n")
    assert_same_outputs(traded, run(3, settings, SWAP .. RELOAD), "energy.csv variables.dat frames.dcd rdf.csv msd.csv")
    if orrery.device == "cpu" then runs.assert_same(traded, (run(1, settings, SWAP))) end
  end)
end

test.long_case("states that differ in more than schedules swap their atoms", function()
  local settings = 'thermostat = { type = "v-rescale", temperature = 300, tau = k }, barostat = { type = "c-rescale" }'
  local spread, passed = run(3, settings, SWAP)
  local by_hand = "local of_a = a:snapshot() a:restore(b:snapshot()) b:restore(of_a)"
  assert_same_outputs(run(3, settings, "orrery.swap(a, b)"), run(3, settings, by_hand), "energy.csv frames.dcd")
  if orrery.device == "cpu" then runs.assert_same(spread, (run(1, settings, SWAP))) end
  test.equal("what has moved", passed, "atoms\n")
end)

test.long_case("states whose input files had other contents keep their own", function()
  local script = files.write("rewritten.lua", ([=[
local orrery, sims = require "orrery", {}
for k, charge in ipairs { "0.5", "-0.5" } do
  local file = assert(io.open("pair.xyz", "w"))
  file:write(("2\nProperties=species:S:1:pos:R:3:charge:R:1\nC 0 0 0 0.5\nC 10 0 0 %s\n"):format(charge)):close()
  sims[k] = orrery.load({ system = { coordinates = "pair.xyz" }, forcefield = { terms = {} }, run = { seed = 1 },
                          electrostatics = { type = "direct" }, integrator = { type = "leapfrog", timestep = 1e-4 } },
                        {}, { output = false })
end
orrery.run(sims, 1)
orrery.swap(sims[1], sims[2])
print(table.unpack(orrery.potentials(sims)))]=]))
  local repulsion, attraction = ranks.orrery(2, "run " .. script, 0):match "(%S+)%s+(%S+)"
  test.near("the energy of like charges", tonumber(repulsion), 138.935 / 4, 0.01)
  test.near("that of opposite ones", tonumber(attraction), -138.935 / 4, 0.01)
end)

test.finish()
