-- charmm.lua: what CHARMM's structure, parameter, stream and coordinate files mean. Energies here are in kcal/mol.
local charmm = require "support.charmm"
local files = require "support.files"
local orrery = require "orrery"
local simulation = require "support.simulation"
local test = require "support.test"
local vector = require "support.vector"

local POINTS = { { 0, 0, 0 }, { 1.5, 0.1, 0 }, { 2.1, 1.4, 0.2 }, { 3.5, 1.5, 0.9 }, { 4.1, 2.9, 1.2 } }
local CHARGES = { 0.3, -0.2, 0.1, -0.4, 0.25 }

--- A chain with the first atoms of POINTS, of these types, and no terms but `fields`.
local function chain(types, fields)
  local structure = fields or {}
  for name in types:gmatch("%S+") do
    structure[#structure + 1] = { type = name, at = POINTS[#structure + 1], charge = CHARGES[#structure + 1] }
  end
  return structure
end

local function measure(...)
  local points = {}
  for k, atom in ipairs { ... } do points[k] = POINTS[atom] end
  return charmm.measure(table.unpack(points))
end

local function coulomb(first, second)
  return charmm.COULOMB * CHARGES[first] * CHARGES[second] / measure(first, second)
end

local function load(system)
  return test.closing(orrery.load({ system = system }, simulation.FLEXIBLE, { output = false, precision = "double" }))
end

local function expect(what, system, terms)
  local actual = load(system):evaluate().terms
  for name, energy in pairs(terms) do
    test.near(("the %s energy %s"):format(name, what), (actual[name] or 0) / charmm.KCAL, energy, 1e-6)
  end
end

local GHOSTS = "NONBONDED\nA 0 0 0\nB 0 0 0\nC 0 0 0\nD 0 0 0\nEND\n"
local SPRINGS = "BONDS\nB A 300 1.4\nB C 200 1.6 ! a comment\nANGLES\nC B A 50 109.5 20 2.3\n" .. GHOSTS
local SPRING_ENERGIES = { bond = 300 * (measure(1, 2) - 1.4) ^ 2 + 200 * (measure(2, 3) - 1.6) ^ 2,
                          angle = 50 * (measure(1, 2, 3) - math.rad(109.5)) ^ 2 + 20 * (measure(1, 3) - 2.3) ^ 2 }

local function triple(types, flags)
  return chain(types, { bonds = { 1, 2, 2, 3 }, angles = { 1, 2, 3 }, flags = flags })
end

test.case("every flavour of psf gives the same bonds and angles, with no factor of a half", function()
  for _, flags in ipairs { "", "NAMD", "XPLOR", "EXT", "CMAP CHEQ", "EXT CMAP CHEQ XPLOR" } do
    expect("with the flags " .. flags, charmm.write(triple("A b C", flags), SPRINGS), SPRING_ENERGIES)
  end
  local system = charmm.write(triple("A B C"), SPRINGS)
  files.write(system.topology, files.read(system.topology):gsub("SEG", "   ") .. "\n0 !AUTOGEN\n111 111 111\n")
  expect("with no segment", system, SPRING_ENERGIES)
end)

test.case("numbers stand for the types of MASS lines", function()
  local topology = "* title\n*\n36 1\nMASS 21 A 12.011 C\nMASS 7 B 12.011 C\nMASS -1 C 12.011\nRESI MOL 0\nEND"
  expect("", charmm.write(triple("21 7 22", "EXT"), topology, SPRINGS), SPRING_ENERGIES)
end)

test.case("crd files are cut by columns, or else into words", function()
  local structure = triple("A B C")
  for _, atom in ipairs(structure) do atom.at = vector.plus(atom.at, { -200, -300, -400 }) end
  local system = charmm.write(structure, SPRINGS)
  for _, text in ipairs { charmm.crd(structure, true), (charmm.crd(structure):gsub(" +", "\t")) } do
    files.write(system.coordinates, text)
    expect("", system, SPRING_ENERGIES)
  end
end)

local PHI = measure(1, 2, 3, 4)
local function cosine(k, n, degrees) return k * (1 + math.cos(n * PHI - math.rad(degrees))) end

local function expect_torsion(list, energy, ...)
  local texts = { ... }
  for k, text in ipairs(texts) do
    texts[k] = (list == "impropers" and "IMPROPER\n" or "DIHEDRALS\n") .. text .. "\n" .. GHOSTS
  end
  local structure = chain("A B C D", { [list] = { 1, 2, 3, 4 } })
  expect("of " .. ..., charmm.write(structure, table.unpack(texts)), { torsion = energy })
end

test.case("dihedral lines add up, and an exact match shuts out X", function()
  local both = cosine(0.7, 1, 30) + cosine(0.2, 3, 180)
  expect_torsion("dihedrals", both, "A B C D 0.7 1 30\nD C B A 0.2 3 180\nX B C X 9 2 0")
  expect_torsion("dihedrals", both, "X C B X 0.7 1 30\nX C B X 0.2 3 180\nX A B X 9 2 0")
  expect_torsion("dihedrals", both, "A B C D 9 1 0\nA B C D 0.2 3 180\nA B C D 0.7 1 30")
  expect_torsion("dihedrals", 0, "X B C X 9 2 0\nA B C D 0 1 0")
  expect_torsion("dihedrals", cosine(0.7, 1, 30), "A B C D 9 1 0\nA B C D 9 2 0", "A B C D 0.7 1 30")
end)

test.case("impropers take X in any place, in CHARMM's order", function()
  local lines = {}
  for rank, types in ipairs { "D X X X", "A X C D", "X X B A", "X B C X", "X C B A", "A X X D", "D C B A" } do
    table.insert(lines, 1, ("%s %d 0 0"):format(types, rank))
    expect_torsion("impropers", rank * PHI ^ 2, table.concat(lines, "\n"))
  end
end)

test.case("an improper is harmonic and wrapped at multiplicity 0, and otherwise a cosine", function()
  local rest = PHI > 0 and -179 or 179
  expect_torsion("impropers", 3 * (2 * math.pi - math.abs(PHI - math.rad(rest))) ^ 2, "A B C D 3 0 " .. rest)
  expect_torsion("impropers", cosine(1.1, 2, 180), "A B C D 1.1 2 180")
end)

local function nonbonded(options, rest)
  return "BONDS\nA A 0 1\nA B 0 1\nA C 0 1\nNONBONDED " .. options
    .. "\nA 0 -0.1 1.9 0 -0.04 1.7\nB 0 -0.2 1.5\nC 0 -0.2 1.5\n" .. (rest or "") .. "END\n"
end

local function pentane(fields)
  fields = fields or {}
  fields.bonds = fields.bonds or { 1, 2, 2, 3, 3, 4, 4, 5 }
  return chain("A A A A B", fields)
end

--- The energies of pairs of pentane(). The third item of a pair marks it as 1-4, and is its E14FAC.
local function pair_energies(list)
  local terms = { vdw = 0, coulomb = 0 }
  for _, pair in ipairs(list) do
    local a = pair[3] and { 0.04, 1.7 } or { 0.1, 1.9 }
    local b = pair[2] == 5 and { 0.2, 1.5 } or a
    terms.vdw = terms.vdw + charmm.well(math.sqrt(a[1] * b[1]), a[2] + b[2], measure(pair[1], pair[2]))
    terms.coulomb = terms.coulomb + (pair[3] or 1) * coulomb(pair[1], pair[2])
  end
  return terms
end

test.case("1-4 pairs come from the bonds, with their own columns, and E14FAC scales only Coulomb", function()
  expect("", charmm.write(pentane(), nonbonded("")), pair_energies { { 1, 4, 1 }, { 2, 5, 1 }, { 1, 5 } })
  expect("", charmm.write(pentane(), nonbonded("atom cdiel -\n cutnb 14.0 - ! more\n e14fac 0.4")),
         pair_energies { { 1, 4, 0.4 }, { 2, 5, 0.4 }, { 1, 5 } })
end)

test.case("a pair in a ring is 1-4 once at most", function()
  expect("of five", charmm.write(pentane { bonds = { 1, 2, 2, 3, 3, 4, 4, 5, 5, 1 } }, nonbonded("")), pair_energies {})
  expect("of four", charmm.write(pentane { bonds = { 1, 2, 2, 4, 4, 3, 3, 1, 4, 5 } }, nonbonded("")),
         pair_energies { { 1, 5, 1 } })
end)

test.case("NBXMOD chooses the exclusions, and its sign whether the psf's own count", function()
  for nbxmod, list in pairs {
    [5] = { { 2, 5, 1 } },
    [-5] = { { 1, 4, 1 }, { 2, 5, 1 }, { 1, 5 } },
    [-4] = { { 1, 5 } },
    [3] = { { 2, 5 } },
    [2] = { { 1, 3 }, { 2, 4 }, { 3, 5 }, { 2, 5 } },
  } do
    expect("at " .. nbxmod, charmm.write(pentane { exclusions = { { 4, 5 } } }, nonbonded("nbxmod " .. nbxmod)),
           pair_energies(list))
  end
  expect("at 1", charmm.write(chain("A A", { bonds = { 1, 2 } }), nonbonded("nbxmod 1")), { coulomb = coulomb(1, 2) })
end)

test.case("NBFIX gives the whole Rmin, may come first, and parts types that are otherwise alike", function()
  local one_four = charmm.well(0.04, 3.4, measure(1, 4))
  local fix = "NBFIX\nB A -0.5 3.1 %s\nB UNLOADED -9 9\nEND\n"
  expect("", charmm.write(pentane(), fix:format("-0.3 2.9"), nonbonded("")),
         { vdw = one_four + charmm.well(0.3, 2.9, measure(2, 5)) + charmm.well(0.5, 3.1, measure(1, 5)) })
  expect("with no 1-4 columns", charmm.write(pentane(), nonbonded(""), fix:format("")),
         { vdw = one_four + charmm.well(0.5, 3.1, measure(2, 5)) + charmm.well(0.5, 3.1, measure(1, 5)) })
  local ions = { { type = "A", at = { 0, 0, 0 } }, { type = "B", at = { 3, 0, 0 } }, { type = "C", at = { 0, 4, 0 } } }
  expect("of ions", charmm.write(ions, nonbonded(""), fix:format("")),
         { vdw = charmm.well(0.5, 3.1, 3) + charmm.well(math.sqrt(0.02), 3.4, 4) + charmm.well(0.2, 3, 5) })
end)

test.case("NONBONDED takes wildcards and geometric radii", function()
  local ions = { { type = "CH1", at = { 0, 0, 0 } }, { type = "N12", at = { 4, 0, 0 } } }
  local text = "NONBONDED geom\nC* 0 -9 9\nC%+ 0 -0.1 2\nN# 0 -0.4 1.5\nN+ 0 -9 9\nEND\n"
  expect("", charmm.write(ions, text), { vdw = charmm.well(0.2, 2 * math.sqrt(3), 4) })
end)

test.case("lone pairs are placed as CHARMM places them", function()
  local structure = chain("A B C", { lone_pairs = { { 4, 1, 2, values = { 1.6, 0.2, 0 } },
                                                    { 5, 2, 1, 3, values = { 0.7, 110, 60 } },
                                                    { 6, 2, 1, 3, values = { -0.5, 125, -90 } } } })
  for atom = 4, 6 do structure[atom] = { type = "D", mass = 0, at = { 9999, 9999, 9999 } } end
  local middle = vector.times(0.5, vector.plus(POINTS[1], POINTS[3]))
  local sim = load(charmm.write(structure, GHOSTS))
  sim:evaluate()
  local at = sim:positions()
  for atom = 6, 1, -1 do at[atom] = vector.plus(POINTS[1], vector.minus(at[atom], at[1]), 10) end
  local beyond = vector.plus(POINTS[1], vector.minus(POINTS[1], POINTS[2]), 1.6 / measure(1, 2) + 0.2)
  test.near("the colinear one's error", charmm.measure(at[4], beyond), 0, 1e-6)
  for atom, frame in pairs { [5] = { POINTS[1], 0.7, 110, 60 }, [6] = { middle, 0.5, 125, -90 } } do
    test.near("the distance", charmm.measure(at[atom], POINTS[2]), frame[2], 1e-6)
    test.near("the angle", math.deg(charmm.measure(at[atom], POINTS[2], frame[1])), frame[3], 1e-4)
    test.near("the dihedral", math.deg(charmm.measure(at[atom], POINTS[2], frame[1], POINTS[3])), frame[4], 1e-4)
  end
end)

test.case("a lone pair has its first host's exclusions and 1-4 pairs, with or without a bond", function()
  local at = vector.plus(POINTS[1], vector.unit(vector.minus(POINTS[1], POINTS[2])), 1.6)
  local function to(atom) return charmm.COULOMB * 0.05 * CHARGES[atom] / charmm.measure(at, POINTS[atom]) end
  local energy = pair_energies({ { 1, 4, 0.5 }, { 2, 5, 0.5 }, { 1, 5 } }).coulomb + 0.5 * to(4) + to(5)
  for _, bonds in ipairs { { 1, 2, 2, 3, 3, 4, 4, 5 }, { 1, 2, 2, 3, 3, 4, 4, 5, 6, 1 } } do
    local structure = pentane { bonds = bonds, lone_pairs = { { 6, 1, 2, values = { 1.6, 0, 0 } } } }
    structure[6] = { type = "LP", mass = 0, charge = 0.05, at = { 0, 0, 0 } }
    expect("", charmm.write(structure, nonbonded("e14fac 0.5", "LP 0 0 0\n")), { coulomb = energy })
  end
end)

test.case("a stream file gives all its blocks, and the files that it names", function()
  files.write("first.prm", "* title\n*\nBONDS\nA B 1 1\nB C 200 1.6\nEND\n")
  files.write("Second.str", "read para card flex append\n* title\n*\nANGLES\nA B C 50 109.5 -\n 20 2.3\nEND\nreturn\n")
  expect("", charmm.write(triple("A B C"), [[
* A script
*
set nat ?NATC
set model 2
if "@NAT" ne "?NATC" if @nat ne 0 set app append
read rtf card @app
* title
*
31 1
MASS -1 A 12.011 C
RESI MOL 0
BOND A1 A2
END
open read card unit 10 name first.prm
read para card unit 10 flex
stream "Second.str"
if model eq 1 then
  read para card append
  BONDS
  B C 9 9
  END
  return
else
  read para card flex @app
  BONDS
  A B 3.0D2 1.4
  END
endif
BOMLEV -1
read para card append
]] .. GHOSTS .. "return\nnot read"), SPRING_ENERGIES)
end)

test.case("a list of paths stands for its files", function()
  files.write("bonds.prm", "BONDS\nA B 300 1.4\nB C 200 1.6\nEND\n")
  files.write("Angles.str", "read para card\nANGLES\nA B C 50 109.5 20 2.3\n" .. GHOSTS)
  expect("", charmm.write(triple("A B C"), "./bonds.prm\n\nAngles.str ! comment\n"), SPRING_ENERGIES)
end)

test.finish()
