-- gromacs_files.lua: gro and index files, files as people save them, and bad GROMACS input.
local command = require "support.command"
local files = require "support.files"
local gromacs = require "support.gromacs"
local simulation = require "support.simulation"
local test = require "support.test"

local TYPES = "[ defaults ]\n1 2\n[ atomtypes ]\nCA 12 0 A 0.3 1\nCB 12 0 A 0.3 1" -- five lines
local GRO = gromacs.gro { { 0, 0, 0 }, { 0.5, 0, 0 } }
local IN_BOX = gromacs.reaction_field(1, 0)

--- Two atoms, whose `sections` begin on line 11.
local function two(sections) return gromacs.top(TYPES, { "CA", "CB" }, sections) end

local function refuses(top, gro, ...)
  test.raises(function() gromacs.load(top, gro):evaluate() end, ...)
end

test.case("gro columns may touch and have any width, and its atom numbers are not used", function()
  local sim = gromacs.load(two(), [[
wrapped
2
99999MOL      A99999-100.125-200.250-300.500  0.1000 -0.2000  0.3000
    0MOL      A    0   1.000   1.000   1.000-10.1000 10.2000-10.3000
   3.0 3.1 3.2 0 0 0.4 0 0.5 -0.6
]], IN_BOX, simulation.ON_CPU)
  test.near("a position", sim:positions()[1][2], -200.25, 1e-9)
  test.near("a velocity", sim:velocities()[2][3], -10.3, 1e-9)
  local box = sim:box()
  test.equal("the box", table.concat({ box[1][1], box[2][2], box[3][3], box[2][1], box[3][1], box[3][2] }, " "),
             "3.0 3.1 3.2 0.4 0.5 -0.6")
  local precise = gromacs.load(two(), gromacs.gro { { 0, 0, 0 }, { 0.51234567, 0, 0 } }, {}, simulation.ON_CPU)
  test.near("a precise position", precise:positions()[2][1], 0.51234567, 1e-12)
end)

test.case("the groups of an index file are selections, and the first of a name counts", function()
  local index = files.write("groups.ndx", "[ Both ]\n1\n 2 ; comment\n\n[Second_&_last]\n2 2\n[ Both ]\n1")
  local sim = gromacs.load(two(), GRO, { ["system.index"] = index })
  test.equal("the first group", table.concat(sim:select("group Both"), " "), "1 2")
  test.equal("the second group", table.concat(sim:select("group Second_&_last"), " "), "2")
  for text, cause in pairs { ["[ A ]\n1 3"] = ":2: expected an atom number from 1 to 2, but found '3'",
                             ["1 2"] = ":1: expected an index file", ["[ A\n1"] = ":1: expected a group's name" } do
    test.raises(function() gromacs.load(two(), GRO, { ["system.index"] = files.write("bad.ndx", text) }) end, cause)
  end
end)

test.case("line ends, tabs, a byte order mark, trailing blanks and the last newline change nothing", function()
  local top = two("#define K 200\n[ bonds ]\n1 2 1 \\\n0.4 K")
  local function saved(text) return "\xEF\xBB\xBF" .. text:gsub("\n$", ""):gsub("\n", " \t\r\n") end
  test.equal("the energy", gromacs.load(saved(top:gsub(" ", "\t")), saved(GRO)):evaluate().potential,
             gromacs.load(top, GRO):evaluate().potential)
end)

test.case("a topology that is cut short", function()
  local top = two("#ifndef X\n[ bonds ]\n1 2 1 0.4 200\n#endif")
  refuses(top:match("(.-)%[ molecules"), GRO, "%.top:16: the topology ends with no molecule")
  refuses(top:match("(.-)#endif"), GRO, "%.top:11: the file ends before the #endif")
  refuses(top:match("(.-) 200"), GRO, "%.top:13: expected 2 parameters for function 1")
  refuses(top:match("(.-) MOL"), GRO, "%.top:9: the line is cut short")
end)

test.case("a missing parameter is named by its types", function()
  refuses(two("[ bonds ]\n1 2 1"), GRO, "%.top:12: .*%[ bondtypes %] has none for the types CA CB")
  refuses(two("[ pairs ]\n2 1 1"), GRO, "%.top:12: .*%[ pairtypes %] has none for the types CB CA")
  refuses(two("[ bonds ]\n1 2 2 gb_99"), GRO, "%.top:12: .*'gb_99', which is neither")
  refuses(gromacs.top(TYPES, { "CA", "CX" }), GRO, "%.top:10: the atom type CX is not in")
end)

test.case("the preprocessor's errors", function()
  files.write("first.itp", '\n#include "second.itp"')
  files.write("second.itp", '#include "first.itp"')
  refuses('#include "first.itp"', GRO, "second%.itp:1: an include cycle")
  refuses('#include "absent.itp"', GRO, "%.top:1: cannot find the included file 'absent%.itp'")
  refuses(two("#if X\n#endif"), GRO, "%.top:11: .*but found '#if'")
  refuses(two("#endif"), GRO, "%.top:11: #endif has no #ifdef")
  refuses(two("#define A1 A1 A1\n[ bonds ]\n1 2 1 A1"), GRO, "%.top:13: .*refer to itself")
end)

test.case("what cannot be honoured is refused by name, if the system holds it", function()
  refuses(two("[ bonds ]\n1 2 8 0 1"), GRO, "%.top:12: M has function 8 %(tabulated bond%), which is not supported")
  refuses(two("[ distance_restraints ]\n1 2 1 0 1 0 0.3 0.4 1"), GRO, "%.top:12: M has %[ distance_restraints %]")
  refuses(two():gsub("1 2", "2 1", 1), GRO, "%.top:2: the Buckingham potential")
  refuses(two("[ bond ]"), GRO, "%.top:11: %[ bond %] is no directive")
  gromacs.load(two("[ moleculetype ]\nunused 1\n[ atoms ]\n1 CA 1 U A 1\n[ polarization ]\n1 2 1 0.1"), GRO)
end)

test.case("a topology that contradicts itself", function()
  refuses(two("[ bonds ]\n1 3 5"), GRO, "%.top:12: there is no atom 3 in M")
  refuses(two("[ atomtypes ]"), GRO, "%.top:11: %[ atomtypes %] must come before the first")
  refuses(two("[ virtual_sites1 ]\n2 1 1"), GRO, "%.top:10: atom 2 of M is a virtual site, so its mass must be 0")
  refuses(gromacs.top(TYPES, { "CA", "CB 0 0" }), GRO, "%.top:10: atom 2 of M has the mass 0")
  refuses(gromacs.top(TYPES, { "CA", "CB 0 0" }, "[ virtual_sites1 ]\n2 1 1\n[ constraints ]\n1 2 1 0.1"), GRO,
          "%.top:14: atom 2 is a virtual site and cannot be constrained")
  refuses(two() .. "N 1", GRO, "%.top:16: no %[ moleculetype %] is named N")
  refuses(two() .. "M 2000000000", GRO, "%.top:16: this makes 4000000002 atoms")
  refuses(TYPES .. "\n[ dihedraltypes ]\nCA CB 9 0 1 1\nCA CA 9 0 1 1\nCA CB 9 0 1 2", GRO, "%.top:9: .*adjacent lines")
end)

test.case("bad coordinates", function()
  refuses(two() .. "M 1", GRO, "%.gro:2: the file has 2 atoms, but the topology has 4")
  refuses(two(), GRO:gsub("0 0 0\n", ""), "%.gro:4: the file is cut short")
  refuses(two(), GRO:gsub("0%.50000000", "0.5000000x"), "%.gro:4: expected a finite number")
  refuses(two(), GRO:gsub("0 0 0\n", "3 3"), "%.gro:5: expected a box of 3 or 9 numbers")
  refuses(two(), GRO .. GRO, "%.gro:6: .*only one frame")
end)

test.case("mistakes in the run file", function()
  files.write("pair.top", two())
  files.write("pair.gro", (GRO:gsub("0 0 0\n", "3 3 3\n"):gsub("  A    2", " OW    2")))
  files.write("pair.yaml", "system: {topology: pair.top, coordinates: pair.gro}\n")
  command.orrery("check pair.yaml", 2, "martini3")
  command.orrery("check pair.yaml system.topology=pair.gro", 2, "pair%.gro is in the gro format")
  command.orrery("check pair.yaml forcefield.preset=martini3 system.defines=POSRE", 0, "never uses POSRE",
                 "pair%.gro:4: atom 2 is OW here and A in the topology")
end)

test.case("the Martini example runs, from coordinates that its script still writes", function()
  local folder = test.root .. "/examples/martini/"
  local written = command.orrery("run " .. command.quote(folder .. "layout.lua"), 0)
  test.equal("the same coordinates", written == files.read(folder .. "bilayer.gro"), true)
  command.orrery("run " .. command.quote(folder .. "run.yaml") .. " run.duration=4ps --output martini", 0)
end)

test.finish()
