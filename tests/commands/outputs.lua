-- outputs.lua: the energy table, the trajectory and the final coordinates, read back.
local Cell = require "support.cell"
local command = require "support.command"
local files = require "support.files"
local orrery = require "orrery"
local simulation = require "support.simulation"
local systems = require "support.systems"
local test = require "support.test"
local vector = require "support.vector"

--- Runs 20 steps by command, and returns the stem with the same run loaded here.
local function run_twice(model)
  local stem = command.run_file(model)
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

--- The payloads of a file of Fortran records.
local function records(bytes)
  local list, at = {}, 1
  while at <= #bytes do
    local payload, marker
    payload, marker, at = string.unpack("s4I4", bytes, at)
    test.equal("a record's closing length", marker, #payload)
    list[#list + 1] = payload
  end
  return list
end

local function check_dcd_cell(record, cell)
  local a, cos_gamma, b, cos_beta, cos_alpha, c = string.unpack("dddddd", record)
  test.at_most("the error in the lengths", vector.deviation({ { a, b, c } }, { vector.times(10, cell.lengths) }), 1e-6)
  for k, cosine in ipairs { cos_alpha, cos_beta, cos_gamma } do
    test.near("angle " .. k, math.deg(math.acos(cosine)), cell.angles[k], 1e-6)
  end
end

local function check_trajectory(model)
  local stem, sim = run_twice(model)
  local list = records(files.read(stem .. ".out/trajectory.dcd"))
  local signature, frames, first_step, interval = string.unpack("c4i4i4i4", list[1])
  local timestep, has_cell = string.unpack("fi4", list[1], 41)
  test.equal("the header", table.concat({ signature, frames, first_step, interval, has_cell }, " "),
             model.cell and "CORD 3 0 10 1" or "CORD 3 0 10 0")
  test.near("the time step", timestep * 0.04888821, 0.002, 1e-9)
  test.equal("the atom count", string.unpack("i4", list[3]), #model.kinds)
  test.equal("the count of records", #list, 3 + frames * (3 + has_cell))
  for frame = 1, frames do
    sim:run(10 * (frame - 1) - sim:step())
    local before_x, positions = frame * (3 + has_cell), {}
    if model.cell then check_dcd_cell(list[before_x], model.cell) end
    for atom = 1, #model.kinds do
      positions[atom] = {}
      for k = 1, 3 do positions[atom][k] = 0.1 * string.unpack("f", list[before_x + k], 4 * atom - 3) end
    end
    check_frame(model, positions, sim:positions(), 1e-6)
  end
end

test.case("the trajectory holds whole molecules and the box", function() check_trajectory(solution()) end)

test.case("a trajectory in vacuum has no box", function()
  check_trajectory(simulation.equilibrated(systems.solution()))
end)

test.case("the final coordinates continue the run", function()
  local model = solution()
  local stem, sim = run_twice(model)
  sim:run(20)
  local continued = test.closing(orrery.load(stem .. ".yaml",
    { ["system.coordinates"] = stem .. ".out/final.rst7" }, { output = false }))
  check_frame(model, continued:positions(), sim:positions(), 1e-7)
  local read, written = simulation.snapshot(model, continued), simulation.snapshot(model, sim)
  test.at_most("the error in the box", vector.deviation(read.cell.axes, written.cell.axes), 1e-7)
  test.at_most("the RMS error in the velocities", vector.deviation(read.velocities, written.velocities), 1e-3)
  -- Not the potential energy: PME chooses its mesh anew for the new coordinates.
  test.near("the kinetic energy", continued:energy().kinetic, sim:energy().kinetic, 0.05)
end)

test.finish()
