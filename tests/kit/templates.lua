-- templates.lua: every template builds against a moved install and runs, and four of them replace the built-in plugins.
local Cell = require "support.cell"
local Model = require "support.model"
local command = require "support.command"
local files = require "support.files"
local kit = require "support.kit"
local orrery = require "orrery"
local ranks = require "support.ranks"
local runs = require "support.runs"
local simulation = require "support.simulation"
local systems = require "support.systems"
local test = require "support.test"
local vector = require "support.vector"

command.shell(("cmake --install %s --prefix first && mv first 'moved tree'"):format(command.quote(kit.build_tree)), 0)
local PREFIX = kit.here .. "/moved tree"
local ORRERY = kit.QUICK .. command.quote(PREFIX .. "/bin/orrery")

local kinds, names = {}, {}
local _, refusal = command.shell(ORRERY .. " plugin new x --kind zzzzzzzz", 2)
for kind in refusal:match("are: (.*)"):gmatch("[%w_]+") do
  command.shell(("%s plugin new my-%s --kind %s"):format(ORRERY, kind, kind), 0)
  kinds[#kinds + 1], names[#names + 1] = kind, "my-" .. kind
end
kit.build(PREFIX, names)

local function run(kind, folder, steps)
  command.shell(("%s run my-%s/run.yaml --output %s run.steps=%d --device %s"):format(
    ORRERY, kind, folder, steps, kind == "device" and "my-device" or "cpu"), 0)
end

test.case("there is a template for every kind of plugin, and each runs as it stands", function()
  local listing = command.shell(ORRERY .. " plugins", 0)
  for kind in listing:gmatch("([^ ]+)[^\n]*\n") do
    -- A term's template is named for its shape, and a protocol is a Lua file and no shared object.
    assert(kind == "term" or kind == "protocol" or files.exists("my-" .. kind), kind)
  end
  for _, kind in ipairs(kinds) do
    run(kind, kind .. ".out", 200)
    test.mentions(files.read(kind .. ".out/energy.csv"), "\n200,")
  end
  test.mentions(files.read("output.out/frames.xyz"), "^500\n")
  test.equal("the serial device's result", files.read("device.out/energy.csv"):match("\n0,0,[^,]*,(%-%d+%.%d)"),
             files.read("output.out/energy.csv"):match("\n0,0,[^,]*,(%-%d+%.%d)"))
end)

test.case("a run with any of them goes on from its checkpoint with the same bits", function()
  for _, kind in ipairs(kinds) do
    local function table_after_400(folder)
      run(kind, folder, 400)
      return files.read(folder .. "/energy.csv")
    end
    assert(table_after_400(kind .. ".out") == table_after_400(kind .. "-whole.out"), "the energies differ for " .. kind)
  end
end)

if files.exists(PREFIX .. "/lib/orrery/network/mpi.so") then
  local function on_ranks(count, kind, status, ...)
    local folder = ("%s-on-%d.out"):format(kind, count)
    command.shell(("%s%s -n %d %s run my-%s/run.yaml --output %s run.steps=200 --precision double --threads 1"):format(
      kit.QUICK, ranks.LAUNCHER, count, command.quote(PREFIX .. "/bin/orrery"), kind, folder), status, ...)
    return folder .. "/energy.csv"
  end

  test.case("terms, forces and others give on two ranks what they give on one", function()
    for _, kind in ipairs { "pair", "bond", "force", "forcefield", "variable", "kinetics", "constraint_solver" } do
      local whole, divided = runs.rows(on_ranks(1, kind, 0))[3], runs.rows(on_ranks(2, kind, 0))[3]
      for name, value in pairs(whole) do
        test.near(("'%s' with the %s"):format(name, kind), divided[name], value, 1e-6 * (1 + math.abs(value)))
      end
    end
  end)

  test.case("a plugin that does not divide is refused by name", function()
    on_ranks(2, "neighbors", 2, "my%-neighbors")
  end)
end

test.case("each passes `orrery plugin test`", function()
  for _, kind in ipairs(kinds) do
    test.mentions(command.shell(("%s plugin test my-%s/build/my-%s.so"):format(ORRERY, kind, kind), 0), " 0 failed")
  end
end)

local function load(model, kind, settings, device)
  local plugins = { ("my-%s/build/my-%s.so"):format(kind, kind), kit.has_test_gpu and
                    kit.build_tree .. "/tests/plugins/test-gpu.so" or nil }
  return simulation.load(model, simulation.merge(settings, { plugins = plugins }), { device = device })
end

local model = simulation.equilibrated(systems.solution(Cell.new({ 1.4, 1.5, 1.6 }, { 80, 105, 70 })))
local DAMPED = { ["electrostatics.type"] = "my-electrostatics", ["electrostatics.alpha"] = "2 /nm" }
local DYNAMICS = simulation.merge(simulation.LEAPFROG, simulation.SHIFTED)

--- erf by Simpson's rule.
local function erf(x)
  local sum = 0
  for k = 0, 200 do sum = sum + (k % 200 == 0 and 1 or 2 + 2 * (k % 2)) * math.exp(-(k * x / 200) ^ 2) end
  return sum * x / 600 * 2 / math.sqrt(math.pi)
end

for _, device in ipairs { "cpu", kit.has_test_gpu and "test-gpu" or nil } do
  test.case("on " .. device .. ", the integrator gives leapfrog's path", function()
    local own = load(model, "integrator", simulation.merge(DYNAMICS, { ["integrator.type"] = "my-integrator" }), device)
    local usual = simulation.load(model, DYNAMICS, simulation.ON_CPU)
    own:run(10)
    usual:run(10)
    test.at_most("the distance", select(2, vector.deviation(own:positions(), usual:positions())), 1e-4)
  end)

  test.case("on " .. device .. ", the thermostat holds its temperature", function()
    local sim = load(model, "thermostat", simulation.merge(DYNAMICS, simulation.THERMOSTAT, {
      ["thermostat.type"] = "my-thermostat", ["thermostat.temperature"] = "1000 K", ["thermostat.tau"] = "4 fs" }),
      device)
    local before = sim:energy()
    sim:run(30)
    test.near("the conserved energy", sim:energy().conserved, before.conserved, (sim:energy().total - before.total) / 3)
    test.near("the temperature", sim:energy().temperature, 1000, 80)
  end)

  test.case("on " .. device .. ", the search gives the built-in's forces, after its list has expired too", function()
    local sim = load(model, "neighbors", simulation.merge(DYNAMICS, {
      ["neighbors.type"] = "my-neighbors", ["neighbors.skin"] = "0.02 nm" }), device)
    sim:run(20)
    local usual = simulation.load(model, DYNAMICS, simulation.ON_CPU)
    usual:set_positions(sim:positions())
    simulation.compare(sim:evaluate(), usual:evaluate())
  end)

  test.case("on " .. device .. ", the electrostatics gives its formula for two ions", function()
    local ions = Model.new(model.cell)
    ions:add_atom(systems.POINT, 1, { 0, 0, 0 })
    ions:add_atom(systems.POINT, -1, { 0.3, 0, 0 })
    local function pull(r) return (1 - erf(2 * r)) / r ^ 2 + 4 / math.sqrt(math.pi) * math.exp(-4 * r * r) / r end
    local expected = 138.935457644 * (pull(0.3) - pull(simulation.CUTOFF) * 0.3 / simulation.CUTOFF)
    test.near("the force", load(ions, "electrostatics", DAMPED, device):evaluate().forces[1][1], expected, 0.01)
  end)
end

test.case("the search serves a barostat, a whole-array force and a system with no box", function()
  local searched = { ["neighbors.type"] = "my-neighbors" }
  local settings = simulation.merge(DYNAMICS, simulation.THERMOSTAT, { ["barostat.type"] = "c-rescale" })
  local sim = load(model, "neighbors", simulation.merge(settings, searched), "cpu")
  sim:run(1100)
  simulation.compare(sim:evaluate(), simulation.load(simulation.snapshot(model, sim), settings):evaluate(),
                     { energy = 0.5, virial = 2, force = 2 })
  local droplet = systems.solution()
  simulation.compare(load(droplet, "neighbors", searched, "cpu"):evaluate(), simulation.load(droplet):evaluate())
  local silicon = test.closing(orrery.load(test.root .. "/examples/silicon/run.yaml", simulation.merge(searched, {
    plugins = { "my-neighbors/build/my-neighbors.so" }, ["forcefield.cutoff"] = 0.1 }), { output = false }))
  test.near("the energy of an atom", silicon:evaluate().potential / 4096, -2 * 2.1683 * 96.485332, 1e-3)
end)

test.case("the pkg-config file follows the install", function()
  local folder = command.shell(("PKG_CONFIG_PATH=%s pkg-config --variable=includedir orrery"):format(
    command.quote(PREFIX .. "/lib/pkgconfig")), 0):match("[^\n]*"):gsub("\\ ", " ")
  assert(files.exists(folder .. "/orrery/plugin.h"), folder)
end)

test.finish()
