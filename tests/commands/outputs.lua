-- outputs.lua: the energy table and the snapshots, read back.
local Cell = require "support.cell"
local command = require "support.command"
local files = require "support.files"
local orrery = require "orrery"
local simulation = require "support.simulation"
local systems = require "support.systems"
local test = require "support.test"
local vector = require "support.vector"

--- Runs 20 steps by command, and returns the stem with the same run loaded here.
local function run_twice(model, rest)
  local stem = command.run_file(model, rest)
  command.orrery("run " .. stem .. ".yaml", 0)
  return stem, test.closing(orrery.load(stem .. ".yaml", {}, { output = false }))
end

local function solution()
  return simulation.equilibrated(systems.solution(Cell.new({ 1.5, 1.6, 1.7 }, { 85, 100, 80 }), 4))
end

--- Each atom must be an image of the expected one, and no bond may cross the boundary.
local function check_frame(model, positions, expected, tolerance)
  test.equal("the atom count", #positions, #expected)
  for atom, position in ipairs(positions) do
    test.at_most("the error in atom " .. atom, vector.length(model:between(position, expected[atom])), tolerance)
  end
  for _, bond in ipairs(model.bonds) do
    test.near("a bond's length", vector.length(vector.minus(positions[bond[1]], positions[bond[2]])), bond.rest, 0.03)
  end
end

test.case("energy.csv has its header, and a row at step 0 and at each interval", function()
  local stem, sim = run_twice(solution())
  local next_line = files.read(stem .. ".out/energy.csv"):gmatch("(.-)\n")
  local header = next_line()
  test.mentions(header, "^step,time %(ps%),total %(kJ/mol%),potential %(kJ/mol%),kinetic %(kJ/mol%),temperature %(K%),"
    .. "pressure %(bar%),volume %(nm^3%),density %(g/mL%),", "bond", "angle", "torsion", "vdw", "coulomb")
  for step = 0, 20, 5 do
    sim:run(step - sim:step())
    local row, column = command.numbers(next_line()), 0
    local expected = simulation.merge(sim:energy(), sim:evaluate().terms, { step = step, time = 0.002 * step })
    for name in header:gmatch("([^, ]+)[^,]*") do
      column = column + 1
      test.near(name, row[column], expected[name], 1e-6)
    end
    test.equal("the count of cells", #row, column)
  end
  test.equal("a further row", next_line(), nil)
end)

test.case("each kind of snapshot continues the run", function()
  local model = solution()
  local stem, sim = run_twice(model, command.DYNAMICS .. [[
  - {type: coordinates}
  - {type: coordinates, file: final.gro}
  - {type: coordinates, file: final.pdb, every: 15 steps}
]])
  sim:run(20)
  local written = simulation.snapshot(model, sim)
  for format, errors in pairs { rst7 = { 1e-7, 1e-7 }, gro = { 8.7e-4, 1e-5 }, pdb = { 8.7e-5, 3e-4 } } do
    local continued = test.closing(orrery.load(stem .. ".yaml",
      { ["system.coordinates"] = stem .. ".out/final." .. format }, { output = false }))
    check_frame(model, continued:positions(), sim:positions(), errors[1])
    local read = simulation.snapshot(model, continued)
    test.at_most("the error in the box", vector.deviation(read.cell.axes, written.cell.axes), errors[2])
    if format == "rst7" then
      test.at_most("the RMS error in the velocities", vector.deviation(read.velocities, written.velocities), 1e-3)
      -- Not the potential energy: PME chooses its mesh anew for the new coordinates.
      test.near("the kinetic energy", continued:energy().kinetic, sim:energy().kinetic, 0.05)
    end
  end
  local line = files.read(stem .. ".out/final.gro"):match("\n.-\n(.-)\n")
  test.equal("the first atom's names", line:sub(1, 20), "    1CHN      C    1")
  test.at_most("the error in its velocity",
               vector.deviation({ command.numbers(line:sub(45)) }, { written.velocities[1] }), 1e-4)
  test.mentions(files.read(stem .. ".out/final.pdb"),
                "\nATOM      1  C   CHN     1    " .. ("."):rep(24) .. "  1.00  0.00 + C\n",
                "\nTER\nATOM     23 NA    NA     3 .-Na\nTER\n")
end)

test.case("snapshots of more than 99,999 atoms keep their columns", function()
  local terms = "forcefield: {cutoff: 0.3 nm, terms: [{type: lennard-jones, "
    .. "parameters: {sigma: 0.3 nm, epsilon: 1 kJ/mol}}]}\n"
  files.write("large.yaml", "system: {lattice: {type: sc, species: Ar, constant: 0.4 nm, cells: [47, 47, 47]}}\n"
    .. terms .. "run: {steps: 0}\noutputs: [{type: coordinates, file: a.gro}, {type: coordinates, file: a.pdb}]")
  command.orrery("run large.yaml", 0)
  for format, last in pairs { gro = "\n 3823Ar      Ar 3823  18.%d+  18.%d+  18.%d+\n  18.80000",
                              pdb = "\nATOM   3823 Ar    Ar  3823 +18%d%." } do
    test.mentions(files.read("large.out/a." .. format):sub(-200), last)
    files.write("again.yaml", ("system: {coordinates: large.out/a.%s, types: {Ar: {mass: 40 u}}}\n%s"):format(
      format, terms))
    test.equal("the atom count", command.number(command.orrery("energy again.yaml", 0), "atoms"), 47 ^ 3)
  end
end)

test.case("a snapshot that cannot be written whole leaves the one before", function()
  local stem = command.run_file(solution(), "run: {steps: 0}")
  local script = ("local sim = require('orrery').load('%s.yaml')\nsim:minimize()\n"):format(stem)
    .. "local file = io.open('late.out/final.rst7', 'w') file:write('earlier') file:close()\n"
    .. "os.execute('ln -s /dev/full late.out/final.rst7.partial')\n"
  command.orrery("run " .. files.write("late.lua", script), 1, "cannot write late.out/final.rst7: No space")
  test.equal("the file", files.read("late.out/final.rst7"), "earlier")
  assert(not files.exists("late.out/final.rst7.partial"), "the temporary file is left")
end)

test.case("a GROMACS system ends with a gro file", function()
  local settings = command.orrery("check " .. command.quote(test.root .. "/examples/martini/run.yaml"), 0)
  test.mentions(settings, "final%.gro")
  assert(not settings:find("rst7"), settings)
end)

test.finish()
