-- chain.lua: a LAMMPS data file of one five-atom chain, with each bonded style and its energy by LAMMPS's formulas.
local files = require "support.files"

local chain = {}

local RADIANS = math.pi / 180

--- Along the chain, in the file's unit of length. The first three bonds are at right angles, and the dihedral is 60
--- degrees.
chain.POSITIONS = { { 6.5, 5, 5 }, { 5, 5, 5 }, { 5, 5, 6.5 }, { 5.75, 5 + 0.75 * math.sqrt(3), 6.5 },
                    { 6.1, 6.6, 7.9 } }
chain.CHARGES = { 0.3, -0.2, 0.1, -0.5, 0.3 }
chain.TYPES = { 1, 2, 1, 2, 2 }
--- The ids have gaps, and the file lists them in another order.
local IDS, ORDER = { 2, 3, 10, 11, 40 }, { 4, 1, 5, 3, 2 }

local function cosine(degrees) return math.cos(degrees * RADIANS) end

--- Kind, style, coefficients, and the energy of the one bond (1.5), angle (90), dihedral or improper (60) that has
--- them.
chain.STYLES = {
  { "bond", "harmonic", "300 1.4", 300 * 0.1 ^ 2 },
  { "bond", "morse", "80 2 1.4", 80 * (1 - math.exp(-0.2)) ^ 2 },
  { "bond", "fene", "30 2 1.2 1.45",
    -60 * math.log(1 - 0.75 ^ 2) + 4.8 * ((1.45 / 1.5) ^ 12 - (1.45 / 1.5) ^ 6) + 1.2 },
  { "angle", "harmonic", "50 100", 50 * (10 * RADIANS) ^ 2 },
  { "angle", "charmm", "50 100 20 2.3", 50 * (10 * RADIANS) ^ 2 + 20 * (1.5 * math.sqrt(2) - 2.3) ^ 2 },
  { "angle", "cosine/squared", "40 120", 40 * 0.25 },
  { "dihedral", "harmonic", "2 -1 2", 2 * (1 - cosine(120)) },
  { "dihedral", "charmm", "2 1 40 0", 2 * (1 + cosine(20)) },
  { "dihedral", "opls", "1 2 3 4",
    0.5 * (1 + cosine(60)) + (1 - cosine(120)) + 1.5 * (1 + cosine(180)) + 2 * (1 - cosine(240)) },
  { "dihedral", "fourier", "2 1.5 1 -30 0.7 2 45", 1.5 * (1 + cosine(90)) + 0.7 * (1 + cosine(75)) },
  { "dihedral", "multi/harmonic", "1 2 3 4 5", 1 + 2 / 2 + 3 / 4 + 4 / 8 + 5 / 16 },
  { "improper", "harmonic", "10 180", 10 * (120 * RADIANS) ^ 2 },
  { "improper", "cvff", "1.1 1 1", 1.1 * 1.5 },
}

--- The file's text. Its styles are all `zero`, and its pair coefficients those of `lj/cut/coul/long`.
---@return string
function chain.text()
  local atoms = {}
  for line, atom in ipairs(ORDER) do
    local x, y, z = table.unpack(chain.POSITIONS[atom])
    local image = atom - 2 -- written wrapped by so many cells along b
    atoms[line] = ("%d 7 %d %g %.17g %.17g %.17g 0 %d 0"):format(IDS[atom], chain.TYPES[atom], chain.CHARGES[atom],
                                                                x - 2 * image, y - 21 * image, z, image)
  end
  return ([[
5 atoms in a title

5 atoms # a comment
4 bonds
1 angles
1 dihedrals
1 impropers
2 atom types
2 bond types
1 angle types
1 dihedral types
1 improper types
2 extra bond per atom
-3 17 xlo xhi
-1 20 ylo yhi
0 22 zlo zhi
2 -1 3 xy xz yz

Masses

2 15.999
1 12.011

Pair Coeffs # lj/cut/coul/long

1 0.1 2
2 0.4 3

Atoms # full

%s

Velocities

40 5 0 0
2 1 0 0
11 4 0 0
3 2 0 0
10 3 0 0

Bonds

1 1 2 3
2 2 3 10
3 2 11 10
4 2 11 40

Angles

1 1 2 3 10

Dihedrals

1 1 2 3 10 11

Impropers

1 1 2 3 10 11
]]):format(table.concat(atoms, "\n"))
end

--- The section `system` for a text, with one of chain.STYLES if given.
---@param text string
---@param style? table
---@return table
function chain.system(text, style)
  local system = { topology = files.write(files.new_name("chain"), text), units = "real",
                   special_bonds = "lj/coul 0 0 0",
                   bond_style = "zero", angle_style = "zero", dihedral_style = "zero", improper_style = "zero" }
  if not style then return system end
  local kind, name, values = table.unpack(style)
  system[kind .. "_style"], system[kind .. "_coeff"] = name, { "1 " .. values }
  if kind == "bond" then system.bond_coeff[2] = "2* " .. values:gsub("^%S+", "0"):gsub(" 1.2 ", " 0 ") end
  return system
end

return chain
