-- main.lua: the command `orrery plugin test`.
local bulk = require "plugin_test.bulk"
local curve = require "plugin_test.curve"
local plot = require "plugin_test.plot"
local report = require "plugin_test.report"
local speed = require "plugin_test.speed"
local subject = require "plugin_test.subject"
local vectors = require "plugin_test.vectors"

---@type plugin_test.Request
local request = ...

local PRECISIONS = { "mixed", "double" }

---With no GPU, NVRTC can still say whether the kernels would compile.
local function check_device_code(name, system, trial)
  if not request.has_kernels then return report.say("note", name, "the plugin has none") end
  if not request.compiler then return report.say("skip", name, "this Orrery was built without CUDA") end
  local plugins = subject.plugins(request)
  table.insert(plugins, request.compiler)
  for _, precision in ipairs(PRECISIONS) do
    local compiles, problem = pcall(bulk.try, system, trial, { device = "cuda-compiler", precision = precision },
                                    { plugins = plugins })
    if not compiles and tostring(problem):find("the GPU needs NVRTC") then
      return report.say("skip", name, "not compiled, since NVRTC 12.4 or later is not installed")
    end
    if not compiles then error(problem, 0) end
  end
  report.say("ok", name, "compiles with NVRTC, in both precisions")
end

local function compare_devices(system, trial)
  local expected = bulk.try(system, trial, subject.REFERENCE)
  local function against_reference(name, device, precision)
    report.check(name, bulk.check_agreement, system, trial, { device = device, precision = precision }, expected)
  end
  against_reference("mixed against double", "cpu", "mixed")
  local other = request.kind == "device" and request.name or request.gpu
  if not other then
    report.say("skip", "CPU against CUDA", "no GPU is in use")
    return report.check("device code", check_device_code, system, trial)
  end
  for _, precision in ipairs(PRECISIONS) do
    local failures = report.counts.FAIL
    against_reference(("%s (%s) against the CPU"):format(other, precision), other, precision)
    if report.counts.FAIL > failures then return end
  end
end

---Pairs that cross a sharp cutoff would spoil the finite differences.
local function smoothed(system, sim)
  local smooth, cutoff = subject.merge(system), request.number(sim, "cutoff") or math.huge
  if request.kind ~= "forcefield" and cutoff < math.huge then
    smooth.settings = subject.merge(system.settings, { ["forcefield.vdw_modifier"] = "potential-switch",
                                                       ["forcefield.switch_distance"] = 0.8 * cutoff })
  end
  return smooth
end

local function check_bulk(system)
  local sim = subject.load(system, subject.REFERENCE)
  local is_external, smooth = request.number(sim, "external_forces") == 1, smoothed(system, sim)
  sim:close()
  report.check("forces", bulk.check_forces, smooth)
  if is_external then
    report.say("skip", "virial, translation and rotation", "the forces come from outside the system")
  else
    report.check("virial", bulk.check_virial, smooth)
    -- A mesh does not move with the atoms.
    report.check("translation", bulk.check_translation, system, request.kind == "electrostatics" and 0.01 or 1e-8)
    report.check("rotation", bulk.check_rotation, system)
  end
  compare_devices(system, bulk.TRIALS.forces)
end

local function draw(name, scan, description)
  local problem = plot(request.plot, request.name .. (description and ": " .. description or ""), scan)
  report.say(problem and "skip" or "note", name, "%s", problem or request.plot)
end

local function test_potential()
  local item, description = subject.item(request)
  if description then report.say("note", "parameters", "%s", description) end
  local cutoff = request.geometry == "pair" and ((request.document or {}).forcefield or {}).cutoff
  local scan = curve.scan(request, item, cutoff ~= "none" and cutoff or 1)
  report.check("derivative", curve.check_slope, scan, request.geometry == "bond")
  if #scan.points == 0 then return end
  if (request.geometry or "pair") == "pair" then
    report.check("cutoff", curve.check_cutoff, scan, request.geometry == "pair")
  end

  local distance = curve.easy_distance(scan, request.kind == "force" and 0.55 or 0.3)
  local constant = math.sqrt(2) * distance
  local cells = math.max(3, math.ceil(2.05 * scan.reach / constant))
  local system = subject.crystal(request, item, { type = "fcc", constant = constant, cells = { cells, cells, cells } },
                                 scan.reach)
  system.shake = 0.08 * distance
  check_bulk(system)

  if request.geometry == "pair" then report.check("CPU loop", speed.check_vectors, request) end
  report.check("time on the CPU", speed.measure, request, item, scan.reach, distance, "cpu")
  if request.gpu == "cuda" and report.counts.FAIL == 0 then
    report.check("time on CUDA", speed.measure, request, item, scan.reach, distance, request.gpu)
  end
  report.check("plot", draw, scan, description)
end

local function check_search(name, system)
  local sim = subject.load(system, subject.REFERENCE)
  local usual = { neighbors = { type = sim:box() and "clusters" or "all-pairs" } }
  sim:close()
  local expected = bulk.try(system, bulk.TRIALS.forces, subject.REFERENCE, usual)
  bulk.check_agreement(name, system, bulk.TRIALS.forces, subject.REFERENCE, expected)
end

local function check_biased_atoms(name, system)
  local sim <close> = subject.load(system, subject.REFERENCE)
  local plain <close> = subject.load(system, subject.REFERENCE, { biases = {}, outputs = {} })
  plain:set_positions(sim:positions())
  local with, without, atoms = sim:evaluate().forces, plain:evaluate().forces, {}
  for atom = 1, #with do
    if vectors.farthest({ with[atom] }, { without[atom] }) > 1e-3 then atoms[#atoms + 1] = atom end
  end
  if #atoms == 0 then return report.say("skip", name, "the run file's biases exert none at its start") end
  bulk.check_forces(name, smoothed(system, sim), atoms)
end

local function test_in_run_file()
  if not request.run_file then
    return report.say("skip", "all else", "it needs a run file that uses the plugin; name one after the plugin's file")
  end
  local system = { source = request.run_file, shake = 0.01,
                   settings = { plugins = subject.plugins(request), ["run.minimize"] = false } }
  if request.kind == "electrostatics" or request.kind == "forcefield" then return check_bulk(system) end
  if request.kind == "neighbors" then report.check("against the built-in search", check_search, system) end
  if request.kind == "variable" or request.kind == "bias" then report.check("forces", check_biased_atoms, system) end
  if request.kind == "output" then report.say("skip", "files", "none is written here; `orrery run` writes them") end
  local trial = request.document.integrator and "dynamics" or "forces"
  if request.kind == "minimizer" then trial = "minimum" end
  compare_devices(system, bulk.TRIALS[trial])
end

report.say("ok", "ABI", "%s is a plugin of the kind %s, for ABI %s", request.name, request.geometry or request.kind,
           request.abi)
if request.run_file then report.say("note", "run file", "%s", request.run_file) end
if request.is_made then
  report.say("skip", "all else", "the plugin makes its terms at run time")
elseif request.kind == "term" or request.kind == "force" then
  test_potential()
else
  test_in_run_file()
end
print(("%d passed, %d failed, %d skipped"):format(report.counts.ok, report.counts.FAIL, report.counts.skip))
if report.counts.FAIL > 0 then request.fail(request.name .. " failed its test") end
