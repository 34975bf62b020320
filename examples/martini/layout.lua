-- layout.lua: prints bilayer.gro, with straight lipids on a grid and layers of water above them.
local EDGE, HEIGHT, STEP = 5.1, 9.2, 0.43 -- nm; STEP is from one bead to the next along z
local LIPIDS_A_SIDE, WATERS_A_SIDE, WATER_LAYERS = 6, 10, 7

-- Each bead's name, its tail (0 or 1), and its steps from the middle of the bilayer.
local BEADS = {
  { "NC3", 0, 6.5 }, { "PO4", 0, 5.5 }, { "GL1", 0, 4.5 }, { "GL2", 1, 4.5 },
  { "C1A", 0, 3.5 }, { "C2A", 0, 2.5 }, { "C3A", 0, 1.5 }, { "C4A", 0, 0.5 },
  { "C1B", 1, 3.5 }, { "C2B", 1, 2.5 }, { "C3B", 1, 1.5 }, { "C4B", 1, 0.5 },
}

local lines, residue = {}, 0

local function add(residue_name, name, x, y, z)
  lines[#lines + 1] = ("%5d%-5s%5s%5d%8.3f%8.3f%8.3f"):format(residue, residue_name, name, #lines + 1, x, y, z)
end

--- Calls `place` for a new residue at each point of a square grid.
local function on_grid(side, place)
  for k = 0, side * side - 1 do
    residue = residue + 1
    place((k // side + 0.25) * EDGE / side, (k % side + 0.25) * EDGE / side)
  end
end

for _, direction in ipairs { 1, -1 } do
  on_grid(LIPIDS_A_SIDE, function(x, y)
    for _, bead in ipairs(BEADS) do
      local aside = 0.35 * bead[2]
      add("DPPC", bead[1], x + aside, y + aside, HEIGHT / 2 + direction * STEP * bead[3])
    end
  end)
end
for layer = 1, WATER_LAYERS do
  local z = (layer - (WATER_LAYERS + 1) / 2) * 0.45 % HEIGHT
  on_grid(WATERS_A_SIDE, function(x, y) add("W", "W", x, y, z) end)
end

print(("A DPPC bilayer\n%d\n%s\n%10.5f%10.5f%10.5f"):format(#lines, table.concat(lines, "\n"), EDGE, EDGE, HEIGHT))
