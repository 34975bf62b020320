-- charmm_input.lua: CHARMM files as people save them and as they damage them.
local charmm = require "support.charmm"
local command = require "support.command"
local files = require "support.files"
local test = require "support.test"

local STRUCTURE = {
  { type = "A", at = { 0, 0, 0 }, charge = 0.1 }, { type = "A", at = { 1.5, 0, 0 } },
  { type = "A", at = { 2, 1.4, 0 } }, { type = "A", at = { 3.5, 1.5, 0.7 } },
  { type = "B", at = { 4, 2.9, 1 }, charge = -0.2 }, { type = "LP", at = { 0, 0, 0 }, mass = 0, charge = 0.1 },
  bonds = { 1, 2, 2, 3, 3, 4, 5, 6, 4, 5 }, angles = { 3, 4, 5 }, dihedrals = { 2, 3, 4, 5 },
  impropers = { 5, 3, 4, 2 }, cross_terms = { 1, 2, 3, 4, 2, 3, 4, 5 },
  lone_pairs = { { 6, 5, 4, values = { 1.6, 0, 0 } } },
}

local PARAMETERS = [[
* Parameters
*
read para card flex
BONDS
A A 300 1.5
A B 250 1.5
ANGLES
A A B 50 110
DIHEDRALS
X A A X 0.2 3 0
IMPROPER
B X X A 2 0 0
CMAP
A A A A A A A B 3
1 2 3
4 5 6
7 8 9.5
NONBONDED nbxmod 5 eps 1.0
A 0 -0.1 1.9
B 0 -0.2 1.8
LP 0 0 0
NBFIX
A B -0.3 3.5
HBOND CUTHB 0.5
END
]]

local system = charmm.write(STRUCTURE, PARAMETERS)
local PSF, CRD, PRM = system.topology, system.coordinates, system.parameters[1]
files.write("job.yaml", ("system: {topology: %s, coordinates: %s, parameters: [%s]}\n"):format(PSF, CRD, PRM))

local function line_of(path, pattern)
  local text = files.read(path)
  return select(2, text:sub(1, select(2, assert(text:find(pattern)))):gsub("\n", "")) + 1
end

--- Checks the job with `old` replaced in one file. It must be refused with every pattern.
local function refuse(path, old, new, ...)
  local text = files.read(path)
  local wrong, count = text:gsub(old, new, 1)
  test.equal("the count of " .. old, count, 1)
  files.write(path, wrong)
  local passed, problem = pcall(command.orrery, "check job.yaml", 2, ...)
  files.write(path, text)
  assert(passed, problem)
end

local function at(path, pattern) return ("%s:%d: "):format(path:gsub("%p", "%%%0"), line_of(path, pattern)) end

test.case("a psf implies charmm36", function()
  test.mentions(command.orrery("check job.yaml 'system.box=[4 nm, 4 nm, 4 nm]'", 0),
                "preset: charmm36", "force%-switch")
end)

test.case("bulk water with no box gets a warning", function()
  local droplet = {}
  for k = 1, 100 do droplet[k] = { type = "A", at = { 3 * k, 0, 0 } } end
  local water = charmm.write(droplet, PARAMETERS)
  files.write(water.topology, (files.read(water.topology):gsub("%f[%w]A%d+%f[%W]", "OH2")))
  local check = ("check job.yaml system.topology=%s system.coordinates=%s "):format(water.topology, water.coordinates)
  command.orrery(check, 0, "100 waters but no box")
  local _, errors = command.orrery(check .. "'system.box=[40 nm, 4 nm, 4 nm]'", 0)
  assert(not errors:find("no box"), errors)
end)

test.case("a missing parameter names the types, the atoms and the psf's line", function()
  refuse(PRM, "A B 250 1.5\n", "", at(PSF, "6\n +4"), "bond", "types A B,", "4 %(A4%), 5 %(A5%)")
  refuse(PRM, "A A B 50", "A B A 50", at(PSF, "angles\n +3"), "angle", "types A A B,", "3 %(A3%)")
  refuse(PRM, "X A A X", "X A B X", at(PSF, "dihedrals\n +2"), "dihedral", "types A A A B,")
  refuse(PRM, "B X X A", "B X X B", at(PSF, "impropers\n +5"), "improper", "types B A A A,")
  refuse(PRM, "A B 3\n", "B B 3\n", at(PSF, "terms\n +1"), "CMAP", "types A A A A A A A B,")
  refuse(PRM, "B 0 %-0.2", "C 0 -0.2", at(PSF, "A5"), "NONBONDED", "type B,", "atom 5")
end)

test.case("a damaged or unsupported file is refused with its line", function()
  for _, damage in ipairs {
    { PSF, "XPLOR", "XPLOR DRUDE", "Drude" },
    { PSF, "A2       A ", "A2       DRUD ", "Drude" },
    { PSF, "%-0.200000", "-0.2x", "a charge" },
    { PSF, "12.0110       0", "12.0110       1", "fixed" },
    { PSF, "12.0110", "0.0", "no mass" },
    { PSF, "3 SEG", "4 SEG", "expected atom 3" },
    { PSF, "angles\n         3", "angles\n         7", "from 1 to 6" },
    { PSF, "angles\n         3", "angles\n         4", "twice" },
    { PSF, "1 !NDON", "1 !NEWPHYSICS", "NEWPHYSICS" },
    { PSF, "   F ", "   T ", "mass%-weighted" },
    { PSF, "2         1   F", "0         1   F", "FIXED" },
    { PSF, "2         1   F", "2         2   F", "do not fit" },
    { PRM, "300 1.5", "300", "Kb and b0" },
    { PRM, "300 1.5", "300 nan", "NAN" },
    { PRM, "50 110", "50 110 20", "Kub and S0" },
    { PRM, "50 110", "50 -110", "cosine" },
    { PRM, "0.2 3 0", "0.2 2.5 0", "multiplicity" },
    { PRM, "9.5", "9.5 10", "grid to end" },
    { PRM, "nbxmod 5", "nbxmod 7", "NBXMOD" },
    { PRM, "eps 1.0", "eps 4.0", "EPS" },
    { PRM, "eps 1.0", "rdiel", "RDIEL" },
    { PRM, "eps 1.0", "e41fac 0.5", "E41FAC" },
    { PRM, "%-0.1 1.9", "0.1 1.9", "positive" },
    { PRM, "END", "A B -0.5 2\nEND", "hydrogen%-bond" },
    { PRM, "BONDS", "BOND A A 300 1.5", "X%-PLOR" },
    { PRM, "read para card flex", "scalar charge set 0", "SCALAR" },
    { PRM, "read para card flex", "if ?natom gt 0 return", "only CHARMM" },
    { PRM, "read para card flex", "stream " .. PRM, "cycle" },
    { PRM, "read para card flex", "stream absent.str", "absent%.str" },
    { CRD, "6  EXT", "7  EXT", "7 atoms, but the topology has 6" },
    { CRD, "   1.5000000000", "9999.0000000000", "never placed" },
    { CRD, "2.9000000000", "************", "%*%*%*" },
  } do
    refuse(damage[1], damage[2], damage[3], at(damage[1], damage[2]), damage[4])
  end
  refuse(PSF, "6 !NATOM", "7 !NATOM", at(PSF, "NBOND"), "promises 7")
  refuse(PSF, "5 !NBOND", "6 !NBOND", at(PSF, "NTHETA"), "shorter")
  refuse(PSF, "5 !NBOND", "4 !NBOND", "longer")
  refuse(PSF, "XPLOR(.*)A1       A ", "%1A1       33", at(PSF, "A1"), "number 33", "MASS")
end)

test.case("a file cut short anywhere is refused", function()
  for _, path in ipairs { PSF, PRM, CRD } do
    for tenth = 0, 9 do
      refuse(path, "^.*$", function(text) return text:sub(1, #text * tenth // 10) end, (path:gsub("%p", "%%%0")))
    end
  end
end)

test.case("files in each other's places are refused", function()
  command.orrery("check job.yaml system.topology=" .. CRD, 2, "crd format", "topology")
  command.orrery("check job.yaml system.coordinates=" .. PSF, 2, "psf format", "coordinates")
  command.orrery("check job.yaml system.parameters=" .. PSF, 2, PSF .. ":1:", "parameters")
  command.orrery("check " .. files.write("bare.yaml", ("system: {topology: %s, coordinates: %s}"):format(PSF, CRD)), 2,
                 "parameters")
end)

test.case("CRLF, odd blanks, a byte order mark, trailing blanks and no last newline change nothing", function()
  local clean = command.orrery("energy job.yaml", 0)
  for _, path in ipairs { PSF, PRM, CRD } do
    local spaced = files.read(path):gsub(" +", "\t\u{A0}")
    files.write(path, "\u{FEFF}" .. spaced:gsub("\n$", ""):gsub("\n", "  \r\n"))
  end
  test.equal("the result", command.orrery("energy job.yaml", 0), clean)
end)

test.finish()
