-- steered.lua: many pulls along one variable, and the free energy that Jarzynski's equality makes of their work.
local analysis = require "orrery.analysis"
local keys = require "orrery.keys"
local orrery = require "orrery"
local sampling = require "orrery.sampling"

local MOST_ROWS, PULLS_PLOTTED = 200, 12

local function prepare(settings, file)
  settings.temperature, settings.variables = keys.temperature(file), keys.variables(file, 1)
  keys.need_room(file, settings.pulls)
  local unit = settings.variables[1].unit
  file.check_keys("center", "from, to, over")
  settings.center = { from = file.read("center.from", { unit = unit }), to = file.read("center.to", { unit = unit }),
                      over = file.read("center.over", { type = "interval" }), after = settings.equilibration }
  settings.k = keys.sizes(file, "k", settings.variables, true)[1]
  if settings.center.over < settings.sample_every then
    file.reject("protocol.center.over", "it must be at least 'sample_every'")
  end
end

--- The centre, and each pull's work up to there. The last step has no sample, so its work comes from the simulation.
local function tabulate_work(settings, pulls, runs)
  local variable, center, times = settings.variables[1], settings.center, runs[1][3]
  local began, ended = sampling.time_ago(pulls[1], center.over), pulls[1]:time()
  local centers, works = analysis.column({}, "center", variable.unit ~= "" and variable.unit or nil), {}
  for pull = 1, #pulls do works[pull] = analysis.column({}, "pull " .. pull, "kJ/mol") end
  for sample = 1, #times, (#times - 1) // MOST_ROWS + 1 do
    centers[#centers + 1] = center.from + (center.to - center.from) * (times[sample] - began) / (ended - began)
    for pull, work in ipairs(works) do work[#centers] = runs[pull][2][sample] end
  end
  centers[#centers + 1] = center.to
  for pull, work in ipairs(works) do work[#centers] = pulls[pull]:energy()["steering work"] end
  return centers, works
end

local function analyse(settings, pulls)
  local runs = sampling.read(pulls, settings.center.over, settings.variables, "steering_work", "time")
  local centers, works = tabulate_work(settings, pulls, runs)
  local columns, states, plotted, estimate = { centers }, {}, {}, {}
  for _, name in ipairs { "free energy", "error", "mean work" } do
    columns[#columns + 1] = analysis.column({}, name, "kJ/mol")
  end
  for row = 1, #centers do
    local so_far = {}
    for pull, work in ipairs(works) do so_far[pull] = work[row] end
    estimate = analysis.jarzynski(so_far, settings.temperature)
    columns[2][row], columns[3][row], columns[4][row] = estimate.free_energy, estimate.error, estimate.mean_work
  end
  for pull, run in ipairs(runs) do
    states[pull], plotted[pull] = { samples = { run[1], run[2] } }, pull <= PULLS_PLOTTED and works[pull].name or nil
  end
  sampling.write("jarzynski.csv", columns)
  sampling.write("work.csv", { centers, table.unpack(works) })
  analysis.write_samples({ states = states }, orrery.output_path)
  sampling.report({
    { note = ("the free energy changes by %.2f +- %.2f kJ/mol, and the mean work is %.2f"):format(
      estimate.free_energy, estimate.error, estimate.mean_work) },
    { title = "Free energy", file = "jarzynski.csv", x = "center", y = { "free energy", "mean work" },
      error = "error" },
    { title = "Work", file = "work.csv", x = "center", y = plotted },
  }, { estimate.warning and { warning = estimate.warning } })
end

local function run(settings, file)
  local start, variable = sampling.start(file, settings.variables), settings.variables[1]
  local spring = { type = "harmonic", name = "steering", variable = variable.name, k = settings.k,
                   center = sampling.approach(variable, settings.center.from, settings.approach) }
  local leader = sampling.copies(start, "approach", 1, function()
    return { temperature = settings.temperature, biases = { spring } }
  end)[1]
  start:close()
  orrery.run_phase("approach", leader, settings.approach)
  local pulls = sampling.copies(leader, "pull", settings.pulls, function()
    return { temperature = settings.temperature, sample_every = settings.sample_every,
             settings = { ["biases.steering.center"] = settings.center } }
  end)
  leader:close()
  orrery.run_phase("equilibrate", pulls, settings.equilibration)
  orrery.run_phase("pull", pulls, settings.center.over)
  analyse(settings, pulls)
end

---@type orrery.Protocol
return {
  summary = "Steered dynamics: many pulls along a variable, and Jarzynski's estimate of the free energy",
  citation = "Jarzynski, Phys. Rev. Lett. 78, 2690 (1997). doi:10.1103/PhysRevLett.78.2690",
  keys = {
    { name = "variable", type = "tree", help = "A variable's name or definition" },
    { name = "center", type = "tree", help = "{from, to, over}: how the spring moves" },
    { name = "k", type = "tree", help = "The energy is k/2 (s - center)^2" },
    { name = "pulls", type = "integer", default = "32", at_least = "2", help = "How many" },
    { name = "approach", type = "interval", default = "10 ps", help = "In this time the spring moves to its start" },
    { name = "equilibration", type = "interval", help = "Time there, in which the pulls must become independent" },
    keys.SAMPLE_EVERY,
  },
  prepare = prepare,
  run = run,
}
