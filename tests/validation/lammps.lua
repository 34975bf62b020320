-- lammps.lua: compares each shipped term with LAMMPS, which must be on the PATH as `lmp`. Run it in an empty folder.
-- LAMMPS works in its unitless `lj` style, so both programs get the same numbers: nm, ps and kJ/mol.
local orrery = require "orrery"

local SKEWED = { { 2.4, 0, 0 }, { 0.4, 2.4, 0 }, { -0.4, 0.8, 2.4 } }
local CUBE = { { 2.4, 0, 0 }, { 0, 2.4, 0 }, { 0, 0, 2.4 } }
local SIDE, SHAKE, TIMESTEP = 6, 0.12, 0.002
local ATOMS, COMPONENTS = SIDE * SIDE * SIDE, { "xx", "yy", "zz", "xy", "xz", "yz" }
local LIMIT = 1e-7
local here = assert(os.getenv("PWD")) .. "/"

local function write(path, lines)
  local file <close> = assert(io.open(path, "w"))
  file:write(table.concat(lines, "\n"), "\n")
  return here .. path
end

local function read_numbers(path, after)
  local file <close> = assert(io.open(path))
  local numbers = {}
  for word in file:read("a"):match(after .. "(.*)"):gmatch("%S+") do numbers[#numbers + 1] = tonumber(word) end
  return numbers
end

--- Odd atoms are Ar, and even ones Kr. A bond joins each Ar to the next atom.
local bonds = {}
for atom = 1, ATOMS, 2 do bonds[#bonds + 1] = { atom, atom + 1 } end

local function curve(r) return 3 * math.exp(-4 * r) * math.cos(9 * r) end
local function curve_force(r) return 4 * curve(r) + 27 * math.exp(-4 * r) * math.sin(9 * r) end
local ours, theirs = { "r (nm),energy (kJ/mol)" }, { "CURVE", "N 1001", "" }
for k = 0, 1000 do
  local r = 0.1 + k / 1000
  ours[#ours + 1] = ("%.17g,%.17g"):format(r, curve(r))
  theirs[#theirs + 1] = ("%d %.17g %.17g %.17g"):format(k + 1, r, curve(r), curve_force(r))
end
local TABLE = write("curve.csv", ours)
write("curve.table", theirs)

local function silicon_like(model, epsilon, sigma, lambda)
  write(model .. ".sw", { ("X X X %.17g %g 1.8 %g 1.2 %.17g 7.049556277 0.6022245584 4 0 0"):format(
    epsilon, sigma, lambda, -1 / 3) })
  return { name = "stillinger-weber " .. model, item = { type = "stillinger-weber", model = model }, cutoff = 0.44,
           scale = sigma / 0.3, lammps = ("pair_style sw; pair_coeff * * %s.sw X X"):format(model) }
end

--- LAMMPS's wall acts within 1.5 nm of a region's surface, so the region is that much larger.
local function wall(name, along, region)
  return { name = "wall, " .. name, box = CUBE, has_no_virial = true,
           item = { type = "wall", parameters = { k = 50, radius = 1, along_y = along[2], along_z = along[3] } },
           lammps = ("region room %s; fix term all wall/region room harmonic 25 1 1.5; fix_modify term energy yes")
             :format(region) }
end

local function field(name, frequency, steps)
  local wave = ("cos(2*PI*%g*%g+0.3)"):format(frequency, steps * TIMESTEP)
  return { name = "electric-field, " .. name, box = CUBE, steps = steps, has_no_virial = true,
           item = { type = "electric-field", parameters = { ex = 3, ez = -7, frequency = frequency, phase = 0.3 },
                    per_type = { Ar = { charge = 1 }, Kr = { charge = -1 } } },
           lammps = ("fix term all efield $(3*%s) 0 $(-7*%s); fix_modify term energy yes"):format(wave, wave) }
end

local CASES = {
  { item = { type = "morse", parameters = { alpha = 15 }, per_type = {
      Ar = { depth = 1, r0 = 0.38 }, Kr = { depth = 4, r0 = 0.42 } } },
    lammps = "pair_style morse 1; pair_coeff 1 1 1 15 0.38; pair_coeff 2 2 4 15 0.42; pair_coeff 1 2 2 15 0.4" },
  { item = { type = "buckingham", parameters = { a = 9e5, rho = 0.027, c6 = 0.006 } },
    lammps = "pair_style buck 1; pair_coeff * * 9e5 0.027 0.006" },
  { item = { type = "mie", parameters = { n = 14.5, m = 7 }, per_type = {
      Ar = { epsilon = 1, sigma = 0.3 }, Kr = { epsilon = 1.5, sigma = 0.34 } } },
    lammps = "pair_style mie/cut 1; pair_modify mix arithmetic; pair_coeff 1 1 1 0.3 14.5 7; " ..
             "pair_coeff 2 2 1.5 0.34 14.5 7" },
  { item = { type = "yukawa", parameters = { a = 20, kappa = 3 } },
    lammps = "pair_style yukawa 3 1; pair_coeff * * 20" },
  { item = { type = "tabulated-pair", parameters = { table = TABLE } },
    lammps = "pair_style table spline 20000; pair_coeff * * curve.table CURVE 1" },
  { item = { type = "fene", parameters = { k = 250, r0 = 0.7 }, per_term = bonds },
    lammps = "bond_style fene; bond_coeff 1 250 0.7 0 0.01" },
  { item = { type = "tabulated-bond", parameters = { table = TABLE }, per_term = bonds },
    lammps = "bond_style table spline 20000; bond_coeff 1 curve.table CURVE" },
  field("static", 0, 0),
  field("oscillating", 7, 20),
  wall("sphere", { 1, 1, 1 }, "sphere 1.2 1.2 1.2 2.5"),
  wall("cylinder", { 1, 1, 0 }, "cylinder z 1.2 1.2 2.5 -99 99"),
  wall("slab", { 1, 0, 0 }, "block -1.3 3.7 -99 99 -99 99"),
  silicon_like("silicon", 2.1683 * 96.48533212331, 0.20951, 21),
  silicon_like("mw", 6.189 * 4.184, 0.23925, 23.15),
}

local function load_shaken_lattice(case)
  local box, scale, edges = case.box or SKEWED, case.scale or 1, {}
  for k = 0, 8 do edges[k + 1] = 10 * scale * box[k // 3 + 1][k % 3 + 1] end
  local lines = { ATOMS, ('Lattice="%s"'):format(table.concat(edges, " ")) }
  math.randomseed(1)
  for site = 0, ATOMS - 1 do
    local at = { 0, 0, 0 }
    for axis, cell in ipairs { site % SIDE, site // SIDE % SIDE, site // SIDE ^ 2 } do
      for k = 1, 3 do at[k] = at[k] + (cell + 0.5) / SIDE * box[axis][k] end
    end
    for k = 1, 3 do at[k] = 10 * scale * (at[k] + SHAKE * (math.random() - 0.5)) end
    lines[#lines + 1] = (site % 2 == 0 and "Ar " or "Kr ") .. table.concat(at, " ")
  end
  return orrery.load({
    system = { coordinates = write("atoms.xyz", lines) },
    forcefield = { cutoff = case.cutoff or 1, vdw_modifier = "none", dispersion_correction = false,
                   terms = { case.item } },
    integrator = { type = "leapfrog", timestep = TIMESTEP }, run = { seed = 1, velocities = 10 },
  }, {}, { output = false, precision = "double" })
end

--- The energy and the six pressures, and the forces as one list of numbers.
local function ask_lammps(case, box, positions)
  local listed = case.item.per_term or {}
  local data = { "", ("%d atoms\n%d bonds\n2 atom types\n1 bond types"):format(ATOMS, #listed),
                 ("0 %.17g xlo xhi\n0 %.17g ylo yhi\n0 %.17g zlo zhi\n%.17g %.17g %.17g xy xz yz\n\nAtoms\n"):format(
                   box[1][1], box[2][2], box[3][3], box[2][1], box[3][1], box[3][2]) }
  for atom, at in ipairs(positions) do
    data[#data + 1] = ("%d 1 %d %d %.17g %.17g %.17g"):format(atom, 2 - atom % 2, atom % 2 * 2 - 1, table.unpack(at))
  end
  for k, bond in ipairs(listed) do
    data[#data + 1] = ("%s%d 1 %d %d"):format(k == 1 and "\nBonds\n\n" or "", k, table.unpack(bond))
  end
  write("atoms.data", data)
  write("in.lammps", {
    "units lj", "atom_style full", "read_data atoms.data", "mass * 1", "special_bonds fene",
    "pair_style zero 1", "pair_coeff * *", (case.lammps:gsub("; ", "\n")),
    "thermo_style custom pe pxx pyy pzz pxy pxz pyz", "thermo_modify norm no", "run 0",
    'print "sums $(pe) $(pxx*vol) $(pyy*vol) $(pzz*vol) $(pxy*vol) $(pxz*vol) $(pyz*vol)" file sums.txt',
    "write_dump all custom forces.txt fx fy fz modify sort id format float %.17g" })
  assert(os.execute("lmp -in in.lammps -screen none"), "LAMMPS failed; see log.lammps")
  return read_numbers("sums.txt", "sums"), read_numbers("forces.txt", "fx fy fz")
end

--- The size of the difference, as a share of the expected size.
local function relative_error(actual, expected)
  local difference, size = 0, 0
  for k, value in ipairs(expected) do difference, size = difference + (actual[k] - value) ^ 2, size + value ^ 2 end
  return math.sqrt(difference / size)
end

local failures = 0
print(("%-28s %14s  %8s %8s %8s"):format("relative errors", "energy, kJ/mol", "energy", "forces", "virial"))
for _, case in ipairs(CASES) do
  local sim <close> = load_shaken_lattice(case)
  if (case.steps or 0) > 0 then sim:run(case.steps) end
  local result, forces, virial = sim:evaluate(), {}, {}
  local sums, expected_forces = ask_lammps(case, sim:box(), sim:positions())
  for atom, force in ipairs(result.forces) do table.move(force, 1, 3, 3 * atom - 2, forces) end
  for k, component in ipairs(COMPONENTS) do virial[k] = result.virial[component] end
  local errors = { relative_error({ result.potential }, { sums[1] }), relative_error(forces, expected_forces),
                   not case.has_no_virial and relative_error(virial, { table.unpack(sums, 2) }) or nil }
  local line = ("%-28s %14.6f "):format(case.name or case.item.type, sums[1])
  for _, value in ipairs(errors) do
    line, failures = line .. (" %8.1e"):format(value), failures + (value <= LIMIT and 0 or 1)
  end
  print(line)
end
assert(failures == 0, ("%d figures are above %g"):format(failures, LIMIT))
