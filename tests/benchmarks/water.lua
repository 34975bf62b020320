-- water.lua: boxes of liquid water of any size and shape, as GROMACS files, tiled from one small equilibrated cube.
local files = require "support.files"
local orrery = require "orrery"

local water = {}

local PER_EDGE, EDGE = 6, 1.8645 -- nm, for 0.997 g/mL
water.TILE_ATOMS = 3 * PER_EDGE * PER_EDGE * PER_EDGE

local TOPOLOGY = [[
[ defaults ]
1 2 yes 0.5 0.8333
[ atomtypes ]
OW 8 15.9994 0 A %s
HW 1 1.008 0 A 0 0
MW 0 0 0 D 0 0
[ moleculetype ]
SOL 2
[ atoms ]
%s
[ settles ]
1 1 0.09572 0.15139
[ system ]
water
[ molecules ]
SOL %d
]]

---TIP3P and TIP4P-Ew, by their sites. They have the same shape.
local MODELS = {
  [3] = { oxygen = "0.315061 0.636386", atoms = [[
1 OW 1 SOL OW 1 -0.834
2 HW 1 SOL HW1 1 0.417
3 HW 1 SOL HW2 1 0.417
[ exclusions ]
1 2 3
2 3]] },
  [4] = { oxygen = "0.316435 0.680946", atoms = [[
1 OW 1 SOL OW 1 0
2 HW 1 SOL HW1 1 0.52422
3 HW 1 SOL HW2 1 0.52422
4 MW 1 SOL MW 1 -1.04844
[ virtual_sites3 ]
4 1 2 3 1 0.106676721 0.106676721
[ exclusions ]
1 2 3 4
2 3 4
3 4]] },
}
local NAMES = { "OW", "HW1", "HW2", "MW" }

---@class benchmarks.Shape
---@field sites? 3|4
---@field is_triclinic? boolean
---@field is_half_empty? boolean

---Shifting a face by whole tiles makes the box triclinic, and leaves every atom its neighbors.
---@param tile orrery.Vector[]
---@param count integer of tiles along an edge
---@param shape benchmarks.Shape
---@return {topology: string, coordinates: string}
local function write(tile, count, shape)
  local sites, lines, molecules = shape.sites or 3, { "water", "" }, 0
  for copy = 0, count * count * count - 1 do
    local x, y, z = EDGE * (copy % count), EDGE * (copy // count % count), EDGE * (copy // (count * count))
    for oxygen = 1, #tile, 3 do
      molecules = molecules + 1
      for site = 1, sites do
        local at = tile[oxygen + (site - 1) % 3] -- the fourth is placed by the run
        lines[#lines + 1] = ("%5dSOL  %5s%5d%8.3f%8.3f%8.3f"):format(molecules % 100000, NAMES[site],
                                                                     (#lines - 1) % 100000, x + at[1], y + at[2],
                                                                     z + at[3])
      end
    end
  end
  local edge, shift = count * EDGE, shape.is_triclinic and count // 2 * EDGE or 0
  lines[2] = tostring(#lines - 2)
  lines[#lines + 1] = ("%f %f %f 0 0 %f 0 %f %f\n"):format(edge, edge, shape.is_half_empty and 2 * edge or edge, shift,
                                                           shift, shift)
  local stem, model = files.new_name("water"), MODELS[sites]
  return { topology = files.write(stem .. ".top", TOPOLOGY:format(model.oxygen, model.atoms, molecules)),
           coordinates = files.write(stem .. ".gro", table.concat(lines, "\n")) }
end

---@return orrery.Vector[]
local function equilibrated_tile()
  local grid, spacing = {}, EDGE / PER_EDGE
  for k = 0, water.TILE_ATOMS // 3 - 1 do
    local x, y, z = spacing * (k % PER_EDGE), spacing * (k // PER_EDGE % PER_EDGE), spacing * (k // PER_EDGE ^ 2)
    local turn = k % 2 == 0 and 1 or -1
    table.move({ { x, y, z }, { x + 0.0757, y + turn * 0.0586, z }, { x - 0.0757, y + turn * 0.0586, z } }, 1, 3,
               #grid + 1, grid)
  end
  local sim <close> = orrery.load({
    system = write(grid, 1, {}),
    forcefield = { preset = "amber", cutoff = 0.7 },
    integrator = { type = "langevin", timestep = "4 fs", temperature = 300, friction = 10 },
    run = { seed = 1 },
  }, {}, { device = "cpu", threads = 1, output = false })
  sim:run(600)
  return sim:positions()
end

local tile

---@param count integer of tiles along an edge
---@param shape benchmarks.Shape
---@return {topology: string, coordinates: string}
function water.box(count, shape)
  tile = tile or equilibrated_tile()
  return write(tile, count, shape)
end

return water
