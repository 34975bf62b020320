-- The module `orrery.sampling`: a protocol's simulations, their samples, and the profile that comes of those.
local analysis = require "orrery.analysis"
local keys = require "orrery.keys"
local orrery = require "orrery"
local plots = require "orrery.plots"

local sampling = {}

local SAMPLES_FILE = "samples.dat"
--- In all the simulations. More are thinned, which keeps the analysis within about 1 GB.
local MOST_SAMPLES = 4000000
--- Where no width is given: at least so many bins over the range, for one variable and for two.
local BINS = { 36, 18 }

---Loads the run file with the variables, and minimizes it if it says so. Clone it, and then close it.
---@param file orrery.RunFile
---@param variables orrery.Variable[]
---@return orrery.Simulation
function sampling.start(file, variables)
  local start = file.load("start", keys.definitions(variables))
  orrery.phase("start", function()
    if file.get "run.minimize" == "true" then start:minimize() end
    for name, value in pairs(#variables > 0 and start:variables() or {}) do orrery.state["start " .. name] = value end
  end)
  return start
end

---Where sampling.start found a variable.
---@param variable orrery.Variable
---@return number
function sampling.start_value(variable) return orrery.state["start " .. variable.name] end

---A schedule that leads from there to `target`, by the shorter way.
---@param variable orrery.Variable
---@param target number
---@param steps integer
---@return table
function sampling.approach(variable, target, steps)
  local from, period = sampling.start_value(variable), variable.period
  if period then from = target + (from - target + period / 2) % period - period / 2 end
  return { from = from, to = target, over = steps }
end

---@class orrery.Copy how a clone differs
---@field temperature number it draws velocities of its own at this
---@field biases? table[] beside the run file's
---@field outputs? table[] likewise
---@field sample_every? integer steps between the rows that sampling.read gives
---@field settings? table<string, any> by path

---@param sim orrery.Simulation
---@param section string
---@param more table[]
local function extended(sim, section, more)
  local items = sim:get(section) or {} --[[@as table]]
  return table.move(more, 1, #more, #items + 1, items)
end

---Clones a simulation into the folders STEM-1, STEM-2 and so on.
---@param parent orrery.Simulation
---@param stem string
---@param count integer
---@param describe fun(index: integer): orrery.Copy
---@return orrery.Simulation[]
function sampling.copies(parent, stem, count, describe)
  local sims, name = {}, ("%s-%%0%dd"):format(stem, #tostring(count))
  orrery.expect_ladder(count)
  for index = 1, count do
    local copy = describe(index)
    local overrides = { ["run.velocities"] = copy.temperature,
                        outputs = extended(parent, "outputs", copy.outputs or {}),
                        biases = copy.biases and extended(parent, "biases", copy.biases) }
    if copy.sample_every then
      table.insert(overrides.outputs, { type = "variables", file = SAMPLES_FILE, every = copy.sample_every })
    end
    for path, value in pairs(copy.settings or {}) do overrides[path] = value end
    sims[index] = parent:clone(overrides, { name = name:format(index) })
  end
  return sims
end

---Every nth value of each column, with n as small as memory allows.
---@param columns number[][]
---@param run_count integer of those that are analysed together
---@return number[][]
function sampling.thin(columns, run_count)
  local stride, thinned = (#columns[1] * run_count - 1) // MOST_SAMPLES + 1, {}
  for place, column in ipairs(columns) do
    thinned[place] = {}
    for row = 1, #column, math.max(stride, 1) do thinned[place][#thinned[place] + 1] = column[row] end
  end
  return thinned
end

---The time that was `steps` steps ago.
---@param sim orrery.Simulation
---@param steps number
---@return number
function sampling.time_ago(sim, steps)
  return sim:time() - steps * orrery.convert(sim:get "integrator.timestep" --[[@as string]])
end

---The samples of the last steps: a list of columns for each simulation.
---@param sims orrery.Simulation[]
---@param steps integer how many of the last steps count
---@param variables orrery.Variable[] the first columns
---@param ... string the names of further columns
---@return number[][][]
function sampling.read(sims, steps, variables, ...)
  local runs = {}
  for index, sim in ipairs(sims) do
    local data, columns = analysis.read(sim:file(SAMPLES_FILE), sampling.time_ago(sim, steps + 0.5)), {}
    for place, variable in ipairs(variables) do columns[place] = data[variable.name] end
    for _, name in ipairs { ... } do columns[#columns + 1] = data[name] end
    runs[index] = sampling.thin(columns, #sims)
  end
  return runs
end

---The greatest of 1, 2, 2.5 and 5 times a power of ten that does not pass `width`.
local function round_width(width)
  local power = 10 ^ math.floor(math.log(width, 10))
  for _, digits in ipairs { 5, 2.5, 2 } do
    if digits * power <= width then return digits * power end
  end
  return power
end

---The axes that cover all samples. A period is divided evenly; other bins have their middles at origin + n width.
---@param variables orrery.Variable[]
---@param runs number[][][]
---@param widths number[] by default round ones
---@param origins? number[] by default 0
---@return orrery.Axis[]
function sampling.axes(variables, runs, widths, origins)
  local axes = { drops_sparse_bins = true }
  for place, variable in ipairs(variables) do
    local axis, period = { name = variable.label, unit = variable.unit ~= "" and variable.unit or nil }, variable.period
    if period then
      axis.from, axis.to, axis.period = -period / 2, period / 2, period
      axis.bins = widths[place] and math.max(1, math.floor(period / widths[place] + 0.5)) or BINS[#variables]
    else
      local least, most, origin = math.huge, -math.huge, origins and origins[place] or 0
      for _, columns in ipairs(runs) do
        for _, value in ipairs(columns[place]) do least, most = math.min(least, value), math.max(most, value) end
      end
      local width = widths[place] or round_width(most > least and (most - least) / BINS[#variables] or 1)
      local first, last = math.floor((least - origin) / width + 0.5), math.floor((most - origin) / width + 0.5)
      axis.from, axis.to, axis.bins = origin + (first - 0.5) * width, origin + (last + 0.5) * width, last - first + 1
    end
    axes[place] = axis
  end
  return axes
end

---Narrows an axis to the bins whose middles lie from `lower` to `upper`, if it has any such.
---@param axis orrery.Axis
---@param lower number
---@param upper number
function sampling.narrow(axis, lower, upper)
  local width = (axis.to - axis.from) / axis.bins
  local first = math.max(1, math.ceil((lower - axis.from) / width + 0.5 - 1e-6))
  local last = math.min(axis.bins, math.floor((upper - axis.from) / width + 0.5 + 1e-6))
  if axis.period or last < first then return end
  axis.from, axis.to, axis.bins = axis.from + (first - 1) * width, axis.from + last * width, last - first + 1
end

---Writes a CSV file in the protocol's folder.
---@param name string
---@param columns orrery.Column[]
function sampling.write(name, columns) analysis.write_csv(orrery.output_path(name), columns) end

---Writes samples for other programs. The last column is the bias, and so each state's energy.
---@param runs orrery.Run[]
function sampling.write_biased_samples(runs)
  local states = {}
  for index, run in ipairs(runs) do
    local samples, factor = { table.unpack(run.samples) }, {}
    for place = 1, #samples do factor[place] = 0 end
    samples[#samples + 1], factor[#factor + 1] = run.bias, 1
    states[index] = { samples = samples, factor = factor }
  end
  analysis.write_samples({ states = states }, orrery.output_path)
end

---A simulation's file, as a plot names it.
---@param sim orrery.Simulation
---@param name? string by default that of the samples
---@return string
function sampling.plotted_file(sim, name) return sim:file(name or SAMPLES_FILE):match "[^/]+/[^/]+$" end

---Writes pmf.csv.
---@param profile orrery.Profile
---@return table[] items its warnings and plots, for sampling.report
function sampling.write_profile(profile)
  sampling.write("pmf.csv", profile)
  local items, x, y = {}, profile[1].name, profile[2].name
  for place, warning in ipairs(profile.warnings) do items[place] = { warning = warning } end
  if #profile == 3 then
    items[#items + 1] = { title = "Free energy", file = "pmf.csv", x = x, y = "free energy", error = "error" }
  else
    items[#items + 1] = { title = "Free energy", file = "pmf.csv", x = x, y = y, z = "free energy" }
    items[#items + 1] = { title = "Its error", file = "pmf.csv", x = x, y = y, z = "error" }
  end
  return items
end

---Counts one column of each run in the bins of an axis.
---@param axis orrery.Axis
---@param runs number[][][]
---@param place integer
---@param stem string of the columns' names
---@return orrery.Column[] columns the middles, and then the counts of each run
function sampling.histograms(axis, runs, place, stem)
  local width, columns = (axis.to - axis.from) / axis.bins, { analysis.column({}, axis.name, axis.unit) }
  for bin = 1, axis.bins do columns[1][bin] = axis.from + (bin - 0.5) * width end
  for index, run in ipairs(runs) do
    local counts = analysis.column({}, stem .. " " .. index)
    for bin = 1, axis.bins do counts[bin] = 0 end
    for _, value in ipairs(run[place]) do
      local bin = math.floor((axis.period and (value - axis.from) % axis.period or value - axis.from) / width) + 1
      if counts[bin] then counts[bin] = counts[bin] + 1 end
    end
    columns[index + 1] = counts
  end
  return columns
end

---Puts the items in the report, and says their notes and warnings.
---@param ... table[] lists of items, as orrery.plots takes them
function sampling.report(...)
  local items = {}
  for _, list in ipairs { ... } do table.move(list, 1, #list, #items + 1, items) end
  for _, item in ipairs(items) do
    if item.warning or item.note then orrery.say(item.note or ("warning: " .. item.warning)) end
  end
  plots.write(items, orrery.output_path)
end

return sampling
