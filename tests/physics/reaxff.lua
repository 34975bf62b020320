-- reaxff.lua: ReaxFF and charge equilibration, on invented parameters. Every box is skewed, so that the test GPU
-- compiles each kernel once.
local command = require "support.command"
local files = require "support.files"
local orrery = require "orrery"
local reactive = require "support.reactive"
local reference = require "support.reference"
local runs = require "support.runs"
local simulation = require "support.simulation"
local test = require "support.test"
local vector = require "support.vector"

local NO_CHARGES = { ["electrostatics.type"] = "none" }
local TIGHT = { ["electrostatics.type"] = "qeq", ["electrostatics.tolerance"] = test.by_precision(1e-7, 1e-12) }
local EXTENDED = { ["forcefield.parameters"] = files.write("extended.ffield", reactive.extended_parameters()),
                   ["forcefield.lg_dispersion"] = true }
local DYNAMICS = { ["integrator.type"] = "leapfrog", ["integrator.timestep"] = "0.1 fs", ["run.velocities"] = "1000 K" }

--- From LAMMPS of 22 July 2025, by validation/reaxff.lua.
local PLAIN_ENERGIES = { bond = -14171.83434, over_under_coordination = -60.58880497, lone_pair = 336.8346299,
                         angle = 251.3109292, angle_penalty = 176.5394695, three_body_conjugation = -50.58986423,
                         hydrogen_bond = -65.60206297, torsion = 67.53232024, four_body_conjugation = -8.886911893,
                         vdw = 4285.940692, coulomb = -1358.55727, polarization = 678.9936169 }
local EXTENDED_ENERGIES = simulation.merge(PLAIN_ENERGIES, { bond = -14552.91136, vdw = 4258.309488 })

--- In kJ/mol and kJ/mol/nm, where the RMS force is 1e4.
local ROUNDING = test.by_precision({ energy = 0.03, virial = 0.1, force = 1.5 },
                                   { energy = 1e-5, virial = 1e-5, force = 1e-4 })

local function moved(system, move)
  local result = { elements = system.elements, positions = {}, box = system.box and {} }
  for atom, position in ipairs(system.positions) do result.positions[atom] = move(position) end
  for axis, edge in ipairs(system.box or {}) do result.box[axis] = vector.minus(move(edge), move { 0, 0, 0 }) end
  return result
end

local function snapshot(system, sim)
  return { elements = system.elements, positions = sim:positions(), box = sim:box() }
end

test.case("each energy is that of LAMMPS", function()
  for settings, expected in pairs { [{}] = PLAIN_ENERGIES, [EXTENDED] = EXTENDED_ENERGIES } do
    local terms = reactive.load(reactive.mixture(), simulation.merge(TIGHT, settings)):evaluate().terms
    for name, value in pairs(expected) do test.near(name, terms[name], value, ROUNDING.energy) end
  end
end)

test.case("forces and virial are the energy's derivatives", function()
  local system, settings = reactive.mixture(), simulation.merge(NO_CHARGES, EXTENDED)
  local result, exact = reactive.load(system, settings):evaluate(), reactive.load(system, settings, simulation.ON_CPU)
  for atom, start in ipairs(system.positions) do
    local direction = vector.unit { math.sin(5 * atom), math.cos(7 * atom), math.sin(11 * atom) }
    local slope = reference.derivative(function(shift)
      local positions = simulation.merge(system.positions, { [atom] = vector.plus(start, direction, shift) })
      exact:set_positions(positions)
      return exact:evaluate().potential
    end, 2e-6)
    test.near("the force on atom " .. atom, vector.dot(result.forces[atom], direction), -slope, ROUNDING.force + 3e-3)
  end
  for name in pairs(result.virial) do
    local row, column = ("xyz"):find(name:sub(1, 1)), ("xyz"):find(name:sub(2, 2))
    local slope = reference.derivative(function(strain)
      return reactive.load(moved(system, function(r)
        return simulation.merge(r, { [row] = r[row] + strain * r[column] })
      end), settings, simulation.ON_CPU):evaluate().potential
    end, 1e-5)
    test.near("the virial " .. name, result.virial[name], -slope, ROUNDING.virial + 1e-3)
  end
end)

-- An acceptor may not be its own donor's image, so hydrogen bonds are kept shorter than the box.
test.case("a narrow box equals a shifted part of its replica", function()
  local system, settings = reactive.mixture(), simulation.merge(TIGHT, { ["forcefield.hbond_cutoff"] = 0.4 })
  local tiles = test.emulated and { 2, 1, 1 } or { 3, 4, 4 }
  local one, count = reactive.load(system, settings):evaluate(), tiles[1] * tiles[2] * tiles[3]
  local all = reactive.load(moved(system, function(r) return vector.plus(r, { 0.31, -2.2, 0.47 }) end),
                            simulation.merge(settings, { ["system.replicate"] = tiles })):evaluate()
  for name, value in pairs(one.terms) do test.near(name, all.terms[name] / count, value, ROUNDING.energy) end
  for atom, force in ipairs(all.forces) do
    test.at_most("the force's error", vector.length(vector.minus(force, one.forces[(atom - 1) % #one.forces + 1])),
                 2 * ROUNDING.force)
  end
end)

test.long_case("with no box, turning the atoms turns the forces", function()
  local system = reactive.mixture()
  system.box = nil
  math.randomseed(2)
  local axes = vector.random_axes()
  local plain = reactive.load(system, TIGHT):evaluate()
  local turned = reactive.load(moved(system, function(r) return vector.combine(axes, r) end), TIGHT):evaluate()
  test.near("the potential", turned.potential, plain.potential, ROUNDING.energy)
  for atom, force in ipairs(plain.forces) do
    test.at_most("the force's error", vector.length(vector.minus(turned.forces[atom], vector.combine(axes, force))),
                 2 * ROUNDING.force)
  end
end)

test.long_case("straight molecules feel no force across their axes", function()
  local acetylene = { elements = { "H", "C", "C", "H" }, positions = {} }
  for atom, x in ipairs { 0, 0.108, 0.229, 0.335 } do acetylene.positions[atom] = { x, 0, 0 } end
  for _, force in ipairs(reactive.load(acetylene):evaluate().forces) do
    test.at_most("the force across", math.abs(force[2]) + math.abs(force[3]), 1e-3)
  end
end)

test.case("crushed and lopsided boxes outgrow their lists, and have the CPU's forces", function()
  local system = moved(reactive.mixture(), function(r) return vector.times(0.7, r) end)
  local lopsided = { elements = system.elements, positions = system.positions, box = reactive.mixture().box }
  lopsided.box[3][3] = 3
  for _, case in ipairs { system, lopsided } do
    local settings = { electrostatics = { type = "qeq", tolerance = 1e-12 }, ["system.replicate"] = { 2, 1, 1 } }
    local expected = reactive.load(case, settings, simulation.ON_CPU):evaluate()
    local actual = reactive.load(case, settings):evaluate()
    test.at_most("the RMS error", vector.deviation(actual.forces, expected.forces), 2 * ROUNDING.force)
  end
end)

test.case("steps across a remaking of the lists follow the CPU, and their guesses save iterations", function()
  local settings = simulation.merge(DYNAMICS, { ["run.first_step"] = 196, ["neighbors.type"] = "cells",
                                                ["neighbors.skin"] = 0.01 })
  local here = reactive.load(reactive.mixture(), settings)
  local there = reactive.load(reactive.mixture(), settings, simulation.ON_CPU)
  local cold = here:energy()["qeq iterations"]
  here:run(8)
  there:run(8)
  test.near("the potential", here:energy().potential, there:energy().potential, 0.05)
  test.at_most("the iterations with no guess", cold, 12)
  test.at_most("the iterations with one", here:energy()["qeq iterations"], cold / 2)
end)

test.long_case("the energy is kept", function()
  local sim = reactive.load(reactive.mixture(), simulation.merge(DYNAMICS, { ["minimizer.max_steps"] = 40 }))
  sim:minimize()
  local first, series = sim:energy(), simulation.sample(sim, 12, 50)
  for _, total in ipairs(series.total) do test.near("the total", total, first.total, 0.01 * first.kinetic) end
end)

local SQUEEZED = simulation.merge(DYNAMICS, {
  ["integrator.timestep"] = "0.2 fs", ["thermostat.type"] = "v-rescale", ["thermostat.temperature"] = "4000 K",
  ["thermostat.tau"] = "20 fs", ["barostat.type"] = "c-rescale", ["barostat.pressure"] = "1e6 bar",
  ["barostat.tau"] = "0.1 ps", ["barostat.compressibility"] = "1e-6 /bar" })

test.long_case("a hot, shrinking box has the forces of a fresh start, whatever the threads and outputs", function()
  local system, bits = reactive.mixture(), {}
  for threads = 1, 2 do
    local sim = reactive.load(system, simulation.merge(SQUEEZED, TIGHT), { threads = threads })
    local volume = sim:energy().volume
    for _ = 1, threads == 1 and 3 or 1 do
      sim:run(threads == 1 and 170 or 510)
      local aged, fresh = sim:evaluate(), reactive.load(snapshot(system, sim), TIGHT):evaluate()
      test.at_most("the RMS error", vector.deviation(aged.forces, fresh.forces), ROUNDING.force)
    end
    test.at_most("the volume, of the first", sim:energy().volume / volume, 0.5)
    bits[threads] = simulation.bits(sim)
  end
  assert(bits[1] == bits[2], "the threads or the evaluations changed the bits")
end)

test.long_case("a resumed run with trial boxes and a bias has the same bits", function()
  files.write("job.yaml", ([[
system: {coordinates: %s}
forcefield: {type: reaxff, parameters: extended.ffield, lg_dispersion: true}
integrator: {type: langevin, timestep: 0.2 fs, temperature: 2000 K}
barostat: {type: monte-carlo, every: 20 steps, pressure: 50000 bar}
biases: [{type: harmonic, variable: {type: distance, atoms: [1, 2]}, center: 0.15 nm, k: 1e5 kJ/mol/nm^2}]
run: {seed: 3}
outputs:
  - {type: energies, every: 50 steps}
  - {type: species, every: 50 steps}
  - {type: bond-orders, every: 70 steps}
  - {type: charges, every: 90 steps}
]]):format(reactive.write(reactive.mixture())))
  command.shell(runs.line("job", "whole", "run.steps=430"), 0)
  command.shell(runs.line("job", "parts", "run.steps=270"), 0)
  command.shell(runs.line("job", "parts", "run.steps=430"), 0, "at step 200")
  runs.assert_same("parts", "whole")
end)

test.long_case("biased replicas whose lists differ in size move as they do alone, across a swap", function()
  local together, alone = {}, {}
  for k, scale in ipairs { 1, 0.8, 1.2 } do
    local system = moved(reactive.mixture(), function(r) return vector.times(scale, r) end)
    local settings = simulation.merge(DYNAMICS, TIGHT, { biases = { { type = "harmonic", center = 0.1 * k, k = 1e5,
      variable = { type = "distance", atoms = { 1, 2 } } } } })
    together[k], alone[k] = reactive.load(system, settings), reactive.load(system, settings)
  end
  for _ = 1, 2 do
    simulation.run_beside_twins(together, alone, 5)
    local coulomb = together[2]:evaluate().terms.coulomb
    orrery.swap(together[2], together[3])
    orrery.swap(alone[2], alone[3])
    test.near("the swapped Coulomb energy", together[3]:evaluate().terms.coulomb, coulomb, ROUNDING.energy)
  end
end)

--- The energy of given charges, and the slope by each charge, summed over images as the definition says.
local function coulomb_by_definition(system, positions, charges, shielding)
  local energy, potentials = 0, {}
  for i, charge in ipairs(charges) do
    potentials[i] = 0
    for j = 1, #charges do
      for image = 0, 26 do
        local shift = vector.combine(system.box, { image % 3 - 1, image // 3 % 3 - 1, image // 9 - 1 })
        local r = vector.length(vector.plus(vector.minus(positions[j], positions[i]), shift))
        local u = r / 0.7
        if r > 0 and u < 1 then
          local softening = (shielding[system.elements[i]] * shielding[system.elements[j]]) ^ -1.5
          potentials[i] = potentials[i] + charges[j] * (1 - 35 * u ^ 4 + 84 * u ^ 5 - 70 * u ^ 6 + 20 * u ^ 7)
                                          / (r ^ 3 + softening) ^ (1 / 3)
        end
      end
    end
    energy = energy + 33.206371 * 4.184 * charge * potentials[i] / 2
  end
  return energy, potentials
end

test.long_case("beside another force field, qeq levels the electronegativities and gives forces", function()
  local system = { elements = { "Na", "Cl", "Cl", "Na", "Cl" }, box = { { 0.9, 0, 0 }, { 0, 0.8, 0 }, { 0, 0, 1 } },
                   positions = { { 0.1, 0.1, 0.1 }, { 0.35, 0.15, 0.1 }, { 0.8, 0.7, 0.3 }, { 0.5, 0.4, 0.8 },
                                 { 0.2, 0.5, 0.6 } } }
  local CHI, HARDNESS, SHIELDING = { Na = 3, Cl = 8.5 }, { Na = 9, Cl = 12 }, { Na = 4, Cl = 6 }
  files.write("salt.yaml", ([[
system: {coordinates: %s}
forcefield: {cutoff: 0.3 nm, terms: []}
electrostatics:
  type: qeq
  cutoff: 0.7 nm
  net_charge: -1 e
  tolerance: 1e-9
  parameters:
    - {electronegativity: 8.5 eV, hardness: 12 eV, shielding: 0.6 /A}
    - {atoms: element Na, electronegativity: 3 eV, hardness: 9 eV, shielding: 0.4 /A}
integrator: {type: leapfrog, timestep: 1 fs}
run: {steps: 0, seed: 1}
outputs: [{type: charges}]
]]):format(reactive.write(system)))
  command.shell(runs.line("salt", "salt"), 0)
  local charges = { table.unpack(command.numbers(files.read("salt/charges.txt"):match("\n(.*)")), 3) }
  local energy, potentials = coulomb_by_definition(system, system.positions, charges, SHIELDING)
  local result = test.closing(orrery.load("salt.yaml", {}, { output = false })):evaluate()
  local levels, sum = {}, 0
  for atom, element in ipairs(system.elements) do
    levels[atom], sum = CHI[element] + HARDNESS[element] * charges[atom] + 1.44 * potentials[atom], sum + charges[atom]
    test.near("the electronegativity in eV", levels[atom], levels[1], test.by_precision(3e-5, 1e-7))
    local slope = reference.derivative(function(shift)
      local shifted = { [atom] = vector.plus(system.positions[atom], { shift, 0, 0 }) }
      return (coulomb_by_definition(system, simulation.merge(system.positions, shifted), charges, SHIELDING))
    end, 1e-4)
    test.near("the force", result.forces[atom][1], -slope, test.by_precision(5e-3, 1e-5))
  end
  test.near("the net charge", sum, -1, 5e-6)
  test.near("the Coulomb energy", result.terms.coulomb, energy, test.by_precision(2e-3, 1e-6))
end)

test.case("charges that do not converge stop the run", function()
  local sim = reactive.load(reactive.mixture(), simulation.merge(TIGHT, { ["electrostatics.max_iterations"] = 2 }))
  test.raises(function() sim:evaluate() end, "step 0: the charges have not converged after 2 iterations")
end)

test.case("two elements with no bond entry may not meet", function()
  local lacking = files.write("lacking.ffield", (reactive.PARAMETERS:gsub("\n  2  4  150", "\n  2  9  150")))
  local sim = reactive.load(reactive.mixture(), { ["forcefield.parameters"] = lacking })
  test.raises(function() sim:evaluate() end, "lacking.ffield has no bond entry for [HS] and [HS]")
end)

test.finish()
