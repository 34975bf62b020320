-- anneal.lua: simulated annealing. Copies go through a cycle of temperatures, and each cycle's end is minimized.
local analysis = require "orrery.analysis"
local keys = require "orrery.keys"
local orrery = require "orrery"
local sampling = require "orrery.sampling"

local STRUCTURES_LISTED = 10

local function prepare(settings, file)
  settings.bath = keys.bath(file)
  if file.get(settings.bath .. ".from") then file.reject(settings.bath, "this protocol sets the schedule itself") end
  settings.temperature = file.check().temperature
  if type(settings.schedule) ~= "table" or not settings.schedule[1] then
    file.reject("protocol.schedule", "expected a list, such as [{to: 600 K, over: 10 ps}, {to: 10 K, over: 1 ns}]")
  end
  keys.need_room(file, settings.copies * settings.cycles)
  for place in ipairs(settings.schedule) do
    local path = "schedule." .. place
    file.check_keys(path, "to, over")
    settings.schedule[place] = { to = file.read(path .. ".to", { unit = "K", at_least = "0 K", optional = true }),
                                 over = file.read(path .. ".over", { type = "interval" }) }
  end
end

--- A clone is minimized, so the copy goes on undisturbed.
local function keep_structures(settings, sims, cycle)
  for copy, sim in ipairs(sims) do
    local folder = ("cycle-%d-copy-%d"):format(cycle, copy)
    local structure <close> = sim:clone({}, { name = folder })
    if settings.minimize then structure:minimize() else structure:run(0) end
    table.insert(orrery.state.structures, { folder, cycle, copy, structure:evaluate().potential })
  end
end

local function rank(sims)
  local structures, items = { table.unpack(orrery.state.structures) }, {}
  table.sort(structures, function(a, b) return a[4] < b[4] or a[4] == b[4] and a[1] < b[1] end)
  local columns = { analysis.column({}, "folder"), analysis.column({}, "cycle"), analysis.column({}, "copy"),
                    analysis.column({}, "potential", "kJ/mol") }
  for row, structure in ipairs(structures) do
    for place, column in ipairs(columns) do column[row] = structure[place] end
  end
  sampling.write("structures.csv", columns)
  for _, output in ipairs(sims[1]:get "outputs") do
    for _, name in ipairs(output.type == "energies" and #items == 0 and { "temperature", "potential" } or {}) do
      items[#items + 1] = { title = "The first copy's " .. name, file = sampling.plotted_file(sims[1], output.file),
                            x = "time", y = name }
    end
  end
  sampling.report({
    { note = ("the lowest potential energy is %.2f kJ/mol, in %s"):format(structures[1][4], structures[1][1]) },
    { title = "The lowest structures", headings = { "Folder", "Cycle", "Copy", "Potential (kJ/mol)" },
      rows = { table.unpack(structures, 1, math.min(#structures, STRUCTURES_LISTED)) } },
  }, items)
end

local function run(settings, file)
  local start, temperature = sampling.start(file, {}), settings.temperature
  local sims = sampling.copies(start, "copy", settings.copies, function() return { temperature = temperature } end)
  start:close()
  orrery.state.structures = {}
  for cycle = 1, settings.cycles do
    for place, segment in ipairs(settings.schedule) do
      local ramp = { from = temperature, to = segment.to or temperature, over = segment.over }
      for _, sim in ipairs(sims) do sim:set(settings.bath, ramp) end
      orrery.run_phase(("cycle %d, part %d"):format(cycle, place), sims, segment.over)
      temperature = ramp.to
    end
    orrery.phase(("cycle %d, structures"):format(cycle), function() keep_structures(settings, sims, cycle) end)
  end
  rank(sims)
end

---@type orrery.Protocol
return {
  summary = "Simulated annealing of many copies, and their structures in order of energy",
  citation = "Kirkpatrick, Gelatt and Vecchi, Science 220, 671 (1983). doi:10.1126/science.220.4598.671",
  keys = {
    { name = "schedule", type = "tree",
      help = "A list of {to, over}, from the bath's temperature on. An item with no `to` holds the temperature" },
    { name = "cycles", type = "integer", default = "1", at_least = "1", help = "Passes through the schedule" },
    keys.COPIES,
    { name = "minimize", type = "boolean", default = "true", help = "Whether each cycle's structure is minimized" },
  },
  prepare = prepare,
  run = run,
}
