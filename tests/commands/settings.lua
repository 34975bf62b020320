-- settings.lua: presets, nested settings, and the inputs that tell one run from another.
local command = require "support.command"
local files = require "support.files"
local orrery = require "orrery"
local systems = require "support.systems"
local test = require "support.test"

files.write("types.itp", "[ defaults ]\n1 2 no 1 1\n[ atomtypes ]\nB 72 0 A 0.47 3.5\n")
files.write("beads.top", [[
#include "types.itp"
[ moleculetype ]
W 1
[ atoms ]
1 B 1 W W 1 0
[ system ]
beads
[ molecules ]
W 2
]])
files.write("beads.gro", [[
beads
2
    1W        W    1   1.000   1.000   1.000
    2W        W    2   1.500   1.000   1.000
4 4 4
]])
files.write("beads.yaml", "system: {topology: beads.top, coordinates: beads.gro}\n")

--- The filled-in run file, which must be valid and stay as it is.
local function check(arguments)
  local printed = command.orrery("check " .. arguments, 0)
  test.equal("the second printing", command.orrery("check " .. files.write("printed.yaml", printed), 0), printed)
  return printed
end

test.case("a GROMACS topology needs a preset, or a cutoff and electrostatics", function()
  command.orrery("check beads.yaml", 2, "beads%.yaml:1:", "amber, charmm36, gromos, martini2, martini3, opls;")
  command.orrery("check beads.yaml 'forcefield.cutoff=1 nm'", 2, "give the section 'electrostatics'")
  test.mentions(check "beads.yaml 'forcefield.cutoff=1 nm' electrostatics=pme", "vdw_modifier: potential%-shift",
                "dispersion_correction: false", "constraints: none", "rigid_water: false")
end)

test.case("each preset is valid, and yields to the run file", function()
  for preset, words in pairs { amber = "0.9 nm", charmm36 = "switch_distance: 1.0 nm", opls = "correction: true",
                               gromos = "epsilon_rf: 61", martini2 = "epsilon_r: 15", martini3 = "cutoff: 1.1 nm" } do
    test.mentions(check("beads.yaml forcefield.preset=" .. preset), words)
  end
  for _, change in ipairs { "forcefield.vdw_modifier=none", "system.box=none" } do
    assert(not check("beads.yaml forcefield.preset=charmm36 " .. change):find("switch_distance: 1"), change)
  end
  test.mentions(check "beads.yaml forcefield.preset=amber system.defines=FLEXIBLE", "rigid_water: false")
  command.orrery("check beads.yaml forcefield.preset=martini", 2, "did you mean 'martini[23]'")
end)

test.case("a change to an included file, or within a long list, makes another run", function()
  local run = "run beads.yaml forcefield.preset=martini3 run.minimize=true 'system.defines=["
    .. ("A,"):rep(999) .. "B]'"
  command.orrery(run, 0)
  command.orrery(run, 0, "already finished")
  command.orrery((run:gsub("B]", "C]")), 2, "system%.defines")
  files.write("types.itp", (files.read("types.itp"):gsub("3%.5", "3.6")))
  command.orrery(run, 2, "included files")
end)

test.case("groups and segments are replicated", function()
  local settings = { ["system.index"] = files.write("beads.ndx", "[ Second ]\n2\n"),
                     ["system.replicate"] = { 1, 3, 1 }, ["forcefield.preset"] = "martini3" }
  local sim = test.closing(orrery.load("beads.yaml", settings, { output = false }))
  test.equal("the group", table.concat(sim:select("group Second and segid W and type B"), " "), "2 4 6")
end)

test.case("nested settings print as valid input, and their files count as inputs", function()
  files.write("table.csv", "type,sigma (nm),epsilon (kJ/mol)\nSi,0.2,1\n")
  files.write("nested.yaml", [[
system: {lattice: {type: diamond, species: Si, constant: 5.43 Å, cells: [4, 4, 4]}}
forcefield:
  terms:
    - {type: lennard-jones, per_type: table.csv, atoms: [1, 2, 3 to 100]}
    - {type: stillinger-weber, model: silicon}
run: {minimize: true}
minimizer: {tolerance: 1e4 kJ/mol/nm}
]])
  test.mentions(check "nested.yaml", "/table%.csv", "stillinger%-weber")
  command.orrery("check nested.yaml 'forcefield.terms.1.atoms=name Si and al'", 2, "terms%.1%.atoms:", ">>>")
  command.orrery("check nested.yaml forcefield.terms.2.type=stilinger-weber", 2, "did you mean 'stillinger%-weber'")
  command.orrery("check nested.yaml forcefield.terms.2.colour=red", 2, "unknown key 'colour'")
  command.orrery("run nested.yaml", 0)
  files.write("table.csv", (files.read("table.csv"):gsub("0%.2", "0.21")))
  command.orrery("run nested.yaml", 2, "forcefield%.terms%.1%.per_type")
end)

test.case("a system with no room on the device is refused with the memory that it needs", function()
  local stem = command.run_file(systems.atoms(systems.ARGON, 8, 0.2))
  command.shell(("ulimit -v 600000; %s energy %s.yaml --device cpu --threads 1 'system.replicate=[6, 6, 6]' %s"):format(
    command.PROGRAM, stem, "'neighbors={type: clusters, skin: 2 nm}'"), 2, "110592 atoms need [%d.]+ GB")
end)

test.finish()
