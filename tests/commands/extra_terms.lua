-- extra_terms.lua: the files and the mistakes that come with forcefield.terms.
local command = require "support.command"
local files = require "support.files"
local test = require "support.test"

local SPACING = 0.4

--- Writes a simple cubic lattice in which Ar and Kr take turns.
local function lattice(edge)
  local step, side = 10 * SPACING, 10 * SPACING * edge
  local lines = { edge * edge * edge, ('Lattice="%g 0 0 0 %g 0 0 0 %g"'):format(side, side, side) }
  for k = 0, edge * edge * edge - 1 do
    lines[k + 3] = ("%s %g %g %g"):format(k % 2 == 0 and "Ar" or "Kr", k % edge * step, k // edge % edge * step,
                                          k // edge // edge * step)
  end
  return files.write(edge .. ".xyz", table.concat(lines, "\n") .. "\n")
end

--- Writes a run file whose fifth line is `item`.
local function run_file(item, more, edge)
  return files.write(files.new_name("job") .. ".yaml", ([[
system: {coordinates: %s}
forcefield:
  cutoff: 0.45 nm
  terms:
    - %s
%s]]):format(lattice(edge or 4), item, more or "  vdw_modifier: none\n"))
end

local function energy(item) return command.number(command.orrery("energy " .. run_file(item), 0), "total") end

local function refused(item, ...) command.orrery("check " .. run_file(item), 2, ...) end

test.case("Lennard-Jones needs no topology, and takes either form", function()
  local expected = 3 * 64 * 4 * ((0.35 / SPACING) ^ 12 - (0.35 / SPACING) ^ 6)
  test.near("by sigma", energy("{type: lennard-jones, parameters: {sigma: 3.5 A, epsilon: 1 kJ/mol}}"), expected, 1e-3)
  test.near("by c6", energy(("{type: lennard-jones, parameters: {c12: %.12g kJ nm^12/mol, c6: %.12g kJ nm^6/mol}}")
    :format(4 * 0.35 ^ 12, 4 * 0.35 ^ 6)), expected, 1e-3)
  refused("{type: lennard-jones, parameters: {sigma: 3 A, c6: 1 kJ nm^6/mol}}", "c6 and sigma", "keep to one")
end)

test.case("a value beside `type` is pointed to `parameters`", function()
  refused("{type: morse, depth: 1 kJ/mol}", ":5: ", "parameters: {depth: ")
  refused("{type: lennard-jones, sigma: 3 A}", "parameters: {sigma: ")
end)

test.case("CSV files read as the inline values do, however they were saved", function()
  local expected = energy("{type: yukawa, per_type: {Ar: {a: 1.5 kJ nm/mol, kappa: 2 /nm}, "
    .. "Kr: {a: 6 kJ nm/mol, kappa: 3 /nm}, Kr Ar: {a: 0.25 kJ nm/mol}}}")
  for _, text in ipairs {
    "type1,type2,a (kJ nm/mol),kappa (/A)\nAr,,1.5,0.2\nKr,,6,0.3\nAr,Kr,0.25,\nXe,,1,1\n",
    "\239\187\191Fit of May;;;\r\n;;;\r\nType1;Type2;A [kJ nm/mol];Kappa [/nm]\r\nAr;;1,5;2\r\nKr;;6;3\r\nAr;Kr;0,25;",
    '# fit\ntype1\ttype2\ta\tkappa (/nm)\n"Ar"\t\t15 kJ A/mol\t2\nKr\t\t6 kJ nm/mol\t3\nAr\tKr\t0.25 kJ nm/mol\t\n\n',
  } do
    test.equal("the energy", energy("{type: yukawa, per_type: " .. files.write("types.csv", text) .. "}"), expected)
  end
end)

test.case("atoms and terms from CSV files", function()
  files.write("atoms.csv", "atom,charge (e)\n2,3\n")
  local field = "{type: electric-field, parameters: {ex: 1 kJ/mol/nm/e}, per_atom: %s}"
  test.equal("the field's energy", energy(field:format("atoms.csv")),
             energy(field:format("[{atoms: [2], charge: 3 e}]")))
  files.write("bonds.csv", "atom1,atom2,k (kJ/mol/nm^2),comment\n1,2,100,first\n4,3,300,\n")
  local bonds = "{type: harmonic-bond, parameters: {r0: 0.3 nm}, per_term: bonds.csv}"
  test.near("the bonds' energy", energy(bonds), 2, 1e-4)
end)

test.case("a faulty CSV file is refused at its line", function()
  for text, cause in pairs {
    ["type,a,kappa (/nm)\nAr,1,2\n"] = "bad.csv:2:.*name it in the header",
    ["type,a (nm),kappa (/nm)\nAr,1,2\n"] = "bad.csv:2:.*wrong unit",
    ["type,a (kJ nm/mol),kapa (/nm)\nAr,1,2\n"] = "bad.csv:1:.*did you mean 'kappa'",
    ["type,a (kJ nm/mol),kappa (/nm)\nAr,1,2\nKr,1"] = "bad.csv:3: this row has 2 cells",
    ["type,a (kJ nm/mol),kappa (/nm)\nAr,1,2\nAr,1,2\n"] = "bad.csv:3:.*had their values before",
    ["type,a (kJ nm/mol),kappa (/nm)\nAr,1,-2\n"] = "bad.csv:2: kappa must be at least 0",
    ['type,a (kJ nm/mol),kappa (/nm)\nAr,"1,500",2\n'] = "bad.csv:2:.*two ways",
    ["type,a (kJ nm/mol),kappa (/nm)\nAR,1,2\n"] = "bad.csv: no atom has the type 'AR'",
    ["a (kJ nm/mol),type\n#DIV/0!,Ar\n"] = "bad.csv:2:.*not a finite number",
    ["1,2,3\n"] = "bad.csv:1: expected a header",
  } do
    refused("{type: yukawa, per_type: " .. files.write("bad.csv", text) .. "}", cause)
  end
  files.write("short.csv", "r (nm),energy (eV)\n0.1,3\n0.2,2\n0.3,1\n0.4,0\n")
  refused("{type: tabulated-pair, parameters: {table: short.csv}}", "short.csv:5: the table ends at 0.4 nm")
end)

test.case("a faulty item is refused at its line", function()
  local yukawa = "{type: yukawa, parameters: {a: 1 kJ nm/mol, kappa: 0 /nm}, %s}"
  for keys, cause in pairs {
    ["cutoff: 1 nm"] = "cannot reach beyond",
    ["name: total"] = "already have 'total'",
    ["replaces: vdw"] = "has no term",
    ["per_term: [[1, 2]]"] = "unknown key 'per_term'",
    ["per_type: {Xe: {}}"] = "no atom has the type 'Xe'",
    ["per_type: {Ar: {a: -1 kJ nm/mol}}"] = "opposite signs",
    ["per_type: {Ar: {a: 2 kJ nm/mol}}, mixing: {a: none}"] = "differ",
    ["vdw_modifier: force-switch"] = "needs a switch_distance",
    ["switch_distance: 0.3 nm"] = "needs vdw_modifier",
    ["dispersion_correction: true"] = "can have no tail",
    ["between: [all]"] = "two selections",
  } do
    refused(yukawa:format(keys), "yaml:5:", cause)
  end
  refused("{type: yukawa, per_type: {Ar: {a: 1 kJ nm/mol, kappa: 0 /nm}}}", "yaml:5:", "a has no value.*of type Kr")
  refused("{type: mie, parameters: {epsilon: 1 eV, sigma: 1 A, n: 6}}", "cannot take the parameters")
  refused("{type: fene, per_term: [[1, 65]]}", "there is no atom 65")
  refused("{type: fene}", "no unconstrained bond")
end)

test.case("too many distinct atoms are refused", function()
  local lines = { "atom,a (kJ nm/mol)" }
  for atom = 1, 2100 do lines[atom + 1] = atom .. "," .. atom end
  files.write("many.csv", table.concat(lines, "\n"))
  local item = "{type: yukawa, parameters: {a: 0 kJ nm/mol, kappa: 1 /nm}, per_atom: many.csv}"
  command.orrery("check " .. run_file(item, nil, 14), 2, "at most 2048")
end)

test.case("an added bond takes part in the time-step check, with or without a rest length", function()
  local dynamics = "integrator: {type: leapfrog, timestep: 10 fs}\nrun: {steps: 1, velocities: 1 K}\n"
  for _, keys in ipairs { "harmonic-bond, parameters: {k: %g kJ/mol/nm^2, r0: 0.4 nm}",
                          "fene, parameters: {k: %g kJ/mol/nm^2, r0: 0.6 nm}" } do
    local item = "{type: " .. keys .. ", per_term: [[1, 2]]}"
    command.orrery("check " .. run_file(item:format(1e5), dynamics), 0)
    command.orrery("check " .. run_file(item:format(2e6), dynamics), 2, "the bond of atom 1", "period of 23.1 fs")
  end
end)

test.case("the help gives a term's parameters", function()
  test.mentions(command.orrery("plugins morse", 0), "depth: number in kJ/mol", "Depth of the well", "geometric")
end)

test.finish()
