-- trajectories.lua: XTC, DCD and NetCDF files, read back here and by `orrery energy --trajectory`.
local Cell = require "support.cell"
local Model = require "support.model"
local command = require "support.command"
local files = require "support.files"
local frames = require "support.frames"
local orrery = require "orrery"
local simulation = require "support.simulation"
local systems = require "support.systems"
local test = require "support.test"
local vector = require "support.vector"

--- How far a position may be off, in nm. XTC rounds each of three numbers to 0.001.
local ROUNDING = { xtc = 0.00087, dcd = 1e-6, nc = 1e-6 }
local BATH = "integrator: {type: leapfrog, timestep: 2 fs}\nthermostat: {type: v-rescale, temperature: 300 K}\n"

local solution = simulation.equilibrated(systems.solution(Cell.new({ 1.5, 1.6, 1.7 }, { 85, 100, 80 }), 4), {}, 300)

--- Writes a run file with these lines, and the outputs t.xtc, t.dcd and t.nc with these keys, then any others.
local function run_file(model, lines, keys, ...)
  local outputs = { ... }
  for format in pairs(ROUNDING) do
    outputs[#outputs + 1] = ("{type: trajectory, file: t.%s, %s}"):format(format, keys)
  end
  table.sort(outputs)
  return (command.run_file(model, ("%s\noutputs: [%s]\n"):format(lines, table.concat(outputs, ", "))))
end

local function run(...)
  local stem = run_file(...)
  command.orrery("run " .. stem .. ".yaml", 0)
  return stem
end

local function load(stem) return test.closing(orrery.load(stem .. ".yaml", {}, { output = false })) end

local function check_images(model, positions, expected, tolerance)
  test.equal("the atom count", #positions, #expected)
  for atom, position in ipairs(positions) do
    test.at_most("the error in atom " .. atom, vector.length(model:between(position, expected[atom])), tolerance)
  end
end

local function count_torn(model, positions)
  local torn = 0
  for _, bond in ipairs(model.bonds) do
    if vector.length(vector.minus(positions[bond[1]], positions[bond[2]])) > bond.rest + 0.05 then torn = torn + 1 end
  end
  return torn
end

local function check_formats(model)
  local stem = run(model, BATH .. "run: {steps: 20, seed: 1}", "every: 10 steps")
  for format, rounding in pairs(ROUNDING) do
    local list, sim = frames.read(stem .. ".out/t." .. format), load(stem)
    test.equal("the count of frames", #list, 3)
    for index, frame in ipairs(list) do
      sim:run(10 * (index - 1) - sim:step())
      test.equal("the step", frame.step or sim:step(), sim:step())
      test.near("the time", frame.time, sim:time(), 1e-8)
      test.equal("whether there is a box", frame.cell ~= nil, model.cell ~= nil)
      if model.cell then test.at_most("the error in the box", vector.deviation(frame.cell.axes, sim:box()), 2e-7) end
      check_images(model, frame.positions, sim:positions(), rounding)
      test.equal("the count of torn bonds", count_torn(model, frame.positions), 0)
    end
  end
end

test.case("each format holds the time, a skewed box and whole molecules, though the input has them torn", function()
  local torn = {}
  for atom, position in ipairs(solution.positions) do
    torn[atom] = vector.rounded(vector.plus(position, solution.cell.axes[atom % 3 + 1], atom % 5 - 2))
  end
  check_formats(solution:with { positions = torn })
end)

test.case("a trajectory in vacuum has no box", function()
  check_formats(simulation.equilibrated(systems.solution(), {}, 100))
end)

test.case("a selection is written alone, which XTC packs from ten atoms on", function()
  for count, xtc_rounding in pairs { [9] = 1e-6, [10] = ROUNDING.xtc } do
    local stem = run(solution, BATH .. "run: {steps: 0, seed: 1}", "atoms: index 3 to " .. 2 + count)
    local sim = load(stem)
    sim:run(0)
    for format, rounding in pairs(ROUNDING) do
      check_images(solution, frames.read(stem .. ".out/t." .. format)[1].positions,
                   { table.unpack(sim:positions(), 3, 2 + count) }, format == "xtc" and xtc_rounding or rounding)
    end
  end
end)

test.case("a centred group of molecules is brought together at the middle of the box", function()
  local stem = run(solution, BATH .. "run: {steps: 0, seed: 1}", "centre: resname CHN")
  local group, positions = load(stem):select("resname CHN"), frames.read(stem .. ".out/t.dcd")[1].positions
  local middle, mean = vector.combine(solution.cell.axes, { 0.5, 0.5, 0.5 }), { 0, 0, 0 }
  local shift = vector.minus(positions[1], solution.positions[1])
  for _, atom in ipairs(group) do
    mean = vector.plus(mean, positions[atom], 1 / #group)
    test.at_most("a departure from the input", vector.deviation({ positions[atom] },
                                                                { vector.plus(solution.positions[atom], shift) }), 1e-4)
  end
  test.at_most("the distance from the middle", vector.deviation({ mean }, { middle }), 1e-6)
  test.equal("the count of torn bonds", count_torn(solution, positions), 0)
  for _, position in ipairs(positions) do
    for _, dual in ipairs(solution.cell.duals) do test.near("a fraction", vector.dot(position, dual), 0.5, 0.57) end
  end
end)

test.case("a chain that is bonded to its own image is cut at one bond, and stays in place", function()
  local model, links = Model.new(Cell.new(2.1)), 14
  for link = 1, links do model:add_atom(systems.POINT, 0, { 0.15 * link, 1, 1 }) end
  for link = 1, links do model:add_term("bonds", { link, link % links + 1, k = 1e4, rest = 0.15 }) end
  local stem = run(model, BATH .. "run: {steps: 1000, seed: 1}", "every: 100 steps")
  for _, frame in ipairs(frames.read(stem .. ".out/t.xtc")) do
    test.equal("the count of torn bonds", count_torn(model, frame.positions), 1)
    for _, position in ipairs(frame.positions) do test.near("x", position[1], 1.05, 2.1) end
  end
end)

test.case("NetCDF holds velocities and forces, and they change no bit of the run", function()
  local lines = BATH .. "run: {steps: 20, seed: 1}"
  local stem = run(solution, lines, "every: 20 steps",
                   "{type: trajectory, file: all.nc, every: 5 steps, atoms: water, velocities: true, forces: true}")
  local frame, sim = frames.read(stem .. ".out/all.nc")[5], load(stem)
  sim:run(20)
  local function of_water(vectors) return { table.unpack(vectors, sim:select("water")[1]) } end
  test.at_most("the error in velocity", vector.deviation(frame.velocities, of_water(sim:velocities())), 1e-6)
  test.at_most("the error in force", vector.deviation(frame.forces, of_water(sim:evaluate().forces)), 1e-3)
  local plain = run(solution, lines, "every: 20 steps")
  assert(files.read(plain .. ".out/final.rst7") == files.read(stem .. ".out/final.rst7"), "the runs differ")
end)

test.case("what a format cannot hold is refused by name", function()
  for keys, pattern in pairs {
    ["file: t.xtc, velocities: true"] = "xtc file cannot hold velocities",
    ["file: t.dcd, forces: true"] = "dcd file cannot hold forces",
    ["file: t.dcd, resolution: 0.01 nm"] = "does not round",
    ["file: t.trr"] = "no trajectory format",
    ["file: t.gro"] = "no trajectory format",
    ["file: frames"] = "no trajectory format",
    ["atoms: resname XYZ"] = "no atoms",
  } do
    local stem = command.run_file(solution, BATH .. "outputs: [{type: trajectory, " .. keys .. "}]")
    command.orrery("check " .. stem .. ".yaml", 2, "%.yaml:5", pattern)
  end
end)

test.case("times stay right across step 2^31, and every file resumes byte for byte", function()
  local first = (1 << 31) - 448
  local lines = "integrator: {type: leapfrog, timestep: 2 fs}\nrun: {first_step: %d, seed: 1, velocities: 300 K}"
  local stem = run_file(systems.atoms(systems.ARGON, 4, 0.38), lines:format(first),
                        "every: 50 steps", "{type: energies, every: 50 steps}",
                        "{type: trajectory, file: each.dcd, every: 1 steps, atoms: index 1}",
                        "{type: coordinates, file: last.gro, every: 300 steps}",
                        "{type: rmsd, atoms: all, every: 50 steps}", "{type: rdf, atoms: all, every: 50 steps}",
                        "{type: msd, atoms: all, every: 10 steps, lags: 30, origins: 4}",
                        "{type: density-profile, every: 50 steps}")
  command.orrery(("run %s.yaml run.steps=720 --output whole"):format(stem), 0)
  for _, steps in ipairs { 170, 390, 590, 720 } do
    command.orrery(("run %s.yaml run.steps=%d --output pieces"):format(stem, steps), 0,
                   steps > 170 and "continuing" or "")
  end
  local names = "t.xtc t.dcd t.nc each.dcd energy.csv last.gro rmsd.csv rdf.csv msd.csv density-profile.csv"
  for name in names:gmatch("%S+") do
    assert(files.read("whole/" .. name) == files.read("pieces/" .. name), name .. " differs")
  end
  for format, tolerance in pairs { xtc = 0.25, dcd = 0.25, nc = 1e-8 } do -- a float's half step, there
    local list = frames.read("pieces/t." .. format)
    test.equal("the count of frames", #list, 15)
    for index, frame in ipairs(list) do
      local step = first + 50 * (index - 1)
      test.near("the time in " .. format, frame.time, 0.002 * step, tolerance)
      if format == "xtc" then test.equal("the step", frame.step, step % (1 << 31)) end
    end
  end
  test.near("the last time, counted from the first frame", frames.read("pieces/each.dcd")[721].time, 1.44, 1e-6)
  test.equal("the last step in energy.csv", frames.rows(files.read("pieces/energy.csv"))[15].step, first + 700)
end)

test.case("no frame is written from a NaN", function()
  local stem = run_file(systems.atoms(systems.ARGON, 4, 0.38), BATH .. "run: {steps: 20, seed: 1}", "every: 1 steps",
                        "{type: trajectory, file: all.nc, every: 1 steps, velocities: true, forces: true}")
  command.orrery(("run %s.yaml 'forcefield.terms=[{type: expression, acts_on: positions, atoms: all, "
    .. "energy: sin(x * 0) + x * sqrt(0.011 - t)}]'"):format(stem), 1, "step 6", "not a number")
  local list = frames.read(stem .. ".out/all.nc")
  test.equal("the count of frames", #list, 6)
  for _, name in ipairs { "positions", "velocities", "forces" } do
    test.at_most("the last " .. name, vector.deviation(list[6][name]), 1e4)
  end
end)

local function evaluate(stem, path, status, ...)
  return command.orrery(("energy %s.yaml --trajectory %s"):format(stem, path), status, ...)
end

test.case("frames have the energies of the run, each in its own box", function()
  local stem = run(solution, BATH .. "barostat: {type: c-rescale, pressure: 3000 bar, tau: 0.5 ps}\n"
    .. "electrostatics: {type: pme, force_error: 0.01 kJ/mol/nm}\nrun: {steps: 200, seed: 1}", "every: 50 steps",
    "{type: energies, every: 50 steps}", "{type: trajectory, file: fine.xtc, every: 50 steps, resolution: 1e-6 nm}")
  local expected = frames.rows(files.read(stem .. ".out/energy.csv"))
  test.at_most("the ratio of volumes", expected[5].volume / expected[1].volume, 0.95)
  for _, name in ipairs { "fine.xtc", "t.dcd", "t.nc" } do
    local text = evaluate(stem, stem .. ".out/" .. name, 0)
    test.mentions(text, "^frame,time %(ps%),total %(kJ/mol%),.*coulomb %(kJ/mol%)")
    test.equal("the count of rows", #frames.rows(text), #expected)
    for index, row in ipairs(frames.rows(text)) do
      row.potential, row.total, expected[index].frame = row.total, nil, index
      for column, value in pairs(row) do
        test.near(column, value, expected[index][column], column == "time" and 0 or 0.05)
      end
    end
  end
end)

--- A spring holds each atom to the origin, so that the energy tells of every coordinate.
local function tethered(positions)
  local model = Model.new()
  for _, position in ipairs(positions) do model:add_atom(systems.POINT, 0, position) end
  local energy = 0
  for _, at in ipairs(positions) do energy = energy + at[1] ^ 2 + 2 * at[2] ^ 2 + 3 * at[3] ^ 2 end
  local stem = command.run_file(model, BATH .. "outputs: [{type: trajectory, resolution: 1e-6 nm}]")
  files.write(stem .. ".yaml", (files.read(stem .. ".yaml"):gsub("cutoff: none",
    "cutoff: none, terms: [{type: expression, acts_on: positions, atoms: all, energy: x^2 + 2*y^2 + 3*z^2}]")))
  return stem, energy
end

test.case("XTC packs ranges of any width", function()
  for _, width in ipairs { 0.001, 0.5, 3, 15, 90 } do
    local positions = {}
    math.randomseed(1)
    for atom = 1, 40 do
      local place = { width * (math.random() - 0.5), width * (math.random() - 0.5), width * (math.random() - 0.5) }
      positions[atom] = atom % 13 > 1 and vector.plus(positions[atom - 1], vector.normal(), 3e-4) or place
    end
    local stem = tethered(positions)
    command.orrery(("run %s.yaml run.steps=0 --precision double"):format(stem), 0)
    local row = frames.rows((evaluate(stem, stem .. ".out/trajectory.xtc --precision double", 0)))[1]
    test.near("the energy", row.total, select(2, tethered(positions)), 2e-5 * math.max(width, 0.002))
  end
end)

test.case("an XTC file from GROMACS, whose scale changes as it goes, is read", function()
  local positions = {}
  for atom = 1, 60 do -- what `gmx trjconv` was given
    local group, member = (atom - 1) // 5, (atom - 1) % 5
    local step = 0.003 * (1 + group) * member
    positions[atom] = { 0.7 * (group % 4) + step, 0.9 * (group // 4) - step, 0.1 * group + 0.002 * member }
  end
  local stem, energy = tethered(positions)
  local row = frames.rows((evaluate(stem, test.root .. "/tests/fuzz/targets/xtc/seeds/gromacs.xtc", 0, "not used")))[1]
  test.near("the time", row.time, 12.5, 0)
  test.near("the energy", row.total, energy, 2e-4)
end)

test.case("DCD is read in either byte order, and with each program's way of writing the box", function()
  local stem, positions = command.run_file(solution), { {}, {}, {} }
  for atom, position in ipairs(solution.positions) do
    for k = 1, 3 do positions[k][atom] = 10 * position[k] end
  end
  local function dcd(order, version, cell)
    local function record(format, ...)
      local payload = (order .. format):pack(...)
      return (order .. "s4I4"):pack(payload, #payload)
    end
    local bytes = record("c4i4i4i4c24fi4c32i4", "CORD", 1, 500, 1, "", 0.002 / 0.04888821, 1, "", version)
      .. record("i4", 0) .. record("i4", #positions[1]) .. record("dddddd", table.unpack(cell))
    for k = 1, 3 do bytes = bytes .. record(("f"):rep(#positions[k]), table.unpack(positions[k])) end
    return files.write("other.dcd", bytes)
  end
  local expected = command.number(command.orrery("energy " .. stem .. ".yaml", 0), "total")
  local cosines = { 15, math.cos(math.rad(80)), 16, math.cos(math.rad(100)), math.cos(math.rad(85)), 17 }
  for _, kind in ipairs { { ">", 24, cosines }, { "<", 24, { 15, 80, 16, 100, 85, 17 } },
                          { "<", 21, { 15, 16, 17, 85, 100, 80 } } } do
    local row = frames.rows((evaluate(stem, dcd(table.unpack(kind)), 0)))[1]
    test.near("the time", row.time, 1, 0)
    test.near("the energy", row.total, expected, 0.02)
  end
  evaluate(stem, dcd("<", 36, cosines), 2, "shape matrix")
  evaluate(stem, dcd("<", 0, cosines), 2, "X%-PLOR")
end)

test.case("a damaged or mismatched trajectory is refused", function()
  local stem = run(solution, BATH .. "run: {steps: 20, seed: 1}", "every: 10 steps")
  local part = run(solution, BATH .. "run: {steps: 0, seed: 1}", "atoms: index 1 to 12")
  for format in pairs(ROUNDING) do
    local bytes = files.read(stem .. ".out/t." .. format)
    evaluate(stem, part .. ".out/t." .. format, 2, "t%." .. format, "12 atoms, but the %a+ has " .. #solution.kinds)
    evaluate(stem, files.write("cut", bytes:sub(1, 30)), 2, "cut: ")
    local text = evaluate(stem, files.write("cut", bytes:sub(1, -2)), 2, "cut: frame 3", "cut short")
    test.equal("the count of rows before the cut", #frames.rows(text), 2)
  end
  local xtc, dcd = files.read(stem .. ".out/t.xtc"), files.read(stem .. ".out/t.dcd")
  evaluate(stem, files.write("bad", xtc:sub(1, 100) .. ("\255"):rep(40) .. xtc:sub(141)), 2, "frame 1", "damaged")
  evaluate(stem, files.write("bad", dcd:sub(1, -9) .. ("f"):pack(0 / 0) .. dcd:sub(-4)), 2, "frame 3", "not a number")
  evaluate(stem, files.write("bad", dcd:sub(1, 200) .. ("d"):pack(5) .. dcd:sub(209)), 2, "frame 1", "twice the cutoff")
  evaluate(stem, files.write("bad", ""), 2, "empty")
  evaluate(stem, stem .. ".yaml", 2, "no known format", "xtc")
  evaluate(stem, "missing.xtc", 2, "cannot open")
  evaluate(stem, stem .. ".out/t.xtc --forces f.txt", 2, "%-%-forces")
end)

test.finish()
