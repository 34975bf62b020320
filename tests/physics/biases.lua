-- biases.lua: restraints and metadynamics: energies against their formulas, derivatives, work, and what they sample.
local Cell = require "support.cell"
local Model = require "support.model"
local biasing = require "support.biasing"
local command = require "support.command"
local files = require "support.files"
local reference = require "support.reference"
local runs = require "support.runs"
local simulation = require "support.simulation"
local statistics = require "support.statistics"
local systems = require "support.systems"
local test = require "support.test"
local vector = require "support.vector"

local THERMAL = 0.008314462618153242 * 300
local VARIABLES = {
  d = { type = "distance", atoms = { 5, 38 } },
  phi = { type = "dihedral", atoms = { 1, 5, 8, 10 } }, -- trans, so near the end of its period
  bend = { type = "angle", atoms = { 38, 11, 33 } },
}
local FINE = { ["integrator.timestep"] = "0.5 fs", ["run.velocities"] = "300 K" }
local NEWTON, LANGEVIN = simulation.merge(simulation.LEAPFROG, FINE), simulation.merge(simulation.LANGEVIN, FINE)

local function wrapped(angle) return (angle + math.pi) % (2 * math.pi) - math.pi end

local NOES = {
  { atoms = { { 12, 13, 15 }, { 40, 41 } }, upper = 0.3 },
  { atoms = { "resid 2 and not index 33", 12 }, lower = "0.6 nm", upper = "7 A", k = 300 },
  { atoms = { 38, 43 }, upper = 0.3 },
  { atoms = { 38, 11 }, upper = 0.7 },
}

local function noe_energy(model, first, second, noe, is_mean)
  local sum = 0
  for _, a in ipairs(first) do
    for _, b in ipairs(second) do sum = sum + vector.length(model:separation(a, b)) ^ -6 end
  end
  local r = (is_mean and sum / (#first * #second) or sum) ^ (-1 / 6)
  local excess = math.max(noe.lower - r, r - noe.upper, 0)
  return r - noe.upper > 0.05 and noe.k * 0.05 * (excess - 0.025) or noe.k / 2 * excess ^ 2
end

local function check_restraints(model)
  local settings = { variables = VARIABLES, biases = {
    { type = "harmonic", name = "before", variable = "phi", center = "170 deg", k = "100 kcal/mol/rad^2" },
    { type = "harmonic", name = "beyond", variable = "phi", center = "-160 deg", k = 300 },
    { type = "flat-bottom", name = "floor", variable = "d", lower = "0.9 nm", k = 200 },
    { type = "flat-bottom", name = "roof", variable = "d", lower = "0.1 nm", upper = "0.4 nm", k = 100 },
    { type = "flat-bottom", name = "across", variable = "phi", lower = "150 deg", upper = "-150 deg", k = 100 },
    { type = "flat-bottom", name = "beside", variable = "phi", lower = "-140 deg", upper = "100 deg", k = 100 },
    { type = "expression", energy = "a * sin(bend) * max(d, 0.1)^3 + 20 * cos(2 * phi + 1)",
      parameters = { a = "10 kcal/mol" } },
    { type = "nmr", name = "summed", restraints = NOES, k = 1000 },
    { type = "nmr", name = "averaged", restraints = NOES, k = 1000, averaging = "mean" },
  } }
  local found = biasing.load(model, settings):energy()
  local expected = {
    before = 418.4 / 2 * wrapped(found.phi - math.rad(170)) ^ 2, beyond = 150 * wrapped(found.phi + math.rad(160)) ^ 2,
    floor = 100 * (0.9 - found.d) ^ 2, roof = 50 * (found.d - 0.4) ^ 2,
    across = 0, beside = 50 * wrapped(found.phi + math.rad(140)) ^ 2,
    expression = 41.84 * math.sin(found.bend) * found.d ^ 3 + 20 * math.cos(2 * found.phi + 1),
  }
  for name, is_mean in pairs { summed = false, averaged = true } do
    expected[name] = noe_energy(model, { 12, 13, 15 }, { 40, 41 }, { lower = 0, upper = 0.3, k = 1000 }, is_mean)
      + noe_energy(model, { 34, 35, 36, 37 }, { 12 }, { lower = 0.6, upper = 0.7, k = 300 }, is_mean)
      + noe_energy(model, { 38 }, { 43 }, { lower = 0, upper = 0.3, k = 1000 })
      + noe_energy(model, { 38 }, { 11 }, { lower = 0, upper = 0.7, k = 1000 })
  end
  local total = biasing.load(model):energy().potential
  for name, energy in pairs(expected) do
    test.near("the energy " .. name, found[name], energy, test.by_precision(2e-4, 1e-6))
    total = total + energy
  end
  test.near("the potential", found.potential, total, test.by_precision(1e-3, 1e-5))
  biasing.check_derivatives(model, settings)
end

test.long_case("restraints, in a skewed box whose faces cut the molecules", function()
  check_restraints(biasing.wrapped(biasing.model(biasing.SKEWED)))
end)

test.case("restraints, in vacuum", function() check_restraints(biasing.model()) end)

test.long_case("the minimizer feels a bias", function()
  local sim = biasing.load(biasing.model(), { variables = VARIABLES, ["minimizer.tolerance"] = 1, biases = {
    { type = "harmonic", variable = "phi", center = "100 deg", k = 5000 } } })
  sim:minimize()
  test.near("the dihedral", sim:energy().phi, math.rad(100), 0.01)
end)

local PULLS = {
  { type = "harmonic", name = "pull", variable = "d", k = { from = 1000, to = 3000, over = 300 },
    center = { from = 0.55, to = 0.75, after = 50, over = 200 } },
  { type = "expression", name = "twist", energy = "-500 * t * cos(phi - 2)" },
}

test.long_case("on atoms that stand still, the work is the change of the energy", function()
  local sim = biasing.load(biasing.model(), simulation.merge(NEWTON, {
    variables = VARIABLES, biases = PULLS, ["system.frozen"] = "resid 1 to 3" }))
  local first = sim:energy()
  for _, point in ipairs { { 0, 0.55 }, { 50, 0.55 }, { 51, 0.551 }, { 150, 0.65 }, { 250, 0.75 }, { 400, 0.75 } } do
    local step, center = table.unpack(point)
    sim:run(step - sim:step())
    local now, k = sim:energy(), 1000 + 2000 * math.min(step / 300, 1)
    test.near("the energy", now.pull, k / 2 * (now.d - center) ^ 2, 1e-4)
    test.near("the work", now["pull work"], now.pull - first.pull, 1e-4)
    test.near("the work of the expression", now["twist work"], -500 * 0.0005 * step * math.cos(now.phi - 2), 1e-4)
  end
end)

local function hills(variables, more)
  local widths = { d = 0.05, phi = 0.2, bend = 0.15 }
  local ranges = { d = { from = 0.2, to = 1.2 }, phi = {}, bend = { from = 0, to = math.pi } }
  local bias = { type = "metadynamics", name = "hills", variables = variables, height = 5, every = 10, bias_factor = 6,
                 temperature = 300, width = {}, grid = {} }
  for k, name in ipairs(variables) do bias.width[k], bias.grid[k] = widths[name], ranges[name] end
  return simulation.merge(bias, more)
end

test.long_case("the conserved energy stays so under moving restraints and hills", function()
  local sim = biasing.load(biasing.model(), simulation.merge(NEWTON, {
    ["integrator.timestep"] = "0.25 fs", variables = VARIABLES,
    biases = { PULLS[1], PULLS[2], hills { "d", "phi" } } }))
  sim:minimize()
  local series = simulation.sample(sim, 50, 20)
  for _, name in ipairs { "pull work", "twist work", "hills work" } do
    local values = series[name]
    test.at_most("the least " .. name, 8, math.max(math.max(table.unpack(values)), -math.min(table.unpack(values))))
  end
  for k = 2, 50 do test.near("the conserved energy", series.conserved[k], series.conserved[1], 0.6) end
end)

--- Runs metadynamics, and builds its bias again from the samples of the variables.
local function check_hills(model, variables, steps)
  local bias, folder = hills(variables), files.new_name("hills") .. ".out"
  local settings = simulation.merge(LANGEVIN, { variables = VARIABLES, biases = { bias },
                                                outputs = { { type = "variables", every = 10 } } })
  local sim = biasing.load(model, settings, { output = folder })
  sim:run(steps)
  local last = sim:energy()
  sim:close()

  local samples, work = biasing.samples(folder .. "/variables.dat"), 0
  local function bias_at(place, count)
    local sum = 0
    for n = 1, count do
      local square = 0
      for k, name in ipairs(variables) do
        local apart = place[name] - samples[n][name]
        square = square + ((name == "phi" and wrapped(apart) or apart) / bias.width[k]) ^ 2
      end
      sum = sum + 5 * math.exp(-samples[n].hills / (5 * THERMAL) - square / 2)
    end
    return sum
  end
  test.equal("the number of hills", #samples, steps // 10)
  for n, sample in ipairs(samples) do
    test.near("the interpolated bias", sample.hills, bias_at(sample, n - 1), 0.002 * sample.hills + 1e-9)
    work = work + 5 * math.exp(-sample.hills / (5 * THERMAL))
  end
  test.near("the work", last["hills work"], work, 1e-8)

  local grid, above, below, highest = runs.rows(folder .. "/metadynamics.csv"), 0, 0, 0
  for _, point in ipairs(grid) do
    above, below = above + math.exp(1.2 * point.bias / THERMAL), below + math.exp(0.2 * point.bias / THERMAL)
    highest = math.max(highest, point.bias)
  end
  for n = 1, #grid, 1 + #grid // 3000 do
    test.near("the bias on the grid", grid[n].bias, bias_at(grid[n], #samples), 1e-6)
    test.near("the free energy", grid[n]["free energy"], 1.2 * (highest - grid[n].bias), 1e-7)
  end
  test.near("c(t)", last["hills offset"], THERMAL * math.log(above / below), 1e-6)
end

test.case("metadynamics of one periodic variable", function() check_hills(biasing.model(), { "phi" }, 30) end)

test.long_case("metadynamics of two variables", function()
  check_hills(biasing.wrapped(biasing.model(biasing.SKEWED)), { "phi", "d" }, 200)
end)

test.long_case("the forces of hills in one to three dimensions are the derivatives of their energy", function()
  for _, variables in ipairs { { "d" }, { "bend", "phi" }, { "d", "phi", "bend" } } do
    local model = biasing.model(biasing.SKEWED)
    local biases = { hills(variables, { every = 40 }) }
    local settings = simulation.merge(LANGEVIN, { variables = VARIABLES, biases = biases })
    local sim = biasing.load(model, settings, { precision = "double" })
    sim:run(200)
    model = simulation.snapshot(model, sim)
    for atom, position in ipairs(model.positions) do model.positions[atom] = vector.rounded(position) end
    sim:set_positions(model.positions)
    biasing.check_forces(model, sim:evaluate(), sim)
  end
end)

test.long_case("a variable that leaves the grid stops the run", function()
  local sim = biasing.load(biasing.model(), simulation.merge(NEWTON, { variables = VARIABLES, biases = {
    hills({ "phi", "d" }, { grid = { {}, { from = 0.2, to = 0.6 } } }), PULLS[1] } }))
  test.raises(function() sim:run(1000) end, "'d' has left the grid of 'hills'")
end)

test.long_case("metadynamics finds a double well, and so do its samples once they are reweighted", function()
  local model = Model.new()
  model:add_atom(systems.POINT, 0, { 0, 0, 0 })
  model:add_atom(systems.POINT, 0, { 0.1, 0, 0.2 })
  local function well(z) return 15 * ((z / 0.2) ^ 2 - 1) ^ 2 + 10 * z end
  local sim = simulation.load(model, simulation.merge(simulation.LANGEVIN, {
    ["integrator.timestep"] = "10 fs", outputs = { { type = "variables", every = 50 } },
    variables = { z = { type = "distance", atoms = { 1, 2 }, component = "z" },
                  aside = { type = "distance", atoms = { 1, 2 }, component = "xy" } },
    biases = { { type = "expression", energy = "15 * ((z / 0.2)^2 - 1)^2 + 10 * z + 100 * aside^2" },
               { type = "metadynamics", name = "hills", variables = "z", height = 0.3, width = 0.025, every = 50,
                 bias_factor = 5, grid = { from = -0.5, to = 0.5 } } } }), { output = "well.out" })
  sim:run(1200000)
  sim:close()
  local errors, right, both = {}, 0, 0
  for _, point in ipairs(runs.rows("well.out/metadynamics.csv")) do
    if math.abs(point.z) < 0.26 then errors[#errors + 1] = point["free energy"] - well(point.z) end
    both = both + math.exp(-well(point.z) / THERMAL)
    if point.z > 0 then right = right + math.exp(-well(point.z) / THERMAL) end
  end
  local range = math.max(table.unpack(errors)) - math.min(table.unpack(errors))
  print(("      the error of the free energy spans %.2f kJ/mol"):format(range))
  test.at_most("the range of the free energy's error", range, 0.4 * THERMAL)

  local samples, weights, weights_right = biasing.samples("well.out/variables.dat"), {}, {}
  for n = #samples // 10, #samples do
    local weight = math.exp((samples[n].hills - samples[n].hills_offset) / THERMAL)
    table.insert(weights, weight)
    table.insert(weights_right, samples[n].z > 0 and weight or 0)
  end
  statistics.agree("the mean weight", statistics.mean(weights), 1, 0.04)
  statistics.agree("the weight of the right well", statistics.mean(weights_right), right / both, 0.06)
end)

--- A pair that a spring binds counts as one particle of an ideal gas, if the barostat knows of the spring.
for name, barostat in pairs { ["c-rescale"] = { ["barostat.compressibility"] = "0.01 /bar" },
                              ["monte-carlo"] = { ["barostat.every"] = "5 steps" } } do
  test.long_case("the barostat " .. name .. " feels biases", function()
    local model, springs = Model.new(Cell.new(2.5)), {}
    for place in systems.grid(model.cell, { 4, 2, 2 }) do
      local first = model:add_atom(systems.POINT, 0, place)
      model:add_atom(systems.POINT, 0, vector.plus(place, { 0.1, 0, 0 }))
      springs[#springs + 1] = { type = "harmonic", variable = { type = "distance", atoms = { first, first + 1 } },
                                center = 0, k = 500 }
    end
    local sim = simulation.load(model, simulation.merge(simulation.LANGEVIN, barostat, {
      ["integrator.timestep"] = "10 fs", ["barostat.type"] = name, ["barostat.pressure"] = "40 bar",
      ["barostat.tau"] = name == "c-rescale" and "1 ps" or nil, ["forcefield.cutoff"] = "0.3 nm", biases = springs }))
    sim:run(1000)
    local volumes = simulation.sample(sim, 500, 50).volume
    statistics.agree("the volume", statistics.mean(volumes), 17 * THERMAL * reference.BAR / 40, 0.05)
  end)
end

local STATEFUL = [=[
variables:
  d: {type: distance, atoms: [5, 38]}
  phi: {type: dihedral, atoms: [1, 5, 8, 10]}
  fit: {type: rmsd, atoms: resid 1}
biases:
  - {type: harmonic, name: pull, variable: d, center: {from: 0.55 nm, to: 0.6 nm, over: 0.3 ps}, k: 2000 kJ/mol/nm^2}
  - {type: metadynamics, variables: phi, height: 1 kJ/mol, width: 10 deg, every: 3 steps, bias_factor: none}
  - {type: gamd, dihedral_threshold: 100 kJ/mol, dihedral_k: 0.005 mol/kJ}
  - {type: nmr, restraints: [{atoms: [38, [12, 13]], upper: 0.4 nm}], k: 500 kJ/mol/nm^2}
integrator: {type: langevin, timestep: 1 fs, temperature: 300 K}
run: {seed: 3}
outputs:
  - {type: energies, every: 10 steps}
  - {type: variables, every: 1 step}
]=]

test.long_case("a run that is made longer has the bytes of one that was long, work, hills and samples too", function()
  local stem = command.run_file(biasing.model(biasing.SKEWED), STATEFUL)
  command.shell(runs.line(stem, "whole", "run.steps=1230"), 0)
  for _, steps in ipairs { 0, 217, 400, 1001, 1230 } do
    command.shell(runs.line(stem, "parts", "run.steps=" .. steps), 0)
  end
  runs.assert_same("parts", "whole")
  command.shell((runs.line(stem, "threaded", "run.steps=1230"):gsub("threads 1", "threads 2")), 0)
  runs.assert_same("threaded", "whole")
  local samples, rows = biasing.samples("parts/variables.dat"), runs.rows("parts/energy.csv")
  test.equal("the number of samples", #samples, 1230)
  for _, name in ipairs { "fit", "pull", "pull work", "metadynamics", "metadynamics offset", "gamd total", "nmr" } do
    test.near("the sample of " .. name, samples[1211][name:gsub(" ", "_")], rows[122][name], 1e-6)
  end
end)

test.long_case("steps that are run again, as their pair lists expire, count once", function()
  local stem = command.run_file(biasing.model(biasing.SKEWED), STATEFUL)
  local more = "run.steps=60 system.frozen='index 5 38' neighbors.skin='0.01 nm' neighbors.inner_skin='0.01 nm'"
  command.shell(runs.line(stem, "again", more), 0)
  local samples, rows = biasing.samples("again/variables.dat"), runs.rows("again/energy.csv")
  test.equal("the number of samples", #samples, 60)
  for n, sample in ipairs(samples) do test.near("the time", sample.time, (n - 1) / 1000, 1e-12) end
  test.equal("the number of energies gathered", rows[7]["gamd samples"], 60)
  test.near("the height of all hills", rows[7]["metadynamics work"], 20, 1e-9)
  test.near("the work", rows[7]["pull work"], rows[7].pull - rows[1].pull, 1e-5)
end)

test.long_case("a bias keeps its state by its name, as a script adds, changes and removes others", function()
  local first = simulation.merge(PULLS[1], { name = "first", k = 100 })
  local sim = biasing.load(biasing.model(biasing.SKEWED), simulation.merge(LANGEVIN, {
    variables = VARIABLES, biases = { first, PULLS[1], { type = "gamd" } },
    outputs = { { type = "variables", every = 5 } } }), { output = "changed.out" })
  sim:run(133)
  local before = sim:energy()
  sim:remove_bias "first"
  sim:add_bias(hills { "phi" })
  local after = sim:energy()
  test.at_most("the least work", 0.1, math.abs(before["pull work"] - before["first work"]))
  test.near("the work", after["pull work"], before["pull work"], 1e-9)
  test.equal("the number of energies gathered", after["gamd samples"], 133)
  test.equal("the new bias", after.hills, 0)

  sim:run(24)
  before = sim:energy()
  sim:set { ["biases.hills.height"] = 0, ["biases.gamd.gather_after"] = 160 }
  test.at_most("the least bias of two hills", 5, before.hills)
  test.near("the bias", sim:energy().hills, before.hills, 1e-9)
  sim:run(13)
  test.near("the height of all hills", sim:energy()["hills work"], before["hills work"], 0)
  test.equal("the number of energies gathered anew", sim:energy()["gamd samples"], 10)

  local samples = biasing.samples(sim:file "variables.dat")
  test.equal("the number of samples", #samples, 34)
  for n, sample in ipairs(samples) do
    test.near("the time", sample.time, (n - 1) * 0.0025, 1e-12)
    test.equal("whether the first bias has a column", sample.first ~= nil, n <= 27)
  end
  test.raises(function() sim:set("biases.hills.width", { 0.3 }) end, "hills so far are on other points")
end)

test.finish()
