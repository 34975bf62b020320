-- bare_systems.lua: lattices, and PDB and XYZ files with and without a topology.
local Cell = require "support.cell"
local amber = require "support.amber"
local command = require "support.command"
local files = require "support.files"
local orrery = require "orrery"
local systems = require "support.systems"
local test = require "support.test"
local vector = require "support.vector"

local SIGMA, EPSILON = 0.34, 1
local PAIRS = { { type = "lennard-jones", parameters = { sigma = SIGMA, epsilon = EPSILON } } }

local function load(system, settings)
  return test.closing(orrery.load({ system = system, forcefield = { terms = PAIRS } }, settings, { output = false }))
end

local function near_vector(what, actual, expected)
  for k = 1, 3 do test.near(what, actual[k], expected[k], 1e-6) end
end

--- The distance from atom 1 to its nearest neighbors in a rectangular box, and their count.
local function first_shell(sim)
  local positions, box, nearest, count = sim:positions(), sim:box(), math.huge, 0
  for atom = 2, #positions do
    local squares = 0
    for k = 1, 3 do
      local span = (positions[atom][k] - positions[1][k]) % box[k][k]
      squares = squares + math.min(span, box[k][k] - span) ^ 2
    end
    if math.sqrt(squares) < nearest - 1e-6 then nearest, count = math.sqrt(squares), 0 end
    if math.sqrt(squares) < nearest + 1e-6 then count = count + 1 end
  end
  return nearest, count
end

test.case("each lattice has the textbook's neighbors, and no forces", function()
  for kind, shell in pairs { sc = { 1, 6 }, bcc = { 3 ^ 0.5 / 2, 8 }, fcc = { 0.5 ^ 0.5, 12 }, hcp = { 1, 12 },
                             diamond = { 3 ^ 0.5 / 4, 4 } } do
    local sim = load { lattice = { type = kind, species = "Ar", constant = 0.38 / shell[1], cells = { 6, 6, 7 } } }
    local distance, count = first_shell(sim)
    test.near(kind .. "'s spacing", distance, 0.38, 1e-6)
    test.equal(kind .. "'s coordination", count, shell[2])
    test.at_most(kind .. "'s largest force", select(2, vector.deviation(sim:evaluate().forces)), 0.05)
  end
end)

test.case("a lattice has the density asked for, and replicating keeps its names", function()
  local sim = load({ lattice = { type = "hcp", species = { "bead", "Ar" }, density = "1.2 g/mL", cells = { 3, 4, 4 } },
                     types = { bead = { mass = 60 } }, replicate = { 2, 1, 1 } },
                   { ["integrator.type"] = "leapfrog", ["integrator.timestep"] = "2 fs" })
  test.near("the density", sim:energy().density, 1.2, 1e-9)
  test.equal("the count of beads", #sim:select("type bead"), 192)
  test.equal("the last argon", sim:select("element Ar")[192], 384)
  test.raises(function() sim:select("type argon") end, "no atoms")
  test.equal("the count of atoms", #sim:select("all"), 384)
end)

test.case("charges by type give the Madelung energy of cesium chloride", function()
  local sim = load { lattice = { type = "bcc", species = { "Cs", "Cl" }, constant = "4.12 Å", cells = { 5, 5, 5 } },
                     types = { Cs = { charge = 1 }, Cl = { charge = "-1 e" } } }
  local expected = -125 * 1.762675 * 138.935458 / (0.412 * math.sqrt(3) / 2)
  test.near("the energy", sim:evaluate().terms.coulomb / expected, 1, 1e-4)
end)

local function pdb_line(serial, name, location, residue, number, position, element)
  return ("ATOM  %5s %-4s%1s%-4sA%4s    %8.3f%8.3f%8.3f  1.00  0.00          %2s\n"):format(
    serial, name, location, residue, number, 10 * position[1], 10 * position[2], 10 * position[3], element)
end

test.case("a PDB file gives its first model and first locations", function()
  local path = files.write("models.pdb", "CRYST1    1.000    1.000    1.000  90.00  90.00  90.00 P 1\nMODEL        1\n"
    .. pdb_line(1, " CA", "B", "SER", 7, { 0, 0, 0 }, "C") .. pdb_line(2, " CA", "C", "SER", 7, { 0.1, 0, 0 }, "C")
    .. pdb_line("*****", "CA", "", "CA", -2, { -20, -10, 0.4 }, "") .. "ENDMDL\nMODEL        2\n"
    .. pdb_line(1, " CA", "", "SER", 7, { 1, 1, 1 }, "C"))
  local sim = load { coordinates = path }
  test.equal("the box", sim:box(), nil)
  test.equal("the count of atoms", #sim:positions(), 2)
  near_vector("the second atom", sim:positions()[2], { -20, -10, 0.4 })
  test.equal("the calcium", table.concat(sim:select("element Ca and resid -2 and chain A")), "2")
  test.equal("the alpha carbon", table.concat(sim:select("backbone and residue 1 and element C")), "1")
end)

test.case("in a file of fixed columns a tab reaches the next multiple of eight", function()
  local function energy(system)
    local run = ("system: {topology: %s, coordinates: %s, box: none}"):format(system.topology, system.coordinates)
    return (command.orrery("energy " .. files.write("tabs.yaml", run), 0))
  end
  local function with_tabs(path)
    local text = command.shell("unexpand -a " .. path, 0)
    assert(text:find("\t"), path)
    return files.write("tabs-" .. path, text)
  end
  local model, pdb, gro = systems.solution(Cell.new(1.4)), {}, {}
  for atom, position in ipairs(model.positions) do
    pdb[atom] = pdb_line(atom, "X", "", "UNK", 1, position, "")
    gro[atom] = ("    1UNK      X%5d%12.7f%12.7f%12.7f\n"):format(atom, table.unpack(position))
  end
  local system = amber.write(model)
  for _, path in ipairs { files.write("plain.pdb", table.concat(pdb)),
                          files.write("plain.gro", ("title\n%d\n%s0 0 0"):format(#gro, table.concat(gro))) } do
    test.equal(path, energy { topology = with_tabs(system.topology), coordinates = with_tabs(path) },
               energy { topology = system.topology, coordinates = path })
  end
end)

test.case("a gro file with no topology has its atoms' names as types, which need masses", function()
  local path = files.write("bare.gro", "argon\n1\n    1ARG     AR    1   0.100   0.200   0.300\n0 0 0\n")
  test.raises(function() load { coordinates = path } end, "'AR'", "needs a mass")
  near_vector("the atom", load { coordinates = path, types = { AR = { mass = 40 } } }:positions()[1], { 0.1, 0.2, 0.3 })
end)

test.case("a PDB file can hold over 99,999 atoms", function()
  local lines = { "CRYST1  200.000  200.000  200.000  90.00  90.00  90.00 P 1\n" }
  for atom = 1, 100100 do
    lines[atom + 1] = pdb_line(atom < 100000 and atom or ("%x"):format(atom), "AR", "", "AR", atom < 10000 and atom or
      ("%04x"):format(atom % 0x10000), { atom % 50 * 0.4, atom // 50 % 50 * 0.4, atom // 2500 * 0.4 }, "")
  end
  files.write("large.pdb", table.concat(lines))
  test.equal("the last residue", table.concat(load { coordinates = "large.pdb" }:select("residue 100100")), "100100")
end)

test.case("a PDB file gives a topology its positions and box", function()
  local model = systems.solution(Cell.new(1.4))
  local lines = { "CRYST1   30.000   31.000   32.000  90.00  90.00  80.00 P 1\n" }
  for atom = 1, #model.positions do
    lines[atom + 1] = pdb_line(atom, "X", "", "UNK", 1, { 0.1, 0.2, atom / 100 }, "")
  end
  local system = { topology = amber.write(model).topology, coordinates = files.write("all.pdb", table.concat(lines)) }
  local direct = { electrostatics = "none" }
  local sim = test.closing(orrery.load({ system = system }, direct, { output = false }))
  near_vector("atom 7", sim:positions()[7], { 0.1, 0.2, 0.07 })
  near_vector("b", sim:box()[2], { 3.1 * math.cos(math.rad(80)), 3.1 * math.sin(math.rad(80)), 0 })
  system.coordinates = files.write("few.pdb", table.concat(lines, "", 1, 4))
  test.raises(function() orrery.load { system = system } end, "few%.pdb:4:", "3 atoms")
end)

test.case("an extended XYZ file in a turned, left-handed cell keeps its distances", function()
  local sim = load { coordinates = files.write("turned.xyz", [[
2
Properties=species:S:1:masses:R:1:pos:R:3 Lattice="0 30 30 30 30 0 30 0 30" note="a b"
X 5 1 2 3
X 5 31 36 3
]]) }
  test.near("the energy", sim:evaluate().potential,
            4 * EPSILON * ((SIGMA / 0.4) ^ 12 - (SIGMA / 0.4) ^ 6 - SIGMA ^ 12 + SIGMA ^ 6), 1e-4)
  local box = sim:box()
  test.near("the volume", box[1][1] * box[2][2] * box[3][3], 54, 1e-9)
end)

test.case("mistakes are refused with their cause", function()
  local lattice, model = "lattice: {type: fcc, cells: [4, 4, 4], ", amber.write(systems.solution(Cell.new(1.4)))
  local function xyz(text) return "coordinates: " .. files.write(files.new_name("bad") .. ".xyz", text) end
  for system, cause in pairs {
    [lattice .. "species: Ar}"] = "one of constant",
    [lattice .. "species: bead, constant: 1 nm}"] = "'bead'.*needs a mass",
    [lattice .. "species: [C, N, O], constant: 1 nm}"] = "4 sites",
    [lattice .. "species: Ar, constant: 1 nm}, types: {AR: {mass: 1 u}}"] = "did you mean 'Ar'",
    [lattice .. "species: Ar, constant: 1 nm}, coordinates: a.pdb"] = "either",
    [xyz "3\n\nAr 0 0 0\nAr 4 0 0\n"] = "xyz:4:.*cut short",
    [xyz "1\n\nAr 0 0 0\nAr 4 0 0\n"] = "xyz:4:.*too small",
    [xyz "1\n\nAr 0 0,5 0\n"] = "xyz:3:.*'0,5'",
    [xyz '1\nLattice="9 0 0 0 9 0 0 0 9" pbc="T T F"\nAr 0 0 0\n'] = "xyz:2:.*slab",
    ["coordinates: " .. model.coordinates] = "'topology' is missing",
    [("topology: %s, coordinates: %s"):format(model.coordinates, model.topology)] = "under system.coordinates",
    [("topology: %s, coordinates: %s"):format(model.topology, model.topology)] = "under system.topology",
    [("topology: %s, types: {}"):format(model.topology)] = "either topology or types",
    [lattice .. "species: Ar, constant: 1 nm}, defines: A"] = "for the format top",
  } do
    command.orrery("check " .. files.write("wrong.yaml", ("system: {%s}\n"):format(system)), 2, cause)
  end
end)

test.case("atoms that feel nothing run only as an ideal gas that was asked for", function()
  files.write("gas.xyz", "2\n\nAr 0 0 0\nAr 4 0 0\n")
  local job = "system: {coordinates: gas.xyz}\nintegrator: {type: leapfrog, timestep: 2 fs}\n" ..
              "run: {steps: 2, velocities: 9 K}\n"
  command.orrery("run " .. files.write("gas.yaml", job), 2, "gas.yaml:1", "no force", "terms: %[%]")
  command.orrery("run " .. files.write("gas.yaml", job .. "forcefield: {terms: []}\n"), 0)
end)

test.finish()
