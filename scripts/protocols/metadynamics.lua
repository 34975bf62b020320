-- metadynamics.lua: well-tempered metadynamics along one or two variables, reweighted to a profile with errors.
local analysis = require "orrery.analysis"
local keys = require "orrery.keys"
local orrery = require "orrery"
local sampling = require "orrery.sampling"

--- The grid goes on for so many widths of a hill beyond a wall. The wall is there 32 kT high, after tempering.
local MARGIN = 8

local function read_range(settings, file, side)
  local variable = settings.variables[side]
  if not settings.range then file.reject("protocol", ("'%s' has no period; give 'range'"):format(variable.label)) end
  local path, key = keys.path(file, "range", settings.variables, side), { unit = variable.unit }
  file.check_keys(path, "from, to")
  local range = { from = file.read(path .. ".from", key), to = file.read(path .. ".to", key) }
  if range.to <= range.from then file.reject("protocol." .. path, "'to' must be above 'from'") end
  return range
end

--- The hills, and a wall at each end of a variable that is not periodic.
local function make_biases(settings)
  local hills = { type = "metadynamics", name = "hills", variables = {}, grid = {}, height = settings.height,
                  width = settings.width, every = settings.every, bias_factor = settings.bias_factor }
  local biases = { hills }
  for side, variable in ipairs(settings.variables) do
    local range, width = settings.ranges[side], settings.width[side]
    hills.variables[side] = variable.name
    hills.grid[side] = range and { from = range.from - MARGIN * width, to = range.to + MARGIN * width } or {}
    biases[#biases + 1] = range and {
      type = "flat-bottom", name = "wall_" .. side, variable = variable.name, lower = range.from, upper = range.to,
      k = settings.bias_factor * analysis.BOLTZMANN * settings.temperature / width ^ 2 }
  end
  return biases
end

local function prepare(settings, file)
  settings.temperature, settings.variables, settings.ranges = keys.temperature(file), keys.variables(file, 2), {}
  settings.width = keys.sizes(file, "width", settings.variables)
  settings.bin_width = keys.sizes(file, "bin_width", settings.variables)
  for side, variable in ipairs(settings.variables) do
    if not variable.period then settings.ranges[side] = read_range(settings, file, side) end
  end
  if settings.range and not next(settings.ranges) then
    file.reject("protocol.range", "a periodic variable takes no range")
  end
  if settings.duration < 2 * settings.sample_every then file.reject("protocol.duration", "it must hold two samples") end
  local overrides = keys.definitions(settings.variables)
  overrides.biases = make_biases(settings)
  keys.try(file, "protocol", overrides)
end

--- A sample's weight is exp((V - c) / kT), with the bias V and its offset c at that time.
local function analyse(settings, sims)
  local columns = sampling.read(sims, settings.duration, settings.variables, "hills", "hills_offset")
  local runs, shown = {}, settings.variables[1]
  for index, samples in ipairs(columns) do
    local offsets, bias = table.remove(samples), table.remove(samples)
    for row, offset in ipairs(offsets) do bias[row] = bias[row] - offset end
    runs[index] = { samples = samples, bias = bias }
  end
  local axes = sampling.axes(settings.variables, columns, settings.bin_width)
  for side, range in pairs(settings.ranges) do
    local half = (axes[side].to - axes[side].from) / axes[side].bins / 2
    sampling.narrow(axes[side], range.from + half, range.to - half)
  end
  sampling.write_biased_samples(runs)
  local first = sampling.plotted_file(sims[1])
  sampling.report(sampling.write_profile(analysis.histogram(runs, axes, settings.temperature)), {
    { title = "The first copy's " .. shown.label, file = first, x = "time", y = shown.name },
    { title = "The offset of its bias", file = first, x = "time", y = "hills_offset" },
  })
end

local function run(settings, file)
  local start = sampling.start(file, settings.variables)
  for side, range in pairs(settings.ranges) do
    local value, slack = sampling.start_value(settings.variables[side]), MARGIN / 2 * settings.width[side]
    if value < range.from - slack or value > range.to + slack then
      file.reject("protocol.range", ("'%s' starts at %.4g; widen the range, or pull it inside in an earlier stage")
        :format(settings.variables[side].label, value))
    end
  end
  local sims = sampling.copies(start, "copy", settings.copies, function()
    return { temperature = settings.temperature, biases = make_biases(settings), sample_every = settings.sample_every }
  end)
  start:close()
  orrery.run_phase("fill", sims, settings.equilibration)
  orrery.run_phase("sample", sims, settings.duration)
  analyse(settings, sims)
end

---@type orrery.Protocol
return {
  summary = "Well-tempered metadynamics: the free energy along one or two variables, with errors",
  keys = {
    { name = "variable", type = "tree", help = "A variable's name or definition, or a list of two" },
    { name = "range", type = "tree", optional = true,
      help = "{from, to} for each variable, which walls then hold. A periodic one takes {}" },
    { name = "width", type = "tree", help = "A hill's standard deviation, for each variable" },
    { name = "height", unit = "kJ/mol", default = "1.2 kJ/mol", above = "0 kJ/mol", help = "Of the first hills" },
    { name = "every", type = "interval", default = "500 steps", help = "Interval between hills" },
    { name = "bias_factor", default = "8", above = "1", help = "The variables come to move as if this much hotter" },
    keys.COPIES,
    { name = "equilibration", type = "interval", at_least = "0 steps",
      help = "Time for filling the wells, before samples count" },
    { name = "duration", type = "interval", help = "Of the sampling, in each copy. Hills are still added" },
    keys.SAMPLE_EVERY,
    keys.BIN_WIDTH,
  },
  prepare = prepare,
  run = run,
}
