-- amber.lua: writes a model as an AMBER topology and a text restart.
local files = require "support.files"
local vector = require "support.vector"

local amber = {}

local KCAL, CHARGE_UNIT, VELOCITY_UNIT = 4.184, 18.2223, 2.0455

--- Reals are wider than LEaP's, so that the file holds the model exactly.
local INTEGERS, REALS, NAMES = { "10I8", 10, "%8d" }, { "3E25.17", 3, "%25.17E" }, { "20a4", 20, "%-4s" }

local function map(list, convert)
  local converted = {}
  for k, item in ipairs(list) do converted[k] = convert(item, k) end
  return converted
end

local function field(list, key, factor)
  return map(list, function(item) return factor and factor * (item[key] or 0) or item[key] end)
end

local function rows(values, per_line, format)
  return table.concat(map(values, function(value, k)
    return format:format(value) .. ((k % per_line == 0 or k == #values) and "\n" or "")
  end))
end

--- The distinct kinds, and each atom's place among them.
local function number_kinds(model)
  local kinds, numbers = {}, {}
  local by_atom = map(model.kinds, function(kind)
    if not numbers[kind] then
      kinds[#kinds + 1] = kind
      numbers[kind] = #kinds
    end
    return numbers[kind]
  end)
  return kinds, by_atom
end

local function type_pairs(model, kinds)
  local indices, repulsion, attraction = {}, {}, {}
  for first = 1, #kinds do
    for second = 1, #kinds do
      local high, low = math.max(first, second), math.min(first, second)
      local index = high * (high - 1) // 2 + low
      local c12, c6 = model:lennard_jones(kinds[first], kinds[second])
      indices[#indices + 1], repulsion[index], attraction[index] = index, c12 * 1e12 / KCAL, c6 * 1e6 / KCAL
    end
  end
  return indices, repulsion, attraction
end

local function exclusions(model)
  local partners = {}
  local counts = map(model.excluded, function(set)
    local own = {}
    for atom in pairs(set) do own[#own + 1] = atom end
    table.sort(own)
    own[1] = own[1] or 0
    table.move(own, 1, #own, #partners + 1, partners)
    return #own
  end)
  return counts, partners
end

--- The rows with hydrogen and those without. Each term has a type of its own.
local function split_terms(model, terms)
  local light, heavy = {}, {}
  for number, term in ipairs(terms) do
    local list = heavy
    for _, atom in ipairs(term) do
      if model.kinds[atom].element == 1 then list = light end
    end
    for k, atom in ipairs(term) do
      local marks_no_pair = #term == 4 and k == 3 and not term.scee
      assert(atom > 1 or not marks_no_pair, "the first atom's index cannot carry a sign")
      list[#list + 1] = (marks_no_pair and -3 or 3) * (atom - 1)
    end
    list[#list + 1] = number
  end
  return light, heavy
end

---@param model Model
---@return string
function amber.topology(model)
  local kinds, types = number_kinds(model)
  local indices, repulsion, attraction = type_pairs(model, kinds)
  local exclusion_counts, partners = exclusions(model)
  local bonds_h, bonds = split_terms(model, model.bonds)
  local angles_h, angles = split_terms(model, model.angles)
  local torsions_h, torsions = split_terms(model, model.torsions)
  local cell = model.cell
  local sections = {
    { "POINTERS", INTEGERS, {
      #types, #kinds, #bonds_h // 3, #bonds // 3, #angles_h // 4, #angles // 4, #torsions_h // 5, #torsions // 5, 0, 0,
      #partners, #model.residues, #bonds // 3, #angles // 4, #torsions // 5, #model.bonds, #model.angles,
      #model.torsions, #kinds, 0, 0, 0, 0, 0, 0, 0, 0, cell and 1 or 0, 0, 0, 0,
    } },
    { "ATOM_NAME", NAMES, field(model.kinds, "name") },
    { "CHARGE", REALS, map(model.charges, function(charge) return CHARGE_UNIT * charge end) },
    { "ATOMIC_NUMBER", INTEGERS, field(model.kinds, "element") },
    { "MASS", REALS, field(model.kinds, "mass") },
    { "ATOM_TYPE_INDEX", INTEGERS, types },
    { "AMBER_ATOM_TYPE", NAMES, field(model.kinds, "name") },
    { "NUMBER_EXCLUDED_ATOMS", INTEGERS, exclusion_counts },
    { "NONBONDED_PARM_INDEX", INTEGERS, indices },
    { "RESIDUE_LABEL", NAMES, field(model.residues, "name") },
    { "RESIDUE_POINTER", INTEGERS, field(model.residues, "first") },
    { "BOND_FORCE_CONSTANT", REALS, field(model.bonds, "k", 0.005 / KCAL) },
    { "BOND_EQUIL_VALUE", REALS, field(model.bonds, "rest", 10) },
    { "ANGLE_FORCE_CONSTANT", REALS, field(model.angles, "k", 0.5 / KCAL) },
    { "ANGLE_EQUIL_VALUE", REALS, field(model.angles, "rest") },
    { "DIHEDRAL_FORCE_CONSTANT", REALS, field(model.torsions, "k", 1 / KCAL) },
    { "DIHEDRAL_PERIODICITY", REALS, field(model.torsions, "n") },
    { "DIHEDRAL_PHASE", REALS, field(model.torsions, "phase") },
    { "SCEE_SCALE_FACTOR", REALS, field(model.torsions, "scee", 1) },
    { "SCNB_SCALE_FACTOR", REALS, field(model.torsions, "scnb", 1) },
    { "LENNARD_JONES_ACOEF", REALS, repulsion },
    { "LENNARD_JONES_BCOEF", REALS, attraction },
    { "BONDS_INC_HYDROGEN", INTEGERS, bonds_h },
    { "BONDS_WITHOUT_HYDROGEN", INTEGERS, bonds },
    { "ANGLES_INC_HYDROGEN", INTEGERS, angles_h },
    { "ANGLES_WITHOUT_HYDROGEN", INTEGERS, angles },
    { "DIHEDRALS_INC_HYDROGEN", INTEGERS, torsions_h },
    { "DIHEDRALS_WITHOUT_HYDROGEN", INTEGERS, torsions },
    { "EXCLUDED_ATOMS_LIST", INTEGERS, partners },
    cell and { "BOX_DIMENSIONS", REALS, { cell.angles[2], table.unpack(vector.times(10, cell.lengths)) } },
  }
  return "%VERSION  VERSION_STAMP = V0001.000\n" .. table.concat(map(sections, function(section)
    local name, layout, values = table.unpack(section)
    return ("%%FLAG %s\n%%FORMAT(%s)\n%s"):format(name, layout[1],
                                                 #values > 0 and rows(values, layout[2], layout[3]) or "\n")
  end))
end

local function vector_rows(vectors, factor)
  local values = {}
  for _, a in ipairs(vectors) do table.move(vector.times(factor, a), 1, 3, #values + 1, values) end
  return rows(values, 6, "%12.7f")
end

---@param model Model
---@return string
function amber.restart(model)
  local cell = model.cell
  return ("generated by the tests\n%6d\n"):format(#model.positions) .. vector_rows(model.positions, 10)
    .. vector_rows(model.velocities or {}, 1 / VELOCITY_UNIT)
    .. vector_rows(cell and { vector.times(10, cell.lengths), cell.angles } or {}, 1)
end

--- Writes both files, and returns the `system` section of a run file.
---@param model Model
---@return {topology: string, coordinates: string}
function amber.write(model)
  local stem = files.new_name("system")
  return {
    topology = files.write(stem .. ".prmtop", amber.topology(model)),
    coordinates = files.write(stem .. ".rst7", amber.restart(model)),
  }
end

return amber
