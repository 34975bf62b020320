-- gromacs_topology.lua: what the lines of a GROMACS topology mean.
local command = require "support.command"
local files = require "support.files"
local gromacs = require "support.gromacs"
local simulation = require "support.simulation"
local test = require "support.test"
local vector = require "support.vector"

local cos, rad = math.cos, math.rad
local K = gromacs.COULOMB
local PLAIN = "[ defaults ]\n1 1\n[ atomtypes ]\nA 12 0 A 0 0\nB 12 0 A 0 0\nC 12 0 A 0 0\nD 12 0 A 0 0\n"
local TWO = { { 0, 0, 0 }, { 0.5, 0, 0 } }
local LINE = { { 0, 0, 0 }, { 0.5, 0, 0 }, { 1, 0, 0 }, { 1.5, 0, 0 } }
local PHI = rad(50)
local TWISTED = { { 0.1, 0, 0 }, { 0, 0, 0 }, { 0, 0, 0.1 }, { 0.1 * cos(PHI), 0.1 * math.sin(PHI), 0.1 } }

local function evaluate(top, positions, settings)
  return gromacs.load(top, gromacs.gro(positions), settings, simulation.ON_CPU):evaluate()
end

local function expect(name, value, top, positions, settings)
  test.near(name, evaluate(top, positions, settings).terms[name] or 0, value, 1e-7 + 1e-6 * math.abs(value))
end

local function lennard_jones(sigma, epsilon) return 4 * epsilon * ((sigma / 0.5) ^ 12 - (sigma / 0.5) ^ 6) end

test.case("conditions nest, and macros stand for parameters", function()
  local top = gromacs.top(PLAIN .. "#define SOFT 0.4 K ; a comment\n#define GONE\n#undef GONE", { "A", "A" }, [[
[ bonds ]
#ifdef STIFF
  #ifndef GONE
1 2 1 0.3 \
      1000
  #else
#include "absent.itp"
  #endif
#else
1 2 1 SOFT
#endif]])
  expect("bond", 1, top, TWO, { ["system.defines"] = "K=200" })
  expect("bond", 20, top, TWO, { ["system.defines"] = { "-DSTIFF" } })
end)

test.case("includes are sought beside their file, then on the include path, then in GMXLIB", function()
  command.shell("mkdir field path library", 0)
  files.write("field/main.itp", PLAIN .. '#include "beside.itp"\n#include <on_path.itp>\n#include "in_library.itp')
  files.write("field/beside.itp", "#define FIRST 0.4 200")
  files.write("path/beside.itp", "#error too late")
  files.write("path/on_path.itp", "#define SECOND 0.4 400")
  files.write("library/on_path.itp", "#error too late")
  files.write("library/in_library.itp", "#define THIRD 0.4 800")
  files.write("found.top", gromacs.top('#include "field/main.itp"', { "A", "A" },
                                       "[ bonds ]\n1 2 6 FIRST\n1 2 6 SECOND\n1 2 6 THIRD"))
  files.write("found.gro", gromacs.gro(TWO))
  files.write("found.yaml", "system: {topology: found.top, coordinates: found.gro, include_path: path}\n" ..
                            "forcefield: {cutoff: none}\nelectrostatics: {type: direct}\n")
  local output = command.shell("GMXLIB=none:library " .. command.PROGRAM .. " energy found.yaml --device cpu", 0)
  test.near("the energy", command.number(output, "bond"), 7, 1e-4)
end)

test.case("atom types come in four layouts, and an atom's own charge and mass come first", function()
  local types = "[ defaults ]\n1 1\n[ atomtypes ]\nP 12 0.1 A 0 0\nQ 6 12 0.2 A 0 0\nR P 12 0.3 A 0 0\n" ..
                "S Q 6 0 0.4 A 0 0\n[ bondtypes ]\nP Q 1 0.4 200"
  expect("bond", 1, gromacs.top(types, { "S 0 12", "R" }, "[ bonds ]\n1 2"), TWO)
  expect("coulomb", K * 0.02 / 0.5, gromacs.top(types, { "P", "Q" }), TWO)
  expect("coulomb", K * -0.3 / 0.5, gromacs.top(types, { "R", "S -1 12" }), TWO)
end)

test.case("combination rules, listed pairs of types and negative sigma", function()
  local function two(rule, types)
    return gromacs.top(("[ defaults ]\n1 %d\n[ atomtypes ]\n%s"):format(rule, types), { "A", "B" })
  end
  local types = "A 12 0 A 0.2 1\nB 12 0 A 0.45 4\n"
  expect("vdw", 2 / 0.5 ^ 12 - 0.3 / 0.5 ^ 6, two(1, types), TWO)
  expect("vdw", lennard_jones(0.325, 2), two(2, types), TWO)
  expect("vdw", lennard_jones(0.3, 2), two(3, types), TWO)
  expect("vdw", lennard_jones(0.4, 3), two(2, types .. "[ nonbond_params ]\nB A 1 0.4 3"), TWO)
  expect("vdw", 3 / 0.5 ^ 12 - 0.4 / 0.5 ^ 6, two(1, types .. "[ nonbond_params ]\nB A 1 0.4 3"), TWO)
  expect("vdw", 8 * 0.65 ^ 12, two(2, "A 12 0 A -0.2 1\nB 12 0 A 0.45 4"), TWO)
end)

test.case("fudgeLJ scales generated pairs only, and fudgeQQ all", function()
  local function pair(more_types, line)
    return gromacs.top("[ defaults ]\n1 2 yes 0.5 0.8\n[ atomtypes ]\nA 12 1 A 0.4 2\n" .. more_types, { "A", "A" },
                       "[ exclusions ]\n1 2\n[ pairs ]\n" .. line)
  end
  expect("vdw", 0, pair("", ""), TWO)
  expect("vdw", lennard_jones(0.4, 1), pair("", "1 2 1"), TWO)
  expect("vdw", lennard_jones(0.3, 3), pair("[ nonbond_params ]\nA A 1 0.3 6", "1 2 1"), TWO)
  expect("vdw", lennard_jones(0.3, 6), pair("[ pairtypes ]\nA A 1 0.3 6", "1 2 1"), TWO)
  expect("vdw", lennard_jones(0.45, 7), pair("", "1 2 1 0.45 7"), TWO)
  expect("coulomb", K * 0.8 / 0.5, pair("", "1 2 1 0.45 7"), TWO)
  expect("coulomb", K * 0.3 * 2 * -3 / 0.5, pair("", "1 2 2 0.3 2 -3 0.45 7"), TWO)
  expect("coulomb", K * 2 * -3 / 0.5, pair("", "[ pairs_nb ]\n1 2 1 2 -3 0.45 7"), TWO)
end)

test.case("the first dihedral type with the fewest wildcards wins", function()
  local function check(energy, types, number)
    expect("torsion", energy, gromacs.top(PLAIN .. "[ dihedraltypes ]\n" .. types, { "A", "B", "C", "D" },
                                          "[ dihedrals ]\n1 2 3 4 " .. number), TWISTED)
  end
  local unit = 1 + cos(PHI)
  check(3 * unit, "X B C X 9 0 2 1\nD C B X 9 0 3 1\nA B C X 9 0 5 1", 9)
  check(7 * unit + 1 + cos(2 * PHI - rad(30)), "X B C X 9 0 2 1\nD C B A 9 0 7 1\nD C B A 9 30 1 2", 9)
  check(2 * unit, "A D 1 0 9 1\nC B 1 0 2 1", 1)
  check(4 * rad(20) ^ 2, "B C 2 0 1\nA D 2 30 8", 2)
  check(6 * unit, "A B C D 1 0 2 1\nA B C D 4 0 5 1\nA B C D 4 0 6 1", 4)
end)

test.case("an angle of function 5 has a spring between its ends", function()
  expect("angle", 20 * rad(10) ^ 2 + 50 * (math.sqrt(0.02) - 0.2) ^ 2,
         gromacs.top(PLAIN, { "A", "A", "A", "A" }, "[ angles ]\n1 2 3 5 100 40 0.2 100"), TWISTED)
end)

test.case("LEaP's order applies to impropers after the first of their kind", function()
  local function impropers(define, lines)
    return gromacs.top(define .. PLAIN .. "[ dihedraltypes ]\nX X C D 4 20 5 2", { "A", "A", "C", "D" },
                       "[ dihedrals ]\n" .. lines)
  end
  local ordered = evaluate(impropers("", "2 1 3 4 4\n1 2 3 4 4"), TWISTED).potential
  test.at_most("the effect of the order", 0.1,
               math.abs(ordered - evaluate(impropers("", "2 1 3 4 4\n2 1 3 4 4"), TWISTED).potential))
  expect("torsion", ordered, impropers("#define _FF_AMBER_LEAP_ATOM_REORDERING\n", "2 1 3 4 4\n2 1 3 4 4"), TWISTED)
end)

test.case("a CMAP type may name residues", function()
  local function grid(names, energy) return ("%s 1 3 3\\\n%s\n"):format(names, (energy .. " "):rep(9)) end
  local types = "[ cmaptypes ]\n" .. grid("A-* A-GLY A-* A-* B-*", 1) .. grid("A-* A-MOL A-* A-* B-*", 2)
  expect("cmap", 2, gromacs.top(PLAIN .. types, { "A", "A", "A", "A", "B" }, "[ cmap ]\n1 2 3 4 5 1"),
         { TWISTED[1], TWISTED[2], TWISTED[3], TWISTED[4], { 0.2, 0.1, 0.3 } })
end)

test.case("nrexcl follows chemical bonds only, and a line of exclusions pairs its first atom", function()
  local function check(inverse_distances, sections, nrexcl)
    expect("coulomb", K * inverse_distances, gromacs.top(PLAIN, { "A 1", "A 1", "A 1", "A 1" }, sections, nrexcl), LINE)
  end
  local all = 3 / 0.5 + 2 / 1 + 1 / 1.5
  local chain = "[ bonds ]\n1 2 5\n2 3 2 0.5 1\n[ constraints ]\n3 4 1 0.5"
  check(all, chain, 0)
  check(all - 6, chain, 1)
  check(1 / 1.5, chain, 2)
  check(all, "[ bonds ]\n1 2 6 0.5 1\n[ constraints ]\n3 4 2 0.5", 3)
  check(all - 2 - 1, "[ exclusions ]\n2 1 4 4", 0)
end)

test.case("intermolecular interactions count atoms through the whole system", function()
  local top = gromacs.top(PLAIN, { "A", "B" }) .. "M 1\n[ intermolecular_interactions ]\n[ bonds ]\n1 4 6 1 8"
  expect("bond", 1, top, LINE)
end)

test.case("state A is simulated, and what follows the parameters is ignored as grompp does", function()
  expect("bond", 1, gromacs.top(PLAIN, { "A 0 12 B 1 14", "A" }, "[ bonds ]\n1 2 1 0.4 200 0.1 900"), TWO)
  expect("bond", 1, gromacs.top(PLAIN .. "#define FC 200", { "A", "A" }, "[ bonds ]\n1 2 6 0.4 FC*1.000"), TWO)
end)

--- The last atom is a site of the others. Returns where it is, from the pull of a restraint towards the origin.
local function site_position(parents, masses, sections)
  local atoms, positions = {}, { table.unpack(parents) }
  for k = 1, #parents do atoms[k] = masses[k] or "A" end
  local site = #atoms + 1
  atoms[site], positions[site] = "A 0 0", { 0, 0, 0 }
  local place = {}
  for axis, constants in ipairs { "2 0 0", "0 2 0", "0 0 2" } do
    local top = gromacs.top(PLAIN, atoms, ("%s\n[ position_restraints ]\n%d 1 %s"):format(sections, site, constants))
    place[axis] = 0
    for _, force in ipairs(evaluate(top, positions).forces) do place[axis] = place[axis] - force[axis] / 2 end
  end
  return place
end

local CORNER = { { 0, 0, 0 }, { 0.2, 0, 0 }, { 0, 0.2, 0 } }
local function expect_site(place, ...)
  test.at_most("the site's error", vector.length(vector.minus(site_position(...), place)), 1e-7)
end

test.case("sites of every kind, and the function of virtual_sitesn is its second number", function()
  expect_site({ 0.2, 0, 0 }, CORNER, {}, "[ virtual_sites1 ]\n4 2 1")
  expect_site({ 0.05, 0, 0 }, CORNER, {}, "[ virtual_sites2 ]\n4 1 2 1 0.25")
  expect_site({ 0, -0.25, 0 }, CORNER, {}, "[ virtual_sites2 ]\n4 1 3 2 -0.25")
  expect_site({ 0.02, 0.06, 0 }, CORNER, {}, "[ virtual_sites3 ]\n4 1 2 3 1 0.1 0.3")
  expect_site({ 0.05, -0.1 * cos(rad(30)), 0 }, CORNER, {}, "[ virtual_sites3 ]\n4 1 2 3 3 300 0.1")
  expect_site({ 0.02, 0.06, 0.2 }, CORNER, {}, "[ virtual_sites3 ]\n4 1 2 3 4 0.1 0.3 5")
  expect_site({ 0.1, 0.1, 0 }, CORNER, { "A", "A 0 30", "A 0 10" }, "[ virtual_sitesn ]\n4 1 2 3")
  expect_site({ 0.15, 0.05, 0 }, CORNER, { "A", "A 0 30", "A 0 10" }, "[ virtual_sitesn ]\n4 2 2 3")
  expect_site({ 0.04, 0.16, 0 }, CORNER, {}, "[ virtual_sitesn ]\n4 3 2 1 3 4")
end)

test.case("sites may lie on a bead that they do not feel, as in Go models", function()
  local top = gromacs.top(PLAIN .. "[ nonbond_params ]\nB C 1 1 0", { "A", "C", "B 0 0", "D 0 0" },
                          "[ virtual_sitesn ]\n3 1 1\n4 1 1")
  expect("vdw", -64, top, LINE)
end)

test.case("derived parameters put a site at the rest lengths and angles of its terms", function()
  local function around(first, second)
    return ("[ bonds ]\n1 2 1 0.2 0\n1 3 1 0.2 0\n1 4 1 0.1 0\n[ angles ]\n2 1 3 1 90 0\n4 1 2 1 %g 0\n" ..
            "4 1 3 1 %g 0\n[ virtual_sites3 ]\n4 1 2 3 "):format(first, second)
  end
  local x, y = 0.1 * cos(rad(120)), 0.1 * cos(rad(150))
  expect_site({ x, y, 0 }, CORNER, {}, around(120, 150) .. "2")
  expect_site({ x, -y, 0 }, CORNER, {}, around(120, 150) .. "3")
  expect_site({ x, y, 0 }, CORNER, {}, around(120, 150) .. "-3")
  expect_site({ x, x, -math.sqrt(0.005) }, CORNER, {}, around(120, 120) .. "4")
  expect_site({ x, x, math.sqrt(0.005) }, CORNER, {}, around(120, 120) .. "-4")
  local theta = math.deg(math.acos(-1 / math.sqrt(3)))
  expect_site(vector.times(-0.1 / math.sqrt(3), { 1, 1, 1 }), { CORNER[1], CORNER[2], { 0, 0, 0.3 }, CORNER[3] }, {},
              ("[ bonds ]\n1 2 1 0.2 0\n1 3 1 0.3 0\n1 4 1 0.2 0\n1 5 1 0.1 0\n[ angles ]\n5 1 2 1 T 0\n" ..
               "5 1 3 1 T 0\n5 1 4 1 T 0\n[ virtual_sites4 ]\n5 1 2 3 4 2"):gsub("T", theta))
end)

test.case("a methyl group's sites are derived from its dummy masses", function()
  local top = gromacs.top(PLAIN .. "MCH3 7 0 A 0 0", { "A", "MCH3", "MCH3", "A 0 0", "A 0 0" }, [[
[ constraints ]
1 2 2 0.13
1 3 2 0.13
2 3 2 0.1
[ bonds ]
1 4 1 0.15 1000
4 5 1 0.1 1000
[ angles ]
1 4 5 1 120 100
[ virtual_sites3 ]
4 1 2 3 1
5 1 2 3 4
[ position_restraints ]
5 1 2 2 2]])
  local zero, place = { 0, 0, 0 }, { 0, 0, 0 }
  local result = evaluate(top, { zero, { 0.05, 0, 0.12 }, { -0.05, 0, 0.12 }, zero, zero })
  for _, force in ipairs(result.forces) do place = vector.plus(place, force, -0.5) end
  local radius = 0.1 * cos(rad(30))
  test.at_most("the error", vector.length(vector.minus(place, { -radius / 2, -radius * cos(rad(30)), 0.2 })), 1e-7)
end)

test.case("terms of a site are dropped only where its construction makes them constant", function()
  local function bond(energy, sections)
    local top = gromacs.top(PLAIN, { "A", "A", "A 0 0" }, "[ bonds ]\n1 3 1 0.35 200\n" .. sections)
    expect("bond", energy, top, { TWO[1], TWO[2], TWO[1] })
  end
  bond(1, "[ virtual_sites2 ]\n3 1 2 1 0.5")
  bond(0, "[ virtual_sites2 ]\n3 1 2 1 0.5\n[ constraints ]\n1 2 1 0.5")
end)

test.case("h-bonds holds hydrogens whatever their mass, and never a bead or a spring", function()
  local function is_held(type, number)
    local bond = ("[ bonds ]\n1 2 %d 0.4 200"):format(number or 1)
    local top = gromacs.top(PLAIN .. type, { "A", type:match("%S+") }, bond)
    return (evaluate(top, TWO, { ["forcefield.constraints"] = "h-bonds" }).terms.bond or 0) == 0
  end
  test.equal("a hydrogen", is_held("x 1.008 0 A 0 0"), true)
  test.equal("a heavy hydrogen", is_held("hc 4.032 0 A 0 0"), true)
  test.equal("a heavy hydrogen by its number", is_held("x 1 4.032 0 A 0 0"), true)
  test.equal("a methyl carbon that lent its mass", is_held("c3 2.939 0 A 0 0"), false)
  test.equal("a bead", is_held("H1 36 0 A 0 0"), false)
  test.equal("a spring", is_held("x 1.008 0 A 0 0", 6), false)
end)

test.case("settles and constraints hold in dynamics, whatever rigid_water says", function()
  local top = gromacs.top(PLAIN, { "A 0 16", "A 0 1.008", "A 0 1.008", "B", "B" },
                          "[ settles ]\n1 1 0.1 0.16\n[ constraints ]\n4 5 1 0.3 1e6")
  local gro = gromacs.gro { { 0, 0, 0 }, { 0.08, 0.06, 0 }, { -0.08, 0.06, 0 }, { 1, 0, 0 }, { 1.3, 0, 0 } }
  local sim = gromacs.load(top, gro, simulation.LANGEVIN)
  sim:run(200)
  local positions = sim:positions()
  for _, side in ipairs { { 1, 2, 0.1 }, { 2, 3, 0.16 }, { 4, 5, 0.3 } } do
    test.near("a distance", vector.length(vector.minus(positions[side[1]], positions[side[2]])), side[3], 1e-5)
  end
end)

test.finish()
