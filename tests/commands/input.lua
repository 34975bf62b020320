-- input.lua: run files, topologies and coordinates, as people save them and as they damage them.
local Cell = require "support.cell"
local command = require "support.command"
local files = require "support.files"
local systems = require "support.systems"
local test = require "support.test"

local model = systems.solution(Cell.new(1.4))

--- The text with `old` replaced once, and the number of the line where that happened.
local function edited(text, old, new)
  local first, last = text:find(old)
  assert(first, old)
  return text:sub(1, first - 1) .. new .. text:sub(last + 1), select(2, text:sub(1, last):gsub("\n", "")) + 1
end

test.case("a mistake in a run file is refused with its file and line", function()
  local text = files.read(command.run_file(model) .. ".yaml")
  for _, mistake in ipairs {
    { "timestep", "timestpe", "timestep" },
    { "2 fs", "2", "unit" },
    { "2 fs", "2 nm", "nm" },
    { "2 fs", "-2 fs", "timestep" },
    { "2 fs", "nan fs", "timestep" },
    { "2 fs", "9 fs", "too long" },
    { "thermostat", "thermostats", "thermostat" },
    { "v%-rescale", "v-rescal", "v%-rescale" },
    { ", temperature: 300 K", "", "temperature" },
    { "seed: 1", "seed: 1, seed: 2", "seed" },
    { "steps: 20", "steps: 2.5", "steps" },
    { "5 steps", "3 fs", "whole number" },
    { "0.6 nm", "0.9 nm", "half the box" },
    { "0.6 nm", "0.6 nm, constraints: hbonds", "h%-bonds" },
    { "type: trajectory", "type: trajectory, file: ../t.dcd", "folder" },
    { "%.rst7", ".missing", "missing" },
    { "300 K}", "300 K]", "" },
  } do
    local wrong, line = edited(text, mistake[1], mistake[2])
    command.orrery("run " .. files.write("wrong.yaml", wrong), 2, "wrong%.yaml:" .. line .. ":", mistake[3])
    assert(not files.exists("wrong.out"), "a refused run left a folder")
  end
end)

test.case("a damaged or unsupported topology is refused with its file and line", function()
  local stem, system = command.run_file(model)
  local text = files.read(system.topology)
  for _, damage in ipairs {
    { "%%FLAG BOX_DIMENSIONS", "%FLAG AMOEBA_FORCEFIELD", "AMOEBA" },
    { "%%FLAG BOX_DIMENSIONS", "%FLAG LENNARD_JONES_DCOEF", "12%-6%-4" },
    { "%%FLAG BOX_DIMENSIONS", "%FLAG POLARIZABILITY", "polarizable" },
    { "%%FLAG BOX_DIMENSIONS", "%FLAG NEW_PHYSICS", "NEW_PHYSICS" },
    { "1%.20099999999999998E%+01", "-1.0000000000000000E+00", "negative mass" },
    { "1%.20099999999999998E%+01", ("*"):rep(23), "%*%*%*" },
    { "1%.20099999999999998E%+01", ("%23s"):format("NaN"), "NaN" },
    { "WITHOUT_HYDROGEN\n%%FORMAT%(10I8%)\n       0", "WITHOUT_HYDROGEN\n%FORMAT(10I8)\n   99999", "99999" },
  } do
    local wrong, line = edited(text, damage[1], damage[2])
    files.write(system.topology, wrong)
    command.orrery("check " .. stem .. ".yaml", 2, system.topology .. ":" .. line .. ":", damage[3])
  end
end)

test.case("a file cut short anywhere is refused", function()
  local stem, system = command.run_file(model)
  for _, path in pairs(system) do
    local text = files.read(path)
    for tenth = 0, 9 do
      files.write(path, text:sub(1, #text * tenth // 10))
      command.orrery("check " .. stem .. ".yaml", 2, path)
    end
    files.write(path, text)
  end
end)

test.case("coordinates of another system are refused", function()
  local _, other = command.run_file(systems.water(4))
  command.orrery(("check %s.yaml system.coordinates=%s"):format(command.run_file(model), other.coordinates), 2,
                 other.coordinates .. ":2:", "192 atoms")
end)

test.case("CRLF, a byte order mark, trailing blanks and no last newline change nothing", function()
  local stem, system = command.run_file(model)
  local clean = command.orrery("energy " .. stem .. ".yaml", 0)
  for _, path in ipairs { stem .. ".yaml", system.topology, system.coordinates } do
    files.write(path, "\u{FEFF}" .. files.read(path):gsub("\n$", ""):gsub("\n", "  \r\n"))
  end
  test.equal("the result", command.orrery("energy " .. stem .. ".yaml", 0), clean)
end)

test.case("units convert, and paths are relative to the run file", function()
  local job = command.run_file(model) .. ".yaml"
  local expected = command.number(command.orrery("energy " .. job, 0), "total")
  for _, cutoff in ipairs { "6 Å", "6 A" } do
    local energy = ("%s energy ../%s --device cpu 'forcefield.cutoff=%s'"):format(command.PROGRAM, job, cutoff)
    local output = command.shell("mkdir -p elsewhere && cd elsewhere && " .. energy, 0)
    test.near("the energy", command.number(output, "total"), expected, 1e-3)
  end
end)

test.case("check fills in the defaults, runs nothing, and prints valid input", function()
  local stem = command.run_file(model)
  local filled = command.orrery("check " .. stem .. ".yaml run.minimize=true", 0)
  assert(not files.exists(stem .. ".out"), "check made a folder")
  test.mentions(filled, "tau: 2 ps", "force_error: 0.35 kJ/mol/nm", "constraints: h%-bonds", "minimize: true")
  test.equal("the check of its own output", command.orrery("check " .. files.write("filled.yaml", filled), 0), filled)
  command.orrery("run filled.yaml", 0)
  command.orrery("run " .. stem .. ".yaml run.minimize=true", 0)
  test.equal("the energies", files.read("filled.out/energy.csv"), files.read(stem .. ".out/energy.csv"))
end)

test.finish()
