-- bulk.lua: checks on a system of many atoms.
local derivative = require "plugin_test.derivative"
local report = require "plugin_test.report"
local subject = require "plugin_test.subject"
local vectors = require "plugin_test.vectors"

local bulk = {}

local ATOMS_TRIED, STEPS = 12, 20
local COMPONENTS = { xx = { 1, 1 }, yy = { 2, 2 }, zz = { 3, 3 }, xy = { 1, 2 }, xz = { 1, 3 }, yz = { 2, 3 } }

---@param name string
---@param system plugin_test.System
---@param atoms? integer[] from which to take those that are tried
function bulk.check_forces(name, system, atoms)
  local sim <close> = subject.load(system, subject.REFERENCE)
  local positions, forces = sim:positions(), sim:evaluate().forces
  local count = math.min(ATOMS_TRIED, #(atoms or positions))
  for tried = 1, count do
    local atom = atoms and atoms[tried] or tried
    for axis = 1, 3 do
      local slope, uncertainty = derivative(function(shift)
        local moved = table.move(positions, 1, #positions, 1, {})
        moved[atom] = { table.unpack(positions[atom]) }
        moved[atom][axis] = moved[atom][axis] + shift
        sim:set_positions(moved)
        return sim:evaluate().potential
      end, #positions)
      if math.abs(forces[atom][axis] + slope) > uncertainty then
        return report.say("FAIL", name,
                          "along %s, atom %d has the force %.6g kJ/mol/nm, and the energy's slope gives %.6g",
                          ("xyz"):sub(axis, axis), atom, forces[atom][axis], -slope)
      end
    end
  end
  report.say("ok", name, "match finite differences, on %d of %d atoms", count, #positions)
end

---@param name string
---@param system plugin_test.System
function bulk.check_virial(name, system)
  local sim <close> = subject.load(system, subject.REFERENCE)
  local positions, box, virial = sim:positions(), sim:box(), sim:evaluate().virial
  for _, component in ipairs { "xx", "yy", "zz", "xy", "xz", "yz" } do
    local along, from = table.unpack(COMPONENTS[component])
    local slope, uncertainty = derivative(function(strain)
      local function strained(v)
        local moved = { table.unpack(v) }
        moved[along] = v[along] + strain * v[from]
        return moved
      end
      local other <close> = subject.load(system, subject.REFERENCE,
                                         { ["system.box"] = box and vectors.map(box, strained) })
      other:set_positions(vectors.map(positions, strained))
      return other:evaluate().potential
    end, #positions)
    if math.abs(virial[component] + slope) > uncertainty + 1e-5 * math.abs(virial.xx) then
      return report.say("FAIL", name, "%s is %.6g kJ/mol, and straining the system gives %.6g", component,
                        virial[component], -slope)
    end
  end
  report.say("ok", name, "all six components match finite differences")
end

---Compares two evaluations, to a share of their size and to the resolution of the sums.
local function compare(name, actual, expected, share, resolution)
  local greatest = vectors.farthest(expected.forces)
  local work = math.abs(expected.potential) + 0.1 * greatest * #expected.forces
  local energy_error = math.abs(actual.potential - expected.potential)
  local force_error = vectors.farthest(actual.forces, expected.forces)
  local agrees = energy_error <= 0.1 * share * work + resolution and force_error <= share * greatest + resolution
  for component in pairs(actual.virial and COMPONENTS or {}) do
    local virial_error = math.abs(actual.virial[component] - expected.virial[component])
    if agrees and virial_error > share * work + resolution then
      return report.say("FAIL", name, "the virial %s differs by %.2g kJ/mol", component, virial_error)
    end
  end
  report.say(agrees and "ok" or "FAIL", name,
             "forces differ by %.2g of up to %.3g kJ/mol/nm, the energy by %.2g of %.6g kJ/mol",
             force_error, greatest, energy_error, expected.potential)
end

---@param name string
---@param system plugin_test.System
---@param share number of the forces that may change
function bulk.check_translation(name, system, share)
  local sim <close> = subject.load(system, subject.REFERENCE)
  local before = sim:evaluate()
  sim:set_positions(vectors.map(sim:positions(), function(v) return { v[1] + 0.731, v[2] - 1.377, v[3] + 5.219 } end))
  compare(name, sim:evaluate(), before, share, 1e-6)
end

---A box cannot turn, so this takes it away.
---@param name string
---@param system plugin_test.System
function bulk.check_rotation(name, system)
  local loads, sim = pcall(subject.load, system, subject.REFERENCE, { ["system.box"] = "none" })
  if not loads then return report.say("skip", name, "it needs a system with no box: %s", sim) end
  local before = sim:evaluate()
  sim:set_positions(vectors.map(sim:positions(), vectors.turn))
  local after = sim:evaluate()
  sim:close()
  compare(name, { potential = after.potential, forces = after.forces },
          { potential = before.potential, forces = vectors.map(before.forces, vectors.turn) }, 1e-8, 1e-6)
end

---What two devices or precisions are compared by.
---@alias plugin_test.Trial fun(sim: orrery.Simulation): table

---@type table<string, plugin_test.Trial>
bulk.TRIALS = {
  forces = function(sim) return sim:evaluate() end,
  dynamics = function(sim)
    sim:run(STEPS)
    return { positions = sim:positions(), velocities = sim:velocities(), potential = sim:energy().potential }
  end,
  minimum = function(sim)
    local before = sim:evaluate().potential
    sim:minimize()
    return { fall = before - sim:evaluate().potential }
  end,
}

---@param system plugin_test.System
---@param trial plugin_test.Trial
---@param options table
---@param settings? table
---@return table
function bulk.try(system, trial, options, settings)
  local sim <close> = subject.load(system, options, settings)
  return trial(sim)
end

---Tries the system as `options` say, and compares that with the result `expected` in double precision.
---@param name string
---@param system plugin_test.System
---@param trial plugin_test.Trial
---@param options table
---@param expected table
function bulk.check_agreement(name, system, trial, options, expected)
  local actual, is_double = bulk.try(system, trial, options), options.precision == "double"
  if actual.forces then
    return compare(name, actual, expected, is_double and 1e-8 or 2e-4, is_double and 1e-6 or 0.02)
  end
  if actual.fall then
    return report.at_most(name, ("the energy falls by %.4g kJ/mol, and differs by"):format(actual.fall),
                          math.abs(actual.fall - expected.fall), 0.05 * expected.fall)
  end
  local apart = math.max(vectors.farthest(actual.positions, expected.positions),
                         0.01 * vectors.farthest(actual.velocities, expected.velocities))
  report.at_most(name, ("after %d steps, positions (nm) and velocities (100 nm/ps) differ by"):format(STEPS), apart,
                 is_double and 1e-7 or 1e-3)
end

return bulk
