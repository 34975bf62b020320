-- layout.lua: prints gas.xyz, two parts of hydrogen to one of oxygen on a grid.
local SIDE, SPACING = 4, 3.6 -- molecules along an edge, and A between them
local BOND_LENGTHS = { H = 0.75, O = 1.22 }

math.randomseed(1)
print(2 * SIDE * SIDE * SIDE)
print(('Lattice="E 0 0 0 E 0 0 0 E" Properties=species:S:1:pos:R:3'):gsub("E", SIDE * SPACING) .. "")
for molecule = 0, SIDE * SIDE * SIDE - 1 do
  local element = molecule % 3 == 2 and "O" or "H"
  local height, turn = 2 * math.random() - 1, 2 * math.pi * math.random()
  local across = math.sqrt(1 - height * height)
  for _, side in ipairs { -0.5, 0.5 } do
    local reach = side * BOND_LENGTHS[element]
    print(("%s %.3f %.3f %.3f"):format(element, (molecule % SIDE + 0.5) * SPACING + reach * across * math.cos(turn),
                                       (molecule // SIDE % SIDE + 0.5) * SPACING + reach * across * math.sin(turn),
                                       (molecule // (SIDE * SIDE) + 0.5) * SPACING + reach * height))
  end
end
