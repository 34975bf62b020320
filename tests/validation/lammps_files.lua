-- lammps_files.lua: gives the same data files and tables to Orrery and to LAMMPS, which must be on the PATH as `lmp`.
--
--     tests/run build/bin/orrery cpu double tests/validation/lammps_files.lua
local chain = require "support.chain"
local command = require "support.command"
local files = require "support.files"
local metals = require "support.metals"
local orrery = require "orrery"
local test = require "support.test"
local vector = require "support.vector"

--- Both programs work in metal units. `before` and `after` are LAMMPS's commands around read_data.
local function compare(name, run, before, after)
  files.write("in.lammps", ([[
units metal
%s
read_data %s
%s
thermo_style custom pe
dump forces all custom 1 forces.dump id fx fy fz
dump_modify forces sort id format float %%.17g
run 0
print "$(pe:%%.17g)" file energy.txt
]]):format(before, run.system.topology, after))
  command.shell("lmp -in in.lammps -log none", 0)
  local energy, forces = metals.EV * tonumber(files.read("energy.txt")), {}
  for line in files.read("forces.dump"):match("fz\n(.*)"):gmatch("%d+ ([^\n]+)") do
    forces[#forces + 1] = vector.times(10 * metals.EV, command.numbers(line))
  end
  local ours = test.closing(orrery.load(run, nil, { output = false })):evaluate()
  local of_energy = math.abs(ours.potential / energy - 1)
  local of_forces = vector.deviation(ours.forces, forces) / vector.deviation(forces)
  print(("%-28s energy %.0e, forces %.0e"):format(name, of_energy, of_forces))
  test.at_most("the relative difference", of_forces, 1e-9)
  -- LAMMPS holds a funcfl embedding energy still over its last interval, where Orrery's follows the force.
  if name ~= "eam, squeezed" then test.at_most("that of the energy", of_energy, 1e-9) end
end

test.case("bonded styles, with weighted and mixed Lennard-Jones pairs", function()
  for _, style in ipairs(chain.STYLES) do
    local system, before, after = chain.system((chain.text():gsub("/coul/long", "")), style), {}, {}
    system.units, system.special_bonds, system.pair_mixing = "metal", "lj 0 0.001 0.5", "sixthpower"
    for _, kind in ipairs { "bond", "angle", "dihedral", "improper" } do
      before[#before + 1] = ("%s_style %s"):format(kind, system[kind .. "_style"])
      for _, line in ipairs(system[kind .. "_coeff"] or { "*" }) do
        after[#after + 1] = ("%s_coeff %s"):format(kind, line)
      end
    end
    compare(style[1] .. " " .. style[2],
            { system = system, forcefield = { cutoff = 0.9 }, electrostatics = { type = "none" } },
            "atom_style full\npair_style lj/cut 9\npair_modify mix sixthpower\nspecial_bonds lj 0 0.001 0.5\n" ..
            table.concat(before, "\n"), table.concat(after, "\n"))
  end
end)

local NARROW = metals.crystal({ 1, 2, 3 }, { 1, 2, 3, 3, 1 })

test.case("Lennard-Jones in a narrow cell", function()
  local system = metals.write_system(NARROW)
  system.pair_style, system.pair_coeff = "lj/cut", { "* * 0.2 2.3", "1 2* 0.3 2.2" }
  compare("lj/cut", { system = system, forcefield = { cutoff = 1.2 } }, "pair_style lj/cut 12",
          "mass * 1\npair_coeff * * 0.2 2.3\npair_coeff 1 2* 0.3 2.2")
end)

test.case("coarse embedded-atom tables, in a narrow cell and in one squeezed past their end", function()
  for format, style in pairs { funcfl = "eam", setfl = "eam/alloy", fs = "eam/fs" } do
    local paths = metals.write_tables(format, 43)
    local coefficients = format == "funcfl" and
      ("pair_coeff 3 3 %s\npair_coeff 2 2 %s\npair_coeff 1 1 %s"):format(table.unpack(paths))
      or ("pair_coeff * * %s Cu Al Ni"):format(paths[1])
    for name, crystal in pairs { narrow = NARROW, squeezed = metals.crystal({ 1, 2, 2 }, { 1, 2, 3 }, 0.2) } do
      compare(style .. ", " .. name,
              { system = metals.write_system(crystal), forcefield = { type = "eam", parameters = paths } },
              "pair_style " .. style, coefficients)
    end
  end
end)

test.finish()
