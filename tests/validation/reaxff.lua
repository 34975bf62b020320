-- reaxff.lua: prints LAMMPS's energies for the systems of physics/reaxff.lua, which stores them, and compares the
-- forces. LAMMPS must be on the PATH as `lmp`. Run it with `tests/run ORRERY cpu double tests/validation/reaxff.lua`.
local command = require "support.command"
local files = require "support.files"
local reactive = require "support.reactive"
local test = require "support.test"
local vector = require "support.vector"

local TYPES = { C = 1, H = 2, O = 3, S = 4 }
--- By their places in LAMMPS's compute.
local TERMS = { "bond", "over_under_coordination", "lone_pair", false, "angle", "angle_penalty",
                "three_body_conjugation", "hydrogen_bond", "torsion", "four_body_conjugation", "vdw", "coulomb", false,
                "polarization" }

local SCRIPT = [[
units real
atom_style charge
read_data data
mass * 1
pair_style reaxff NULL lgvdw %s safezone 4 mincap 500 minhbonds 500
pair_coeff * * ffield C H O S
fix charges all qeq/reaxff 1 0 10 1e-12 reaxff
compute terms all pair reaxff
thermo_style custom step c_terms[*]
thermo_modify format float %%.12g
dump atoms all custom 1 dump fx fy fz
dump_modify atoms sort id format float %%.12g
run 0
]]

local DATA_HEAD = "#\n%d atoms\n4 atom types\n0 %g xlo xhi\n0 %g ylo yhi\n0 %g zlo zhi\n%g %g %g xy xz yz\n\nAtoms\n"

local function write_data(system)
  local a, b, c = table.unpack(system.box)
  local lines = { DATA_HEAD:format(#system.elements, 10 * a[1], 10 * b[2], 10 * c[3], 10 * b[1], 10 * c[1], 10 * c[2]) }
  for atom, position in ipairs(system.positions) do
    lines[atom + 1] = ("%d %d 0 %.12f %.12f %.12f"):format(atom, TYPES[system.elements[atom]],
                                                           table.unpack(vector.times(10, position)))
  end
  files.write("data", table.concat(lines, "\n") .. "\n")
end

for name, parameters in pairs { plain = reactive.PARAMETERS, extended = reactive.extended_parameters() } do
  test.case(name, function()
    local system = reactive.mixture()
    write_data(system)
    files.write("ffield", parameters)
    files.write("in", SCRIPT:format(name == "plain" and "no" or "yes"))
    local theirs = command.numbers(command.shell("lmp -in in -log none", 0):match("c_terms%[14%] *\n([^\n]*)"))
    local ours = reactive.load(system, { ["forcefield.parameters"] = "ffield", ["electrostatics.type"] = "qeq",
      ["forcefield.lg_dispersion"] = name ~= "plain", ["electrostatics.tolerance"] = 1e-12 }):evaluate()
    for k, term in ipairs(TERMS) do
      if term then
        print(("%s = %.10g,"):format(term, 4.184 * theirs[k + 1]))
        test.near(term, ours.terms[term], 4.184 * theirs[k + 1], 1e-5)
      end
    end
    local numbers, forces = command.numbers(files.read("dump"):match("fz\n(.*)")), {}
    for k = 1, #numbers, 3 do forces[#forces + 1] = vector.times(41.84, { table.unpack(numbers, k, k + 2) }) end
    local difference = vector.deviation(ours.forces, forces) / vector.deviation(forces)
    print(("the forces differ by %.2g of their RMS"):format(difference))
    test.at_most("that", difference, 1e-5)
  end)
end

test.finish()
