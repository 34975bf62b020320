-- amber.lua: what the sections of a prmtop mean, and AMBER's restarts as text and as NetCDF.
local Cell = require "support.cell"
local Model = require "support.model"
local amber = require "support.amber"
local charmm = require "support.charmm"
local command = require "support.command"
local files = require "support.files"
local orrery = require "orrery"
local prmtop = require "support.prmtop"
local reference = require "support.reference"
local simulation = require "support.simulation"
local test = require "support.test"
local vector = require "support.vector"

local KCAL = charmm.KCAL
local CARBON = { name = "C", element = 6, mass = 12.011, sigma = 0.3, epsilon = 0.4 }
local OXYGEN = { name = "O", element = 8, mass = 16.0, sigma = 0.3, epsilon = 0 }
local HYDROGEN = { name = "H", element = 1, mass = 1.008, sigma = 0.1, epsilon = 0 }
local POINT = { name = "EP", element = 0, mass = 0.0, sigma = 0.1, epsilon = 0 }
local DRUDE = { name = "DR", element = -1, mass = 8.0, sigma = 0.1, epsilon = 0 }
local PLACES = { { 0, 0, 0 }, { 0.15, 0.01, 0 }, { 0.21, 0.14, 0.02 }, { 0.35, 0.15, 0.09 }, { 0.41, 0.29, 0.12 } }

local function chain(count, cell)
  local model = Model.new(cell)
  for atom = 1, count do model:add_atom(CARBON, ({ 0.3, -0.2, 0.1, -0.4, 0.2 })[atom], PLACES[atom]) end
  for atom = 2, count do model:add_term("bonds", { atom - 1, atom, k = 2e5, rest = 0.15 }) end
  for atom = 4, count do
    model:add_term("torsions", { atom - 3, atom - 2, atom - 1, atom, k = 2, n = 3, phase = 0.4, scee = 1.2, scnb = 2 })
  end
  return model
end

local function load(model, topology, coordinates)
  local system = amber.write(model)
  files.write(system.topology, topology or amber.topology(model))
  files.write(system.coordinates, coordinates or amber.restart(model))
  return test.closing(orrery.load({ system = system }, simulation.FLEXIBLE, { output = false, precision = "double" }))
end

local function expect_terms(sim, terms)
  local actual = sim:evaluate().terms
  for name, energy in pairs(terms) do test.near("the " .. name .. " energy", actual[name] or 0, energy, 1e-6) end
end

local function expect_vectors(what, actual, expected)
  test.at_most("the error of " .. what, select(2, vector.deviation(actual, expected)), 1e-7)
end

test.case("absent SCEE and SCNB are 1.2 and 2, and fields may touch", function()
  local model = chain(5)
  local text = prmtop.without(amber.topology(model), "SC.._SCALE_FACTOR")
  text = prmtop.without(text, "ATOM_TYPE_INDEX") .. "%FLAG ATOM_TYPE_INDEX\n%COMMENT 7 7\n%FORMAT(3I1)\n111\n11\n"
  expect_terms(load(model, text), reference.evaluate(model).terms)
end)

test.case("a negative third or fourth index leaves the torsion and no 1-4 pair, so SCEE may be 0", function()
  local model = chain(4)
  model.torsions[1].scee, model.torsions[1].scnb = nil, nil
  for _, row in ipairs { { 0, 3, -6, 9, 1 }, { 0, 3, 6, -9, 1 } } do
    local text = prmtop.with(amber.topology(model), { { "DIHEDRALS_WITHOUT_HYDROGEN", table.unpack(row) } })
    expect_terms(load(model, text), simulation.merge({ vdw = 0, coulomb = 0 }, reference.evaluate(model).terms))
  end
end)

test.case("a negative pair index is a 10-12 term, which must be zero", function()
  local model = chain(5)
  local text = amber.topology(model):gsub("       1       0\n", "       1       1\n", 1) -- NPHB
  local function with_depth(depth)
    return prmtop.with(text, { { "NONBONDED_PARM_INDEX", -1 }, { "HBOND_ACOEF", 0.0 }, { "HBOND_BCOEF", depth } })
  end
  expect_terms(load(model, with_depth(0.0)), { vdw = 0 })
  test.raises(function() load(model, with_depth(5.0)) end, "HBOND_BCOEF", "10%-12")
end)

local PHI, PSI = charmm.measure(table.unpack(PLACES, 1, 4)), charmm.measure(table.unpack(PLACES, 2, 5))

test.case("CMAP is read in both spellings, and only whole", function()
  local model = chain(5)
  for _, prefix in ipairs { "CMAP_", "CHARMM_CMAP_" } do
    local sections = { { prefix .. "COUNT", 1, 2 }, { prefix .. "RESOLUTION", 4, 6 },
                       { prefix .. "PARAMETER_01", table.unpack(charmm.grid(4)) },
                       { prefix .. "PARAMETER_02", table.unpack(charmm.grid(6)) },
                       { prefix .. "INDEX", 1, 2, 3, 4, 5, 2 } }
    expect_terms(load(model, prmtop.with(amber.topology(model), sections)),
                 { cmap = KCAL * charmm.surface(6, PHI, PSI) })
    table.remove(sections)
    test.raises(function() load(model, prmtop.with(amber.topology(model), sections)) end, "INDEX", "cut short")
  end
end)

test.case("chamber has its own unit of charge, 1-4 table and defaults, and impropers in either unit", function()
  local model = chain(4)
  local r = 10 * charmm.measure(PLACES[1], PLACES[4])
  for _, phase in ipairs { 35.0, math.rad(35) } do
    local text = prmtop.with(prmtop.without(amber.topology(model), "SC.._SCALE_FACTOR"), {
      { "CTITLE", "test" }, { "CHARGE", 5.0, 0.0, 0.0, -7.0 },
      { "LENNARD_JONES_14_ACOEF", 9e4 }, { "LENNARD_JONES_14_BCOEF", 80.0 },
      { "CHARMM_UREY_BRADLEY_COUNT", 1, 1 }, { "CHARMM_UREY_BRADLEY", 1, 3, 1 },
      { "CHARMM_UREY_BRADLEY_FORCE_CONSTANT", 20.0 }, { "CHARMM_UREY_BRADLEY_EQUIL_VALUE", 2.2 },
      { "CHARMM_NUM_IMPROPERS", 1 }, { "CHARMM_NUM_IMPR_TYPES", 1 }, { "CHARMM_IMPROPERS", 1, 2, 3, 4, 1 },
      { "CHARMM_IMPROPER_FORCE_CONSTANT", 3.0 }, { "CHARMM_IMPROPER_PHASE", phase },
    })
    expect_terms(load(model, text), {
      angle = KCAL * 20 * (10 * charmm.measure(PLACES[1], PLACES[3]) - 2.2) ^ 2,
      torsion = reference.evaluate(model).terms.torsion + KCAL * 3 * (PHI - math.rad(35)) ^ 2,
      vdw = KCAL * (9e4 / r ^ 12 - 80 / r ^ 6),
      coulomb = KCAL * charmm.COULOMB * -35 / 332.0716 / r,
    })
    local stem, system = command.run_file(model)
    files.write(system.topology, text)
    test.mentions(command.orrery("check " .. stem .. ".yaml", 0), "preset: charmm36")
  end
end)

--- Bonds `count` extra points to an atom, at wrong places and with no exclusions. Returns the topology.
local function add_points(model, host, count, distance, host_type)
  for _ = 1, count do
    table.insert(model.bonds, { host, model:add_atom(POINT, -0.2, { 1, 1, 1 }), k = 1e5, rest = distance })
  end
  local types = { "AMBER_ATOM_TYPE" }
  for atom, kind in ipairs(model.kinds) do types[atom + 1] = atom == host and host_type or kind.name end
  return prmtop.with(amber.topology(model), { types })
end

--- Where the points lie, from the host.
local function offsets(sim, host, first)
  sim:evaluate()
  local positions, found = sim:positions(), {}
  for atom = first, #positions do found[#found + 1] = vector.minus(positions[atom], positions[host]) end
  return found
end

local function water()
  local model = Model.new()
  model:add_atom(OXYGEN, 0, { 0, 0, 0 })
  model:add_atom(HYDROGEN, 0.2, { 0.06, 0.08, 0 })
  model:add_atom(HYDROGEN, 0.2, { 0.066, -0.088, 0 })
  for _, bond in ipairs { { 1, 2, rest = 0.1 }, { 1, 3, rest = 0.1 }, { 2, 3, rest = 0.16 } } do
    bond.k = 0
    model:add_term("bonds", bond)
  end
  return model
end

test.case("four-site water's point is a mean of its atoms, and five-site water's are tetrahedral", function()
  local model = water()
  local sim = load(model, add_points(model, 1, 1, 0.015))
  expect_vectors("the point", offsets(sim, 1, 4), { vector.times(0.015 / 0.12, { 0.126, -0.008, 0 }) })
  expect_terms(sim, { bond = 0, coulomb = 0 })
  model = water()
  sim = load(model, add_points(model, 1, 2, 0.07))
  local back, out = -0.07 * math.cos(math.rad(54.735)), 0.07 * math.sin(math.rad(54.735))
  expect_vectors("the points", offsets(sim, 1, 4), { { back, 0, out }, { back, 0, -out } })
  expect_terms(sim, { bond = 0, coulomb = 0 })
end)

test.case("water with a Drude particle, as OPC3-pol has, is rigid under h-bonds", function()
  local model = water()
  model:add_term("bonds", { 1, model:add_atom(DRUDE, -0.4, { 0, 0, 0.002 }), k = 4e5, rest = 1e-4 })
  model.bonds[3].k = 4.6e5
  local sim = test.closing(orrery.load({
    system = amber.write(model),
    integrator = { type = "leapfrog", timestep = "2 fs" },
    run = { velocities = "300 K", seed = 1 },
  }, {}, { output = false, precision = "double" }))
  sim:run(20)
  local positions = sim:positions()
  test.near("the H-H distance", charmm.measure(positions[2], positions[3]), 0.16, 1e-9)
end)

test.case("an extra point has its host's exclusions and 1-4 pairs, and no terms of its own", function()
  local model = chain(5)
  local terms = reference.evaluate(model).terms
  local inward = vector.plus(vector.unit(model:separation(1, 2)), vector.unit(model:separation(3, 2)))
  local offset = vector.times(-0.035, vector.unit(inward))
  local distance = charmm.measure(vector.plus(PLACES[2], offset), PLACES[5])
  terms.coulomb = terms.coulomb + reference.COULOMB * -0.2 * 0.2 / distance / 1.2
  table.insert(model.angles, { 1, 2, 6, k = 500, rest = 1 })
  table.insert(model.torsions, { 6, 2, 3, 4, k = 5, n = 1, phase = 0, scee = 1.2, scnb = 2 })
  local sim = load(model, add_points(model, 2, 1, 0.035))
  expect_vectors("the point", offsets(sim, 2, 6), { offset })
  expect_terms(sim, simulation.merge(terms, { angle = 0 }))
end)

test.case("sulfur's points are upright, and other frames are refused by name", function()
  local model = chain(3)
  local normal = vector.unit(vector.cross(model:separation(1, 2), model:separation(3, 2)))
  expect_vectors("the points", offsets(load(model, add_points(model, 2, 2, 0.07, "S")), 2, 4),
                 { vector.times(-0.07, normal), vector.times(0.07, normal) })
  for _, frame in ipairs { { 1, 2, "carbonyl" }, { 2, 3, "third" } } do
    model = chain(3)
    test.raises(function() load(model, add_points(model, frame[1], frame[2], 0.035)) end, "prmtop:%d+:", frame[3])
  end
end)

test.case("a restart's box beats the topology's", function()
  local sim = load(chain(3, Cell.new(2.5)), nil, amber.restart(chain(3, Cell.new(2.25))))
  expect_vectors("the box", sim:box(), { { 2.25, 0, 0 }, { 0, 2.25, 0 }, { 0, 0, 2.25 } })
end)

test.case("the last line of two atoms is the box if the topology has one, and else the velocities", function()
  local model = chain(2):with { velocities = { { 0.1, 0.2, 0.3 }, { -0.4, 0.5, 0.6 } } }
  expect_vectors("the velocities", load(model):velocities(), model.velocities)
  model = chain(2, Cell.new(2.5, Cell.OCTAHEDRON))
  local a, b, c = table.unpack(load(model):box())
  test.near("the octahedron's volume", vector.dot(a, vector.cross(b, c)), 2.5 ^ 3 * 4 / math.sqrt(27), 1e-6)
end)

--- A file of NetCDF's classic format. A variable is a name, its dimensions, its attributes and its doubles.
local function netcdf(conventions, atom_count, variables)
  local function text(value) return (">s4"):pack(value) .. ("\0"):rep(-#value % 4) end
  local function list(tag, items) return (">I4I4"):pack(tag, #items) .. table.concat(items) end
  local function attributes(values)
    local items = {}
    for name, value in pairs(values) do
      items[#items + 1] = text(name)
        .. (tonumber(value) and (">I4I4d"):pack(6, 1, value) or (">I4"):pack(2) .. text(value))
    end
    return list(12, items)
  end
  local function header(offset)
    local items = {}
    for k, variable in ipairs(variables) do
      local name, dimensions, values, numbers = table.unpack(variable)
      items[k] = text(name) .. (">I4" .. ("I4"):rep(#dimensions)):pack(#dimensions, table.unpack(dimensions))
        .. attributes(values) .. (">I4I4I4"):pack(6, 8 * #numbers, offset)
      offset = offset + 8 * #numbers
    end
    return "CDF\1\0\0\0\0" .. list(10, { text("atom") .. (">I4"):pack(atom_count), text("spatial") .. (">I4"):pack(3) })
      .. attributes { Conventions = conventions } .. list(11, items)
  end
  local bytes = header(#header(0))
  for _, variable in ipairs(variables) do
    bytes = bytes .. (">" .. ("d"):rep(#variable[4])):pack(table.unpack(variable[4]))
  end
  return bytes
end

local function restart_variables()
  return {
    { "coordinates", { 0, 1 }, { units = "angstrom" }, { 1, 2, 3, 2.5, 2, 3 } },
    { "velocities", { 0, 1 }, { units = "angstrom/picosecond", scale_factor = 20.455 }, { 1, 0, 0, 0, -2, 0 } },
    { "cell_lengths", { 1 }, { units = "angstrom" }, { 30, 31, 32 } },
    { "cell_angles", { 1 }, { units = "degree" }, { 90, 90, 90 } },
  }
end

test.case("a NetCDF restart gives positions, scaled velocities and its own box, whatever its name", function()
  local sim = load(chain(2, Cell.new(2.5)), nil, netcdf("AMBERRESTART", 2, restart_variables()))
  expect_vectors("the positions", sim:positions(), { { 0.1, 0.2, 0.3 }, { 0.25, 0.2, 0.3 } })
  expect_vectors("the velocities", sim:velocities(), { { 2.0455, 0, 0 }, { 0, -4.091, 0 } })
  expect_vectors("the box", sim:box(), { { 3, 0, 0 }, { 0, 3.1, 0 }, { 0, 0, 3.2 } })
end)

test.case("a damaged NetCDF restart is refused", function()
  local model, whole = chain(2, Cell.new(2.5)), netcdf("AMBERRESTART", 2, restart_variables())
  local function refuse(bytes, ...) test.raises(function() load(model, nil, bytes) end, "rst7", ...) end
  refuse(netcdf("AMBER", 2, restart_variables()), "trajectory")
  refuse(netcdf("AMBERRESTART", 2, { table.unpack(restart_variables(), 1, 2) }), "no box")
  refuse(netcdf("AMBERRESTART", 1, { { "coordinates", { 0, 1 }, {}, { 1, 2, 3 } } }), "1 atoms, but the topology has 2")
  refuse(whole:gsub("angstrom", "nanometr", 1), "nanometr")
  refuse(whole:gsub((">d"):pack(2.5), (">d"):pack(9.969209968386869e36)), "entry 2 of coordinates")
  for tenth = 1, 9 do refuse(whole:sub(1, #whole * tenth // 10)) end
  refuse(whole:sub(1, -2), "cut short")
end)

test.case("libnetcdf is loaded only for a NetCDF file", function()
  local stem = command.run_file(chain(3))
  local _, log = command.shell(("LD_DEBUG=files %s check %s.yaml"):format(command.PROGRAM, stem), 0, "ncrst%.so")
  assert(not log:find("libnetcdf"), "the library was loaded")
end)

test.finish()
