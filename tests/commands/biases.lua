-- biases.lua: the sections `variables` and `biases` in a run file: their defaults, units and mistakes.
local biasing = require "support.biasing"
local command = require "support.command"
local files = require "support.files"
local test = require "support.test"
local vector = require "support.vector"

local model = biasing.model(biasing.SKEWED)

--- Lines 3 to 5, and then the biases from line 7.
local HEAD = [[
variables:
  d: {type: distance, atoms: [5, 38]}
  phi: {type: dihedral, atoms: [1, 5, 8, 10]}
biases:
]]
local TAIL = "\nintegrator: {type: langevin, timestep: 1 fs, temperature: 300 K}\nrun: {steps: 20, seed: 1}\n"

local function run_file(biases) return command.run_file(model, HEAD .. biases .. TAIL) .. ".yaml" end

test.case("`check` fills in the names, and what it prints gives the same energies", function()
  local file = run_file [=[
  - {type: harmonic, variable: d, center: 3 A, k: 2 kcal/mol/A^2}
  - {type: harmonic, variable: {type: angle, atoms: [38, "resid 1", [33, 34]]}, center: 1 rad, k: 0.01 kJ/mol/deg^2}
  - {type: harmonic, variable: {type: coordination, atoms: [38, all], radius: 4 A, cutoff: 7 A}, center: 1, k: 1 kJ/mol}
  - {type: harmonic, variable: {type: expression, value: d^2, unit: nm^2}, center: 20 A^2, k: 30 kJ/mol/nm^4}]=]
  local filled, energies = command.orrery("check " .. file, 0), command.orrery("energy " .. file, 0)
  test.mentions(filled, "name: harmonic_4\n", "name: harmonic_2_angle\n")
  test.equal("the energies", command.orrery("energy " .. files.write("filled.yaml", filled), 0), energies)
  local d = vector.length(model:separation(5, 38))
  test.near("the first energy", command.number(energies, "harmonic"), 836.8 / 2 * (d - 0.3) ^ 2, 1e-4)
  test.near("the last", command.number(energies, "harmonic_4"), 15 * (d ^ 2 - 0.2) ^ 2, 1e-5)
end)

test.case("a schedule that waits takes the rest of the run", function()
  local file = run_file "  - {type: harmonic, variable: d, center: {from: 1 A, to: 2 A, after: 5 fs}, k: 1 kJ/mol/nm^2}"
  test.mentions(command.orrery("check " .. file, 0), "over: 15 steps")
end)

local SPRING = "type: harmonic, center: 1 nm, k: 1 kJ/mol/nm^2, "
local HILLS = "type: metadynamics, height: 1 kJ/mol, bias_factor: 5, "

for _, mistake in ipairs {
  { "type: harmnic", "no bias plugin 'harmnic'; did you mean 'harmonic'" },
  { SPRING .. "variable: dd", "no variable 'dd'; did you mean 'd'" },
  { SPRING .. "variable: [d]", "one variable, not a list" },
  { SPRING .. "variable: phi", "does not convert to rad" },
  { SPRING .. "variable: d, centre: 1 nm", "unknown key 'centre'; did you mean 'center'" },
  { SPRING .. "variable: d, name: phi", "the name 'phi' is taken" },
  { SPRING .. "variable: d, name: potential", "the name 'potential' is taken" },
  { SPRING .. "variable: d, name: torsion", "an energy named 'torsion'" },
  { SPRING .. "variable: d, name: '=1+1'", "cannot be a name" },
  { SPRING .. "variable: {type: collective}", "no variable plugin 'collective'" },
  { SPRING .. "variable: {type: distance, atoms: [1, 2], name: bond}", "an energy named 'bond'" },
  { SPRING .. "variable: {type: distance, atoms: [1, 2, 3]}", "a list of 2" },
  { SPRING .. "variable: {type: distance, atoms: [1, 1]}", "points are the same" },
  { SPRING .. "variable: {type: distance, atoms: [1, 99]}", "99" },
  { SPRING .. "variable: {type: rmsd, atoms: 1}", "at least two atoms" },
  { SPRING .. "variable: {type: expression, value: d * x, unit: nm}", "'x' is no variable" },
  { SPRING .. "variable: {type: expression, value: d, unit: A}", "made of those" },
  { SPRING .. "variable: {type: expression, value: d * t, unit: nm}", "cannot depend on the time" },
  { SPRING .. "variable: {type: expression, value: d + loop, unit: nm, name: loop}", "depends on itself" },
  { "type: harmonic, variable: d, center: 1 nm, k: 1", "needs a unit, such as kJ/mol/nm%^2" },
  { "type: harmonic, variable: d, center: 1 nm, k: -1 kJ/mol/nm^2", "at least 0" },
  { "type: harmonic, center: 1 nm, k: 1 kJ/mol/nm^2", "'variable' is missing" },
  { "type: flat-bottom, variable: d, k: 1 kJ/mol/nm^2", "give lower, upper or both" },
  { "type: flat-bottom, variable: d, lower: 2 nm, upper: 1 nm, k: 1 kJ/mol/nm^2", "above upper" },
  { "type: flat-bottom, variable: phi, upper: 1 rad, k: 1 kJ/mol/rad^2", "needs both lower and upper" },
  { "type: expression, energy: '3'", "uses no variable" },
  { "type: expression, energy: d, parameters: {phi: 1}", "another name" },
  { "type: expression, energy: 'd * s', parameters: [1]", "numbers by name" },
  { HILLS .. "variables: [], width: []", "one to three variables" },
  { HILLS .. "variables: [phi, phi], width: [1 rad, 1 rad]", "listed twice" },
  { HILLS .. "variables: [phi, d], width: 1 rad", "a list of 2" },
  { HILLS .. "variables: d, width: 1 A", "needs a range" },
  { HILLS .. "variables: phi, width: 1 A", "does not convert to rad" },
  { HILLS .. "variables: phi, width: 0.1 rad, grid: {points: 20}", "use at least 126" },
  { HILLS .. "variables: phi, width: 0.1 rad, grid: {from: 0 rad, to: 1 rad}", "one period" },
  { HILLS .. "variables: phi, width: 1e-9 rad", "use wider hills" },
  { HILLS .. "variables: phi, width: 1 rad, file: energy.csv", "another output writes", line = "" },
  { "type: gamd, total_k: 1 mol/kJ", "both of its constants" },
  { "type: amd, boost: dihedral, total_alpha: 1 kJ/mol, total_threshold: 1 kJ/mol", "leaves out the total boost" },
  { "type: gamd}\n  - {type: scaled-md, scale: 0.5", "only one boost", line = ":8:" },
  { "type: nmr, k: 1 kJ/mol/nm^2, restraints: [{atoms: [1, [1, 2]], upper: 1 A}]", "in both groups" },
  { "type: nmr, k: 1 kJ/mol/nm^2, restraints: [{atoms: [1, 2], uper: 1 A}]", "did you mean 'upper'" },
} do
  test.case("refused: " .. mistake[1]:gsub("\n", " "), function()
    command.orrery("check " .. run_file("  - {" .. mistake[1] .. "}"), 2, mistake.line or "yaml:7:", mistake[2])
  end)
end

test.case("the output `variables` needs something to write", function()
  command.orrery("check " .. command.run_file(model, TAIL .. "outputs: [variables]") .. ".yaml", 2, "nothing to write")
end)

test.finish()
