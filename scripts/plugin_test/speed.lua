-- speed.lua: whether a term's CPU loop was vectorised, and what a step with it costs.
local orrery = require "orrery"
local report = require "plugin_test.report"
local subject = require "plugin_test.subject"

local speed = {}

local SHORTEST_TIMING = 0.05 -- s

---orrery_add_plugin() embeds the compiler's words on the loop around a pair term.
---@param name string
---@param request plugin_test.Request
function speed.check_vectors(name, request)
  local file <close> = assert(io.open(request.file, "rb"))
  local isa, words = file:read("a"):match("Vector report for (%w+)\n([^\0]*)")
  if not isa or words:find("error:") then
    return report.say("skip", name, "the file has no report from the compiler, which takes GCC; see the time")
  end
  local bytes = words:match("pair_cpu%.h:[%d:]+ optimized: loop vectorized using (%d+) byte")
  if bytes then return report.say("ok", name, "vectorised, %d pairs at once (%s, mixed precision)", bytes // 4, isa) end
  report.say("note", name, "NOT vectorised (%s), so slower than it could be. The usual causes are a call to the " ..
             "C library (use orr_exp, orr_log, orr_pow and the like), a loop of no fixed length, and a build " ..
             "without optimization", words:match("not vectorized: (control flow in loop)") or isa)
end

---The best of three timings, in microseconds a step. The atoms hardly move, so any parameters serve.
local function step_time(system, terms, device)
  local sim <close> = subject.load(system, { device = device, precision = "mixed" }, {
    ["forcefield.terms"] = terms, integrator = { type = "leapfrog", timestep = "1e-6 fs" } })
  local function timed(steps)
    local start = orrery.clock()
    sim:run(steps)
    return orrery.clock() - start
  end
  local steps = device == "cpu" and 10 or 1000
  timed(device == "cpu" and steps or 3 * steps)
  while timed(steps) < SHORTEST_TIMING do steps = 2 * steps end
  return 1e6 * math.min(timed(steps), timed(steps), timed(steps)) / steps
end

---@param name string
---@param request plugin_test.Request
---@param item table
---@param reach number
---@param distance number between neighbors
---@param device string
function speed.measure(name, request, item, reach, distance, device)
  local is_alone = request.geometry == "pair" or request.kind == "force"
  local constant, cutoff = is_alone and math.sqrt(2) * distance or 0.53, is_alone and reach or 1
  local cells = device == "cpu" and 8 or 20
  local system = subject.crystal(request, item, { type = "fcc", constant = constant, cells = { cells, cells, cells } },
                                 cutoff)
  local own = system.source.forcefield.terms[1]
  local reference = { type = "lennard-jones", parameters = { sigma = 0.63 * constant, epsilon = 1 } }
  local time = step_time(system, is_alone and { own } or { reference, own }, device)
  local usual = step_time(system, { reference }, device)
  report.say("note", name, "%.1f us a step for %d atoms%s; Lennard-Jones takes %.1f us (ratio %.2f)", time,
             4 * cells ^ 3,
             is_alone and "" or ", with Lennard-Jones", usual, time / usual)
end

return speed
