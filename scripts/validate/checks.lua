-- checks.lua: what one device must get right.
local orrery = require "orrery"
local stored = require "validate.stored"

local checks = {}

---Copies of the peptide in water. 125 of them are more atoms than an H100 runs threads.
local GPU_COPIES, CPU_COPIES, SMALL_CPU_COPIES = { 5, 5, 5 }, { 2, 2, 2 }, { 2, 1, 1 }
local PIECES = 10 -- of the repeated run, after each of which the two are compared

---@class validate.Finding
---@field subject string
---@field detail string
---@field passed boolean

---@class validate.Limits
---@field energy number in kJ/mol for each term, and for each copy
---@field force number in kJ/mol/nm, for each atom
---@field relative number the part of the stored value that is added to either

---The RMS error asked of the mesh, in kJ/mol/nm. The large system keeps the default of 0.35.
local MESH_ERRORS = { mixed = 0.02, double = 0.001 }
---@type table<string, validate.Limits>
local LIMITS = { mixed = { energy = 0.02, force = 0.1, relative = 2e-5 },
                 double = { energy = 0.002, force = 0.01, relative = 1e-6 },
                 default_mesh = { energy = 0.02, force = 3, relative = 1e-4 } }

---@param request validate.Request
---@param stem string
---@return table run_file
local function example(request, stem)
  local path = request.examples .. "/" .. stem
  return { system = { topology = path .. ".prmtop", coordinates = path .. ".rst7" },
           forcefield = { constraints = "h-bonds", dispersion_correction = false } }
end

---@class validate.Difference
---@field size number
---@field limit number
---@field place string

---The verdict on the difference that is largest beside its limit. NaN is the largest of all.
---@param differences validate.Difference[]
---@return validate.Finding
local function judge(subject, unit, differences)
  local worst = differences[1]
  for _, one in ipairs(differences) do
    if one.size / one.limit > worst.size / worst.limit or one.size ~= one.size then worst = one end
  end
  return { subject = subject, passed = worst.size <= worst.limit,
           detail = ("%s is off by %.2g %s (limit %.2g)"):format(worst.place, worst.size, unit, worst.limit) }
end

---@param limits validate.Limits
---@return validate.Finding energies
---@return validate.Finding forces
local function compare(sim, expected, limits)
  local result, energies, forces = sim:evaluate(), {}, {}
  local copies = #result.forces // expected.atoms
  for term, energy in pairs(expected.energies) do
    energies[#energies + 1] = { place = term, size = math.abs((result.terms[term] or 0) / copies - energy),
                                limit = limits.energy + limits.relative * math.abs(energy) }
  end
  for first_atom, force in pairs(expected.forces) do
    for atom = first_atom, #result.forces, expected.atoms do
      local squares, size = 0, 0
      for k, part in ipairs(force) do squares, size = squares + (result.forces[atom][k] - part) ^ 2, size + part ^ 2 end
      forces[#forces + 1] = { place = "atom " .. atom, size = math.sqrt(squares),
                              limit = limits.force + limits.relative * math.sqrt(size) }
    end
  end
  return judge("energies", "kJ/mol", energies), judge("forces", "kJ/mol/nm", forces)
end

local function packed(vectors)
  local bytes = {}
  for k, vector in ipairs(vectors) do bytes[k] = string.pack("ddd", vector[1], vector[2], vector[3]) end
  return table.concat(bytes)
end

---Runs each of `lengths`, or with `seconds` as many steps as fit in that time, whose pieces it adds to `lengths`.
---@param lengths integer[]
---@param seconds? number
---@return string[] marks the bits of the energies after each piece, and last those of the whole state
local function trace(sim, lengths, seconds)
  local marks, length = {}, 2
  for piece = 1, PIECES do
    local began = orrery.clock()
    lengths[piece] = seconds and length or lengths[piece]
    sim:run(lengths[piece])
    local energy = sim:energy()
    marks[piece] = string.pack("ddd", energy.potential, energy.kinetic, energy.pressure)
    -- The first pieces also compile kernels, so they seem slow, and the pieces grow from them.
    if seconds then length = math.ceil(length * math.min(seconds / PIECES / (orrery.clock() - began), 30)) end
  end
  marks[PIECES] = marks[PIECES] .. packed(sim:positions()) .. packed(sim:velocities()) .. packed(sim:box())
  return marks
end

---@param load fun(): orrery.Simulation
---@param seconds number for both runs
---@return validate.Finding
function checks.repeats(load, seconds)
  local lengths, traces = {}, {}
  for k = 1, 2 do
    local sim <close> = load()
    traces[k] = trace(sim, lengths, k == 1 and seconds / 2 or nil)
  end
  local steps, subject = 0, "a run, twice"
  for piece, length in ipairs(lengths) do
    steps = steps + length
    if traces[1][piece] ~= traces[2][piece] then
      return { subject = subject, passed = false, detail = ("the two differ by step %d"):format(steps) }
    end
  end
  return { subject = subject, passed = true, detail = ("the same bits after %d steps"):format(steps) }
end

---@class validate.Check
---@field system string
---@field precision "mixed"|"double"
---@field run fun(load: fun(run_file: table): orrery.Simulation): validate.Finding, validate.Finding?

---@param request validate.Request
---@param is_gpu boolean
---@return validate.Check[]
function checks.list(request, is_gpu)
  local list = {}
  local function add_stored(name, precision, run_file, expected, limits)
    list[#list + 1] = { system = name, precision = precision, run = function(load)
      local sim <close> = load(run_file)
      return compare(sim, expected, limits)
    end }
  end
  for _, precision in ipairs { "mixed", "double" } do
    local water, implicit = example(request, "peptide/peptide"), example(request, "implicit/chignolin")
    water.electrostatics = { type = "pme", force_error = MESH_ERRORS[precision] }
    implicit.forcefield.implicit_solvent = "gbn2"
    add_stored("peptide in water", precision, water, stored.peptide, LIMITS[precision])
    add_stored("implicit solvent", precision, implicit, stored.implicit, LIMITS[precision])
  end

  local large = example(request, "peptide/peptide")
  local copies = is_gpu and GPU_COPIES or orrery.threads >= 4 and CPU_COPIES or SMALL_CPU_COPIES
  local name = ("%d atoms"):format(copies[1] * copies[2] * copies[3] * stored.peptide.atoms)
  large.system.replicate = copies
  large.integrator = { type = "langevin", timestep = "1 fs", temperature = "300 K", friction = "5 /ps" }
  large.barostat = { type = "c-rescale", pressure = "1 bar" }
  large.run = { seed = 1 }
  add_stored(name, "mixed", large, stored.peptide, LIMITS.default_mesh)
  list[#list + 1] = { system = name, precision = "mixed", run = function(load)
    return checks.repeats(function() return load(large) end, tonumber(request.seconds) or 0)
  end }
  return list
end

return checks
