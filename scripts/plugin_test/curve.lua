-- curve.lua: a term or force on a few atoms, along its one coordinate.
local derivative = require "plugin_test.derivative"
local report = require "plugin_test.report"
local subject = require "plugin_test.subject"

local curve = {}

local POINTS, EDGE = 400, 16 -- and the box, in nm
local WALL = 1e6 -- kJ/mol/nm: a scan of distances goes no further in than a force of this size
local MIDDLE, ARM = EDGE / 2, 0.15

---@class plugin_test.Point
---@field x number
---@field energy number
---@field force number along x, as the plugin gives it
---@field expected number from the slope of the energy
---@field is_wrong boolean

---How the atoms lie at each value of the coordinate, and how the last of them then moves with it.
---@class plugin_test.Path
---@field symbol string
---@field unit string
---@field from number
---@field to number
---@field place fun(x: number): orrery.Vector[]
---@field velocity fun(x: number): orrery.Vector

local function at(x, y, z) return { MIDDLE + x, MIDDLE + y, MIDDLE + z } end

local function along_a_line(symbol, from, to, first)
  return { symbol = symbol, unit = "nm", from = from, to = to, velocity = function() return { 2 / 7, 3 / 7, 6 / 7 } end,
           place = function(x)
             local last = at(2 / 7 * x, 3 / 7 * x, 6 / 7 * x)
             return first and { first, last } or { last }
           end }
end

local function around(symbol, from, to, others, height)
  return { symbol = symbol, unit = "rad", from = from, to = to,
           velocity = function(x) return { -ARM * math.sin(x), ARM * math.cos(x), 0 } end,
           place = function(x)
             local atoms = { table.unpack(others) }
             atoms[#atoms + 1] = at(ARM * math.cos(x), ARM * math.sin(x), height)
             return atoms
           end }
end

---Each runs from `from` to `to`, with `reach` the longest distance.
---@param geometry string
---@param reach number
---@return plugin_test.Path
local function path_of(geometry, reach)
  if geometry == "angle" then return around("theta", 3.1, 0.1, { at(ARM, 0, 0), at(0, 0, 0) }, 0) end
  if geometry == "dihedral" then
    return around("phi", 3.14, -3.14, { at(ARM, 0, 0), at(0, 0, 0), at(0, 0, ARM) }, ARM)
  end
  if geometry == "position" then return along_a_line("s", 3, -3) end
  return along_a_line("r", reach - 2e-4, 0.02, at(0, 0, 0))
end

---@class plugin_test.Curve
---@field path plugin_test.Path
---@field points plugin_test.Point[] by falling x
---@field undefined number[] where the plugin gave no number
---@field reach number
---@field system plugin_test.System

local function probe(sim, path, x)
  sim:set_positions(path.place(x))
  local result, velocity = sim:evaluate(), path.velocity(x)
  local force = result.forces[#result.forces]
  return result.potential, force[1] * velocity[1] + force[2] * velocity[2] + force[3] * velocity[3]
end

local function measure(sim, path, x)
  local energy, force = probe(sim, path, x)
  local slope, uncertainty = derivative(function(shift) return (probe(sim, path, x + shift)) end, 1)
  -- Large forces are summed in steps of 1/4096.
  local is_right = math.abs(force + slope) <= uncertainty + 1e-9 + 1e-7 * math.abs(force) and math.abs(energy) < 1e17
  return { x = x, energy = energy, force = force, expected = -slope, is_wrong = not is_right }
end

---Scans the item with no cutoff modifier.
---@param request plugin_test.Request
---@param item table
---@param cutoff string|number
---@return plugin_test.Curve
function curve.scan(request, item, cutoff)
  local geometry = request.geometry or "pair"
  local lattice = { type = "sc", constant = EDGE, cells = { subject.ARITY[geometry], 1, 1 } }
  local system = subject.crystal(request, item, lattice, cutoff)
  local function load() return subject.load(system, subject.REFERENCE, { ["forcefield.vdw_modifier"] = "none" }) end
  local sim = load()
  local reach = request.number(sim, "list_cutoff") or assert(request.number(sim, "cutoff"))
  local path = path_of(geometry, reach)
  local scan = { path = path, points = {}, undefined = {}, reach = reach, system = system }
  for k = 1, POINTS do
    local x = path.from + (path.to - path.from) * (k - 0.9137) / POINTS -- off the round values, where kinks are
    local is_defined, point = pcall(measure, sim, path, x)
    if is_defined then
      table.insert(scan.points, point)
      if path.symbol == "r" and point.force > WALL then break end
    else
      if not tostring(point):find("not a number") then error(point, 0) end
      table.insert(scan.undefined, x)
      sim:close()
      sim = load()
    end
  end
  sim:close()
  return scan
end

local function span(path, first, last)
  if first == last then return ("at %s = %.4g %s"):format(path.symbol, first, path.unit) end
  return ("for %s from %.4g to %.4g %s"):format(path.symbol, last, first, path.unit)
end

---The point at which the force is most wrong, as a share of its size; among equals, the lowest in energy.
local function worst_of(points)
  local function share(point)
    return math.abs(point.force - point.expected) / (math.abs(point.force) + math.abs(point.expected) + 1e-3)
  end
  local worst = points[1]
  for _, point in ipairs(points) do
    local gain = share(point) - share(worst)
    if gain > 0.01 or gain > -1e-3 and point.energy < worst.energy then worst = point end
  end
  return worst
end

---@param name string
---@param scan plugin_test.Curve
---@param may_end boolean the term need not be defined everywhere, as a bond of finite length is not
function curve.check_slope(name, scan, may_end)
  local path, points, wrong = scan.path, scan.points, {}
  if #scan.undefined > 0 then
    report.say(may_end and #points > 0 and "note" or "FAIL", name, "the force is not a number %s",
               span(path, scan.undefined[1], scan.undefined[#scan.undefined]))
  end
  for _, point in ipairs(points) do wrong[#wrong + 1] = point.is_wrong and point or nil end
  if #wrong > 0 then
    local worst = worst_of(wrong)
    report.say("FAIL", name, "wrong %s (%d of %d points). For instance %s the plugin's force is %.6g kJ/mol/%s, and " ..
               "its energy's slope gives %.6g", span(path, wrong[1].x, wrong[#wrong].x), #wrong, #points,
               span(path, worst.x, worst.x), worst.force, path.unit, worst.expected)
  elseif #points > 0 then
    report.say("ok", name, "matches finite differences of the energy %s", span(path, points[1].x, points[#points].x))
  end
end

---@param name string
---@param scan plugin_test.Curve
---@param is_shifted boolean the driver makes the energy vanish, as it does for a pair term
function curve.check_cutoff(name, scan, is_shifted)
  local sim <close> = subject.load(scan.system, subject.REFERENCE)
  local gap = 1e-7
  local inside, force = probe(sim, scan.path, scan.reach - gap)
  local jump = inside - probe(sim, scan.path, scan.reach + gap)
  local is_continuous = math.abs(jump) <= 2 * gap * math.abs(force) + 1e-6
  report.say(is_continuous and "ok" or "FAIL", name,
             "at %.4g nm the energy%s steps by %.2g kJ/mol, and the force by %.2g kJ/mol/nm", scan.reach,
             is_shifted and ", with potential-shift," or "", math.abs(jump), math.abs(force))
  local depth = 0
  for _, point in ipairs(scan.points) do depth = math.max(depth, -point.energy) end
  local unshifted = scan.points[1] and scan.points[1].energy or 0
  if is_shifted and math.abs(unshifted) > 0.05 * math.max(depth, 1) then
    report.say("note", name, "the term is still %.3g kJ/mol there; consider a longer cutoff, or a switch", unshifted)
  end
end

---A distance between neighbors at which a crystal's forces are moderate: near the bottom of the well, if there is one.
---@param scan plugin_test.Curve
---@param least number as a share of the reach
---@return number
function curve.easy_distance(scan, least)
  if scan.path.symbol ~= "r" then return 0.3 end
  local best, lowest = least * scan.reach, math.huge
  for _, point in ipairs(scan.points) do
    local strain = point.energy + 0.5 * math.max(point.x - 0.4 * scan.reach, 0) / scan.reach
    if point.x > least * scan.reach and point.x < 0.8 * scan.reach and strain < lowest then
      best, lowest = point.x, strain
    end
  end
  return best
end

return curve
