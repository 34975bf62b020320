-- analysis.lua: the outputs rmsd, rdf, msd and density-profile, on systems whose answers are known.
local Cell = require "support.cell"
local Model = require "support.model"
local command = require "support.command"
local files = require "support.files"
local frames = require "support.frames"
local systems = require "support.systems"
local test = require "support.test"
local vector = require "support.vector"

local FLIGHT = "integrator: {type: leapfrog, timestep: 10 fs}\nmomentum: none\n"
local SKEWED = Cell.new({ 3, 3.3, 3.6 }, { 80, 105, 75 })

--- Runs, and returns the rows of the file of the one output.
local function analyze(model, lines, type, keys)
  local stem = command.run_file(model, ("%s\noutputs: [{type: %s, %s}]"):format(lines, type, keys))
  command.orrery("run " .. stem .. ".yaml", 0)
  return frames.rows(files.read(("%s.out/%s.csv"):format(stem, type)))
end

--- Atoms that feel nothing. `place` gives each one's position and velocity.
local function free_atoms(cell, count, place)
  math.randomseed(1)
  local model = Model.new(cell)
  model.velocities = {}
  for atom = 1, count do
    local position, velocity = place(atom)
    model.velocities[model:add_atom(systems.POINT, 0, position)] = velocity
  end
  return model
end

local function anywhere(cell) return vector.combine(cell.axes, { math.random(), math.random(), math.random() }) end

test.case("a ring that spins, grows and drifts through the box's faces deviates by its growth alone", function()
  math.randomseed(5)
  local axes, radius, spin, growth = vector.random_axes(), 0.2, 2, 0.3
  local model = free_atoms(SKEWED, 13, function(atom)
    local x, y = radius * math.cos(atom * math.pi / 6), radius * math.sin(atom * math.pi / 6)
    if atom == 13 then return vector.times(0.3, axes[3]), { 4, -3, 2 } end
    return vector.plus(vector.combine(axes, { x, y, 0 }), SKEWED.axes[1], atom % 2),
      vector.plus({ 4, -3, 2 }, vector.combine(axes, { growth * x - spin * y, growth * y + spin * x, 0 }))
  end)
  for keys, share in pairs { ["atoms: index 1 to 12"] = 1, ["atoms: index 1 13, fit: index 1 to 12"] = 0.5 } do
    local rows = analyze(model, FLIGHT .. "run: {steps: 100}", "rmsd", "every: 10 steps, " .. keys)
    test.equal("the count of rows", #rows, 11)
    for _, row in ipairs(rows) do
      local scale = math.sqrt((1 + growth * row.time) ^ 2 + (spin * row.time) ^ 2)
      test.near("the RMSD", row.rmsd, (scale - 1) * radius * math.sqrt(share), 2e-6)
    end
  end
end)

test.case("a mirror image is not fitted by a reflection", function()
  local function pyramid(height)
    return free_atoms(nil, 6, function(atom)
      local arm = { 0, 0, 0 }
      arm[(atom + 1) // 2] = (-1) ^ atom * ({ 0.5, 0.4, height })[(atom + 1) // 2]
      return arm, { 0, 0, 0 }
    end)
  end
  local _, mirrored = command.run_file(pyramid(-0.1))
  local rows = analyze(pyramid(0.1), FLIGHT .. "run: {steps: 0}", "rmsd",
                       "atoms: all, reference: " .. mirrored.coordinates)
  test.near("the RMSD", rows[1].rmsd, 0.2 * math.sqrt(2 / 6), 1e-6)
end)

test.case("a cubic lattice has shells of 6, 12, 8 and 6", function()
  local cell = Cell.new(6 * 0.303)
  local model = free_atoms(cell, 216, systems.grid(cell, 6))
  model.velocities = nil
  local rows = analyze(model, FLIGHT .. "run: {steps: 2}", "rdf", "atoms: all, every: 1 steps, bin: 0.01 nm")
  test.equal("the count of bins in half the box", #rows, 90)
  for bin, neighbors in pairs { [30] = 0, [31] = 6, [42] = 6, [43] = 18, [53] = 26, [61] = 32 } do
    test.near("the neighbors within bin " .. bin, rows[bin].neighbors, neighbors, 1e-9)
  end
  test.near("the first peak", rows[31].g, 6 / (4 / 3 * math.pi * (0.31 ^ 3 - 0.3 ^ 3) * 215 / cell.volume), 1e-6)
end)

test.case("the radial distribution counts every pair in a skewed box, and is 1 for a gas", function()
  local model = free_atoms(SKEWED, 400, function() return anywhere(SKEWED), { 0, 0, 0 } end)
  for atom = 1, 399, 2 do
    model.positions[atom + 1] = vector.plus(model.positions[atom], { 0.15, 0, 0 })
    model:add_term("bonds", { atom, atom + 1, k = 1, rest = 0.15 })
  end
  for keys, sets in pairs { ["atoms: all"] = { 400, 1 },
                            ["atoms: index 1 to 250, partners: index 101 to 400"] = { 250, 101 } } do
    local rows = analyze(model, FLIGHT .. "run: {steps: 0}", "rdf", keys .. ", bin: 0.2 nm, within_molecules: false")
    local counts = { 0, 0, 0, 0, 0, 0 }
    for first = 1, sets[1] do
      for second = sets[2], 400 do
        local bin = vector.length(model:separation(first, second)) // 0.2 + 1
        if bin <= 6 and (first + 1) // 2 ~= (second + 1) // 2 then counts[bin] = counts[bin] + 1 end
      end
    end
    local within = 0
    for bin, count in ipairs(counts) do
      within = within + count
      test.near("the neighbors", rows[bin].neighbors, within / sets[1], 1e-6)
      test.near("g", rows[bin].g, 1, 4 * math.sqrt(8 / count)) -- two dimers give up to 8 counts at once
    end
  end
end)

test.case("free atoms move by their speed times the lag, through any number of faces", function()
  local model = free_atoms(SKEWED, 30, function() return anywhere(SKEWED), vector.times(8, vector.normal()) end)
  local rows = analyze(model, FLIGHT .. "run: {steps: 1000}", "msd", "atoms: all, every: 50 steps, lags: 7, origins: 3")
  test.equal("the count of lags", #rows, 7)
  for lag, row in ipairs(rows) do
    test.near("the lag", row.lag, 0.5 * lag, 1e-12)
    test.equal("the count of origins", row.origins, ({ 7, 7, 6, 6, 6, 5, 5 })[lag])
    for k, axis in ipairs { "x", "y", "z" } do
      local squares = 0
      for _, velocity in ipairs(model.velocities) do squares = squares + (velocity[k] * row.lag) ^ 2 / 30 end
      test.near("the ratio along " .. axis, row[axis] / squares, 1, 1e-5)
    end
    test.near("the sum's ratio", row.msd / (row.x + row.y + row.z), 1, 1e-8)
  end
end)

test.case("under a barostat, atoms far from the origin diffuse as Langevin's theory says", function()
  local cell, friction = Cell.new(3), 10
  local model = free_atoms(cell, 100, function() return vector.plus(anywhere(cell), { 300, 300, 300 }), nil end)
  model.velocities = nil
  local rows = analyze(model, ("integrator: {type: langevin, timestep: 10 fs, temperature: 300 K, friction: %g /ps}\n"
    .. "barostat: {type: c-rescale, pressure: 153 bar, tau: 5 ps, compressibility: 0.0065 /bar}\nmomentum: none\n"
    .. "run: {steps: 5000, seed: 1}"):format(friction), "msd", "atoms: all, every: 10 steps, lags: 5, origins: 5")
  for _, row in ipairs(rows) do
    local decay = friction * row.lag
    local expected = 6 * 0.0083144626 * 300 / 39.95 / friction ^ 2 * (decay - 1 + math.exp(-decay))
    test.near("the ratio to theory", row.msd / expected, 1, 4 * math.sqrt(2 / (300 * 50 / (row.lag + 0.1))))
  end
end)

test.case("a slab's densities are found in its slices, and follow it when it is centred", function()
  local model = free_atoms(SKEWED, 400, function(atom)
    return vector.combine(SKEWED.axes, { math.random(), ({ -0.05, 0.05, 0.05, -0.15 })[atom % 4 + 1], math.random() }),
      vector.times(0.1, SKEWED.axes[2])
  end)
  for atom = 1, 400 do model.charges[atom] = ({ 0.002, -0.001, -0.001, 0 })[atom % 4 + 1] end
  local width, per_volume = 1 / vector.length(SKEWED.duals[2]), 10 / SKEWED.volume
  local fixed = analyze(model, FLIGHT .. "run: {steps: 0}", "density-profile", "axis: y, slices: 10")
  local centred = analyze(model, FLIGHT .. "run: {steps: 300}", "density-profile",
                          "axis: y, slices: 10, every: 30 steps, centre: all")
  for slice = 1, 10 do
    local count = ({ [1] = 200, [9] = 100, [10] = 100 })[slice] or 0
    test.near("the place", fixed[slice].y, (slice - 0.5) / 10 * width, 1e-6)
    test.near("the number", fixed[slice].number, count * per_volume, 1e-5)
    test.near("the mass", fixed[slice].mass, count * per_volume * 39.95 / 602.214076, 1e-6)
    test.near("the charge", fixed[slice].charge, (({ [1] = -0.2, [10] = 0.2 })[slice] or 0) * per_volume, 1e-7)
    test.near("the centred place", centred[slice].y, (slice - 5.5) / 10 * width, 1e-6)
    test.near("the centred number", centred[(slice + 4) % 10 + 1].number, count * per_volume, 1e-5)
  end
end)

test.case("an analysis that cannot be made is refused", function()
  for _, case in ipairs {
    { SKEWED, "rdf, atoms: all, range: 2 nm", "half the box" }, { SKEWED, "rdf, atoms: index 1", "no pair" },
    { SKEWED, "rdf, atoms: all, bin: 2 nm", "wider" }, { SKEWED, "rmsd", "atoms" }, { false, "rdf, atoms: all", "box" },
    { false, "density-profile", "box" }, { false, "trajectory, centre: all", "box" },
  } do
    local model = free_atoms(case[1] or nil, 2, function(atom) return { atom, 0, 0 }, { 0, 0, 0 } end)
    local stem = command.run_file(model, FLIGHT .. "outputs: [{type: " .. case[2] .. "}]")
    command.orrery("check " .. stem .. ".yaml", 2, "%.yaml:5", case[3])
  end
end)

test.finish()
