-- lammps.lua: LAMMPS data files and embedded-atom tables are read or refused, and frames are written as text.
local chain = require "support.chain"
local command = require "support.command"
local files = require "support.files"
local frames = require "support.frames"
local metals = require "support.metals"
local orrery = require "orrery"
local simulation = require "support.simulation"
local test = require "support.test"
local vector = require "support.vector"

local TEXT, KCAL, COULOMB = chain.text(), 4.184, 138.93545764438198

local function load(system, settings)
  local run = { system = system, forcefield = { cutoff = "0.9 nm" }, electrostatics = { type = "none" } }
  return test.closing(orrery.load(run, settings, { output = false, precision = "double" }))
end

local function edited(text, from, to)
  local result, count = text:gsub(from, to, 1)
  assert(count == 1, "the text has no " .. from)
  return result
end

test.case("atoms are put in order of id, with their image flags and velocities, in each system of units", function()
  for units, scale in pairs { real = { 0.1, 100 }, metal = { 0.1, 0.1 }, lj = { 1, 1 } } do
    local sim = load(chain.system(TEXT), { ["system.units"] = units })
    for atom, position in ipairs(sim:positions()) do
      test.at_most("an error of position", vector.length(vector.plus(position, chain.POSITIONS[atom], -scale[1])),
                   1e-12)
      test.near("a velocity", sim:velocities()[atom][1], atom * scale[2], 1e-12)
    end
    local box = { vector.times(scale[1], { 20, 0, 0 }), vector.times(scale[1], { 2, 21, 0 }),
                  vector.times(scale[1], { -1, 3, 22 }) }
    test.at_most("the box's error", vector.deviation(sim:box(), box), 1e-12)
  end
end)

test.case("a coordinate file replaces the positions, and the velocities with them", function()
  local lines = { "5", 'Lattice="30 0 0 0 30 0 0 0 30"' }
  for atom = 1, 5 do lines[#lines + 1] = ("C %d 0 0"):format(2 * atom) end
  local sim = load(chain.system(TEXT), { ["system.coordinates"] = files.write("line.xyz", table.concat(lines, "\n")) })
  test.near("the last atom's x", sim:positions()[5][1], 1, 1e-12)
  test.equal("the box", sim:box()[2][2], 3)
  test.equal("its velocity", (sim:velocities() or { [5] = { 0 } })[5][1], 0)
end)

test.case("each bonded style has its energy, from the run file or from a section", function()
  for _, style in ipairs(chain.STYLES) do
    local kind, name, _, energy = table.unpack(style)
    local term, system = (kind == "bond" or kind == "angle") and kind or "torsion", chain.system(TEXT, style)
    test.near(kind .. " " .. name, load(system):evaluate().terms[term], KCAL * energy, 1e-8)
    local section = ("\n%s Coeffs # %s/omp\n\n%s\n"):format(kind:gsub("^.", string.upper), name,
                                                            table.concat(system[kind .. "_coeff"], "\n"))
    system = simulation.merge(chain.system(TEXT .. section), { units = "metal" })
    system[kind .. "_style"] = nil
    test.near(kind .. " " .. name .. " in eV", load(system):evaluate().terms[term], metals.EV * energy, 1e-7)
  end
end)

local function distance(i, j) return vector.length(vector.minus(chain.POSITIONS[i], chain.POSITIONS[j])) end

--- Sums pair(i, j) over the chain, with the weights of pairs 1, 2 and 3 bonds apart.
local function weighted(weights, pair)
  local sum = 0
  for i = 1, 5 do
    for j = i + 1, 5 do sum = sum + (weights[j - i] or 1) * pair(i, j) end
  end
  return sum
end

test.case("Lennard-Jones is mixed by each rule, and weighted as special_bonds says", function()
  local sixth = (2 ^ 6 + 3 ^ 6) / 2
  local cases = { { { 0.2, math.sqrt(6) }, { 0, 0, 0 }, {} },
                  { { 0.2, 2.5 }, { 0, 0, 0.5 }, { pair_mixing = "arithmetic", special_bonds = "amber" } },
                  { { 0.2 * 6 ^ 3 / sixth, sixth ^ (1 / 6) }, { 0, 1, 1 },
                    { pair_mixing = "sixthpower", special_bonds = "fene" } },
                  { { 0.7, 2.2 }, { 0.1, 0, 1 },
                    { pair_coeff = "2 1 0.7 2.2 9", special_bonds = "coul 0 0 1 lj 0.1 0 1" } } }
  for _, case in ipairs(cases) do
    local wells = { [2] = { 0.1, 2 }, [3] = case[1], [4] = { 0.4, 3 } }
    local expected = KCAL * weighted(case[2], function(i, j)
      local epsilon, sigma = table.unpack(wells[chain.TYPES[i] + chain.TYPES[j]])
      return 4 * epsilon * ((sigma / distance(i, j)) ^ 12 - (sigma / distance(i, j)) ^ 6)
    end)
    test.near("the energy", load(simulation.merge(chain.system(TEXT), case[3])):evaluate().terms.vdw, expected, 1e-8)
  end
end)

test.case("charges are weighted too, and in reduced units the Coulomb constant is 1", function()
  local expected = weighted({ 0, 0.25, 0.5 },
                            function(i, j) return chain.CHARGES[i] * chain.CHARGES[j] / distance(i, j) end)
  for units, constant in pairs { real = 10 * COULOMB, lj = 1 } do
    local keys = { units = units, special_bonds = "coul 0 0.25 0.5", box = "none" }
    local sim = load(simulation.merge(chain.system(TEXT), keys),
                     { ["forcefield.cutoff"] = "none", ["electrostatics.type"] = "direct" })
    test.near("the energy", sim:evaluate().terms.coulomb, constant * expected, 1e-8)
  end
end)

test.case("six columns need their style, which tells a charge from a molecule", function()
  local text = "Two\n2 atoms\n1 atom types\n0 30 xlo xhi\n0 30 ylo yhi\n0 30 zlo zhi\nAtoms\n1 1 1 0 0 0\n2 1 1 5 0 0\n"
  local system = { topology = files.write("two", text), units = "real", elements = "Na", box = "none" }
  local settings = { ["forcefield.cutoff"] = "none", ["electrostatics.type"] = "direct" }
  test.raises(function() load(system, settings) end, "two:7: .*system.atom_style")
  for style, energy in pairs { charge = COULOMB / 0.5, molecular = 0 } do
    test.near(style, load(simulation.merge(system, { atom_style = style }), settings):evaluate().potential, energy,
              1e-8)
  end
end)

test.case("a damaged or unsupported data file is refused, with its line and the cause", function()
  for _, case in ipairs {
    { "\n5 atoms", "\n6 atoms", ":29: the section Atoms has 5 lines, but the header asks for 6" },
    { "2 extra bond per atom", "3 ellipsoids", ":13: the header line '3 ellipsoids' is not supported" },
    { "0 22 zlo zhi", "", "without the line 'zlo zhi'" }, { "%-3 17", "17 -3", ":14: the upper bound" },
    { "Velocities", "BondBond Coeffs", ":37: the section 'BondBond Coeffs' is not supported" },
    { "# full", "# sphere", ":29: the atom style sphere is not supported" },
    { "# full", "# charge", ":31: .*6 columns" },
    { "lj/cut/coul/long", "lj/charmm/coul/long", ":24: the pair_style lj/charmm/coul/long is not supported" },
    { " # lj/cut/coul/long", "", ":24: .*system.pair_style" },
    { "\n10 7 1", "\n11 7 1", "a second atom has the id 11" },
    { "\n10 7 1", "\n10 7 3", "an atom type from 1 to 2" }, { "4 2 11 40", "4 2 11 41", ":50: no atom has the id 41" },
    { "4 2 11 40", "4 2 11 11", "the atom 11 twice" }, { "2 15.999", "2 nan", ":21: expected a mass" },
    { "2 15.999", "1 15.999", "already has a mass" }, { "40 5 0 0", "2 5 0 0", "already has a velocity" },
    { "2 0.4 3", "2 0.4 3 8", "forcefield.cutoff: .*cut at 0.8 nm" }, { "Impropers.*", "", "no section Impropers" },
    { "1 1 2 3 10 11\n$", "", "cut short" },
  } do
    test.raises(function() load(chain.system(edited(TEXT, case[1], case[2]))) end, case[3])
  end
end)

test.case("settings that a data file does not hold are asked for, and wrong ones are refused", function()
  for key, cause in pairs { units = "'units' is missing", special_bonds = "system.special_bonds",
                            angle_style = "give system.angle_style" } do
    local system = chain.system(TEXT)
    system[key] = nil
    test.raises(function() load(system) end, cause)
  end
  for cause, keys in pairs {
    ["bond_style class2 is not supported"] = { bond_style = "class2" },
    ["name alone; .*forcefield.cutoff"] = { pair_style = "lj/cut 9.0" },
    ["full here, but charge"] = { atom_style = "charge" },
    ["bond type 2 has no coefficients"] = { bond_style = "harmonic", bond_coeff = "1 300 1.4" },
    ["bond_coeff:1: .*at least 2"] = { bond_style = "harmonic", bond_coeff = "* 300" },
    ["weight for its 1%-4 pair"] = { dihedral_style = "charmm", dihedral_coeff = "1 2 1 0 1" },
    ["rest angle of 0 or 180"] = { improper_style = "harmonic", improper_coeff = "1 2 35" },
    ["2 atom types, but 1 elements"] = { elements = "C" }, ["expected amber"] = { special_bonds = "angle yes" },
  } do
    test.raises(function() load(simulation.merge(chain.system(TEXT), keys)) end, cause)
  end
end)

test.case("charges with no pair coefficients draw a warning", function()
  files.write("ions.data", "#\n2 atoms\n1 atom types\n0 20 xlo xhi\n0 20 ylo yhi\n0 20 zlo zhi\n\n" ..
                           "Atoms # charge\n\n1 1 1 0 0 0\n2 1 -1 3 0 0\n")
  files.write("ions.yaml", "system: {topology: ions.data, units: real, elements: [Na]}\nforcefield: {cutoff: 9 A}\n")
  command.orrery("energy ions.yaml", 0, "warning: .*no pair coefficients")
  assert(not select(2, command.orrery("energy ions.yaml system.pair_style=zero", 0)):find("warning"), "it was meant")
end)

--- Writes metal.yaml, for two cells of an alloy.
local function write_metal(tables, constant)
  local crystal = metals.crystal({ 1, 1, 2 }, { 1, 3 }, constant)
  files.write("metal.yaml", ([[
system: {topology: %s, units: metal, elements: [Cu, Al, Ni]}
forcefield: {type: eam, parameters: %s}
integrator: {type: velocity-verlet, timestep: 1 fs}
run: {steps: 2, seed: 1, velocities: 300 K}
outputs:
  - {type: energies, every: 1 steps}
  - {type: trajectory, file: frames.xyz, every: 1 steps, velocities: true, forces: true}
  - {type: trajectory, file: frames.lammpstrj, every: 2 steps, velocities: true, forces: true, atoms: name Ni}
]]):format(metals.write_system(crystal).topology, tables))
  return crystal
end

test.case("a damaged table is refused, and a density past its end gets a warning", function()
  local path = metals.write_tables("fs", 13)[1]
  local text = files.read(path)
  write_metal("table")
  for _, case in ipairs {
    { "Three", "UNITS: real", "table:1: only tables in metal units" },
    { "Ni Al Cu", "Ni Al Au", "no table for atom 1" },
    { "Ni Al Cu", "Ni Al Ni", "two tables for Ni" }, { "\n13 ", "\n3 ", "table:5: expected a count of points" },
    { "\n[^\n]*\n$", "\n", "table:%d+: " }, { "$", "1 2 3\n", "more numbers follow" },
    { "e%+00 ", "e+00, ", "table:7: expected a table's value" }, { " 6\n28 ", " 6 15\n28 ", "table:5: .*eam/he" },
  } do
    files.write("table", edited(text, case[1], case[2]))
    command.orrery("energy metal.yaml", 2, case[3])
  end
  write_metal(path)
  command.orrery("energy metal.yaml forcefield.format=funcfl", 2, "not funcfl")
  command.orrery("energy metal.yaml forcefield.format=setfl", 2, path .. ":%d+: ")
  command.orrery("energy metal.yaml electrostatics.type=reaction-field", 2, "no Coulomb term")
  command.orrery("energy metal.yaml electrostatics.type=pme", 2, "no pair loop")
  assert(not select(2, command.orrery("energy metal.yaml", 0)):find("warning"), "a usual density got a warning")
  write_metal(path, 0.2)
  command.orrery("energy metal.yaml", 0, "warning: .*end of its embedding table")
end)

test.case("frames are written as extended XYZ and as a dump, and XYZ is read back", function()
  local crystal = write_metal(metals.write_tables("setfl")[1])
  command.orrery("run metal.yaml --precision double", 0)
  local force = vector.times(0.1 / metals.EV, metals.sums("setfl", crystal, 3).forces[2])
  local lattice, second = files.read("metal.out/frames.xyz"):match(
    '^8\nLattice="(.-)" Properties=species:S:1:pos:R:3:velo:R:3:forces:R:3:type:I:1 ' ..
    'pbc="T T T" step=0 time=0\nCu.-\nNi(.-) 3\n')
  test.equal("the lattice", lattice, "3.7 0 0 0.37 3.7 0 -0.518 1.11 7.4")
  local dump = files.read("metal.out/frames.lammpstrj")
  local in_xyz, in_dump = command.numbers(second), command.numbers(dump:match(
    "^ITEM: TIMESTEP\n0\nITEM: NUMBER OF ATOMS\n4\nITEM: BOX BOUNDS xy xz yz pp pp pp\n" ..
    "%-0.518 4.07 0.37\n0 4.81 %-0.518\n0 7.4 1.11\n" ..
    "ITEM: ATOMS id type element x y z vx vy vz fx fy fz\n2 3 Ni(.-)\n4 3 Ni.*ITEM: TIMESTEP\n2\n"))
  for k = 1, 3 do
    test.equal("a coordinate", in_dump[k], in_xyz[k])
    test.near("a velocity in A/ps", in_dump[3 + k], 1000 * in_xyz[3 + k], 1e-7)
    test.near("a force in XYZ", in_xyz[6 + k], force[k], 1e-5)
    test.near("a force in the dump", in_dump[6 + k], force[k], 1e-5)
  end

  files.write("again.yaml", files.read("metal.yaml"):gsub("system:.-\n", "system: {coordinates: metal.out/final.xyz}\n")
    :gsub(", velocities: 300 K", "") .. "\n")
  command.orrery("run again.yaml --precision double", 0)
  local last = frames.rows(files.read("metal.out/energy.csv"))[3]
  local first = frames.rows(files.read("again.out/energy.csv"))[1]
  test.near("the potential", first.potential, last.potential, 1e-3)
  test.near("the kinetic energy", first.kinetic, last.kinetic, 1e-4)
end)

test.case("each frame of an XYZ trajectory is evaluated", function()
  local example = command.quote(test.root .. "/examples/melting/run.yaml") .. " 'system.lattice.cells=[4, 4, 4]'"
  command.orrery("run " .. example .. " --output short run.duration=2ps run.seed=1 integrator.timestep=10fs", 0)
  local rows = frames.rows((command.orrery("energy " .. example .. " --trajectory short/trajectory.xyz", 0)))
  test.equal("the second frame's time", rows[2].time, 2)
  test.near("its energy", rows[2].total, frames.rows(files.read("short/energy.csv"))[5].potential, 0.1)
end)

test.finish()
