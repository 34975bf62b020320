-- cell_rescaling.lua: single steps of c-rescale on separate axes, against the equations of Bernetti and Bussi.
local Beads = require "support.beads"
local Cell = require "support.cell"
local reference = require "support.reference"
local simulation = require "support.simulation"
local statistics = require "support.statistics"
local test = require "support.test"

local CELL = Cell.new({ 4, 4.2, 4.4 }, { 80, 105, 70 })
local GAS = Beads.new({ { points = { { 0, 0, 0 } }, links = {} } }, CELL, 2):with { is_ideal = true }
local RESPONSE = 1e-3 * 0.002 / 2 -- compressibility x time step / tau, in /bar

local function coupled(temperature, pressure)
  return simulation.merge(simulation.LANGEVIN, simulation.BAROSTAT, {
    ["barostat.coupling"] = "semi-isotropic", ["barostat.every"] = "1 steps",
    ["barostat.compressibility"] = "1e-3 /bar", ["barostat.pressure"] = pressure .. " bar",
    ["integrator.temperature"] = temperature .. " K", ["integrator.friction"] = "1e-9 /ps",
  })
end

for coupling, squares in pairs { ["semi-isotropic"] = { 5, 5, 64 }, anisotropic = { 9, 1, 64 } } do
  test.long_case(coupling .. " axes follow their own pressures and the surface tension", function()
    local speeds, velocities = { 3, 1, 8 }, {}
    for atom = 1, 8 do velocities[atom] = speeds end
    local sim = GAS:with { velocities = velocities }:load(simulation.merge(coupled(0, 500), {
      ["barostat.coupling"] = coupling, ["barostat.surface_tension"] = "40 mN/m",
    }))
    sim:run(1)
    for axis, square in ipairs(squares) do
      local wanted = axis == 3 and 500 or 500 - 400 / CELL.axes[3][3]
      local factor = math.exp(RESPONSE / 3 * (reference.BAR * 8 * 40 * square / CELL.volume - wanted))
      for row, before in ipairs(CELL.axes) do
        test.near(("component %d of vector %d"):format(axis, row), sim:box()[row][axis], factor * before[axis], 1e-8)
      end
      test.near("velocity component " .. axis, sim:velocities()[1][axis], speeds[axis] / factor, 2e-6)
    end
  end)
end

test.long_case("the noise in area and height has the right sizes, and is independent", function()
  local sim = GAS:load(coupled(300, reference.BAR * 8 * reference.BOLTZMANN * 300 / CELL.volume))
  local areas, heights, volumes, before = {}, {}, {}, sim:box()
  for k = 1, 10000 do
    sim:run(1)
    local box = sim:box()
    local weight = math.sqrt(before[1][1] * before[2][2] * before[3][3] / CELL.volume) -- the variances go as 1 / V
    areas[k], heights[k] = weight * 2 * math.log(box[1][1] / before[1][1]), weight * math.log(box[3][3] / before[3][3])
    volumes[k], before = areas[k] + heights[k], box
  end
  local variance = 2 * RESPONSE * reference.BAR * reference.BOLTZMANN * 300 / CELL.volume
  statistics.agree("the variance of ln area", statistics.variance(areas), 2 / 3 * variance, 0.02)
  statistics.agree("the variance of ln height", statistics.variance(heights), 1 / 3 * variance, 0.02)
  statistics.agree("the variance of ln volume", statistics.variance(volumes), variance, 0.02)
end)

test.finish()
