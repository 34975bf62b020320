-- report.lua: report.html, from real runs and from folders whose numbers are known.
local command = require "support.command"
local files = require "support.files"
local plots = require "orrery.plots"
local series = require "report.series"
local systems = require "support.systems"
local test = require "support.test"

local HEADER = "step,time (ps),total (kJ/mol),potential (kJ/mol),temperature (K),pressure (bar),density (g/mL)\n"
local STATUS = [[
state: unfinished
files: [energy.csv%s]
progress: {steps: 500000, seconds: 43.2, device: Some GPU}
settings: {integrator.timestep: 0.004 ps, outputs.1.type: energies, outputs.1.file: energy.csv}
]]

---The potential alternates about -100, the temperature rises by 1 K a row, and the density stays at 1.
local function rows(count)
  local lines = { HEADER }
  for k = 0, count do lines[k + 2] = ("%d,%d,0,%d,%d,%d,1\n"):format(k, k, -101 + 2 * (k % 2), k, k % 3) end
  return table.concat(lines)
end

local function make_folder(energies, folder, more_files)
  folder = folder or files.new_name("folder")
  command.shell("mkdir -p " .. command.quote(folder), 0)
  files.write(folder .. "/status.yaml", STATUS:format(more_files or ""))
  if energies then files.write(folder .. "/energy.csv", energies) end
  return folder
end

local function report(folder)
  command.orrery("report " .. command.quote(folder), 0)
  return files.read(folder .. "/report.html")
end

local function count(text, pattern) return select(2, text:gsub(pattern, "")) end

test.case("a run writes a page that needs nothing else", function()
  local stem = command.run_file(systems.water(4, 0.34))
  command.orrery(("run %s.yaml"):format(stem), 0)
  local page = files.read(stem .. ".out/report.html")
  test.mentions(page, "finished", "192 atoms", "20 steps of 2 fs", "ns/day", "CPU, 1 thread", "timestep: 2 fs",
                "Total energy", "Temperature", "Pressure", "Density", "doi:10.1063/1.2408420", "Essmann", "SETTLE")
  test.equal("plots", count(page, "<svg"), count(page, "<figure"))
  test.equal("citations of what did not run", count(page, "Nocedal") + count(page, "Bernetti"), 0)
  test.equal("things to fetch", count(page, "src=") + count(page, "<script") + count(page, "<link"), 0)

  command.orrery(("run %s.yaml --overwrite"):format(stem), 0)
  test.equal("the earlier page", files.read(stem .. ".out/previous-1/report.html"), page)
end)

test.case("without gnuplot a run succeeds, and its page says why it has no plots", function()
  local stem = command.run_file(systems.water(4, 0.34))
  command.shell(("PATH=/nowhere %s run %s.yaml --device cpu --threads 1"):format(command.PROGRAM, stem), 0,
                "lacks plots")
  local page = files.read(stem .. ".out/report.html")
  test.mentions(page, "gnuplot is not installed", "<td>temperature</td>")
  test.equal("plots", count(page, "<svg"), 0)
end)

test.case("means, errors and speed are those of theory", function()
  -- Ten blocks of a ramp have means that lie 10 K apart, whose standard error is 10 sqrt(11 / 12) K.
  test.mentions(report(make_folder(rows(100))), "<td>50%.5 ± 9%.6</td><td>28%.9</td><td>75%.5 ± 4%.8</td>",
                "temperature <span[^>]*>still changing", "<td>potential</td><td>kJ/mol</td><td>%-100%.000</td>",
                "<td>1%.00</td>", "<b>2 ns</b>", "<b>4000 ns/day</b>", "86%.4 µs a step", "Some GPU")
end)

test.case("the error of correlated rows allows for their memory", function()
  local length, memory, value, lines = 100000, 0.98, 0, { "time (ps),x\n" }
  math.randomseed(1)
  for k = 1, length do
    value = memory * value + math.random() - 0.5
    lines[k + 1] = ("%d,%.6f\n"):format(k, value)
  end
  local data = assert(series.read(files.write("memory.csv", table.concat(lines)), function() return true end))
  local whole, _, is_changing = series.means(data, 2)
  test.at_most("buckets", #data.buckets, 512)
  test.near("deviation", whole.deviation / math.sqrt(1 / 12 / (1 - memory ^ 2)), 1, 0.07)
  -- Ten blocks give an error within 24 %; one that ignored the memory would be a tenth.
  test.near("error", whole.error / (math.sqrt(1 / 12 / length) / (1 - memory)), 1, 0.75)
  test.equal("is changing", is_changing, false)
end)

test.case("a long file keeps its mean and its one spike", function()
  local text = rows(20001):gsub("\n12345,12345,0,", "\n12345,12345,20001,")
  local data = assert(series.read(files.write("long.csv", text), function() return true end))
  test.equal("mean", series.means(data, 3).value, 1)
  local highest = 0
  for _, point in ipairs(series.points(data, 3)) do highest = math.max(highest, point.high) end
  test.equal("spike", highest, 20001)
end)

test.case("a folder that is locked and being written is read as far as it is whole", function()
  local folder = make_folder(rows(100) .. "101,101,0,-99,1e9,0,1")
  command.shell(("flock %s %s report %s"):format(folder, command.PROGRAM, folder), 0)
  test.equal("page", files.read(folder .. "/report.html"), report(make_folder(rows(100), folder)))

  command.shell(("ln %s/report.html held.html"):format(folder), 0)
  test.mentions(report(make_folder(rows(3) .. "4,4,nan,1,1,1,1\n5,5\n", folder)), "left out: 2", "the 3 rows")
  test.mentions(files.read("held.html"), "the 100 rows")
  test.equal("files", command.shell("ls -A " .. folder, 0), "energy.csv\nreport.html\nstatus.yaml\n")
  for _, text in ipairs { "", "step,ti", HEADER, rows(0), rows(1) } do
    test.equal("complaints", count(report(make_folder(text)), "Plots are missing"), 0)
  end
  test.mentions(report(make_folder(rows(0))), "only row.*<td>potential</td><td>kJ/mol</td><td>%-101%.000")
end)

test.case("the columns of an analysis share a plot only if they share a unit", function()
  local folder = make_folder(nil, nil, ", rdf.csv, unwritten.csv")
  files.write(folder .. "/rdf.csv", "r (nm),g,neighbors,x (nm^2),y (nm^2)\n0.1,0,0,1,2\n0.2,1,4,2,3\n")
  local page = report(folder)
  test.mentions(page, "<b>rdf%.csv: g</b>", "<b>rdf%.csv: neighbors</b>", "<b>rdf%.csv %(nm%^2%)</b>")
  test.equal("plots", count(page, "<svg"), 3)
  test.equal("tables of means", count(page, "<table"), 0)
end)

test.case("one page covers every stage", function()
  make_folder(rows(30), "staged/heat")
  make_folder(rows(40), "staged/hold")
  files.write("staged/status.yaml", "state: unfinished\nstages: [heat, hold, later]\n")
  test.mentions(report("staged"), "1%. heat.*the 30 rows.*2%. hold.*the 40 rows.*3%. later <span[^>]*>not started")
end)

test.case("a protocol's page begins with what it recorded, and sums up its simulations", function()
  make_folder(rows(100), "protocol/window-1")
  files.write("protocol/status.yaml", "state: finished\nfiles: [pmf.csv]\nsimulations: [window-1, window-2]\n")
  files.write("protocol/pmf.csv",
              "x (nm),y,free energy (kJ/mol),error\n0,0,1,0.1\n0,1,0,0.1\n1,0,inf,0.1\n1,1,3,0.2\n")
  local text = "<b> \"'\\ é\n`touch ran`"
  local function path_of(name) return "protocol/" .. name end
  plots.write({
    { title = "Band " .. text, file = "pmf.csv", x = "x", y = "free energy", error = "error" },
    { title = "Map", file = "pmf.csv", x = "x", y = "y", z = "free energy" },
    { title = "All", file = "pmf.csv", x = "x" },
    { title = "Lost", file = "pmf.csv", x = "z" },
    { title = "Away", file = "../pmf.csv", x = "x" },
    { warning = "\255\0" },
    { title = "Pairs", headings = { "a", "b" }, rows = { { "<i>", 1 / 3 } } },
  }, path_of)
  local page = report("protocol")
  test.mentions(page, "Band &#60;b&#62; &#34;&#39;\\ é\n`touch ran`.*Map.*x %(nm%) across, y up.*All.*error</span>" ..
                ".*has no column &#39;z&#39;.*outside the run.*<td>&#60;i&#62;</td><td>0%.33333</td>" ..
                ".*Mean temperature %(K%).*window%-1.*<td>2 ns</td>.*<td>50%.5 ± 9%.6</td>.*window%-2.*not started")
  test.equal("plots", count(page, "<svg"), 3)
  test.equal("images", count(page, "<image"), 0)
  test.raises(function() plots.write({ { title = "a", colour = "red" } }, path_of) end, "the key 'colour'")
end)

test.case("names stay text", function()
  local name = "a_b^2 \"' `touch ran` $(touch ran) %s @x\n<script>&amp;"
  local as_html = "a_b%^2 &#34;&#39; `touch ran` %$%(touch ran%) %%s @x\n&#60;script&#62;&#38;amp;"
  local folder = make_folder(rows(30), name, (", %s"):format(("%q"):format(name .. ".csv"):gsub("\\\n", "\\n")))
  local cell = name:gsub("\n", ""):gsub('"', '""')
  files.write(("%s/%s.csv"):format(folder, name), ('r (<b>),"%s, x (nm)",y (nm)\n1,2,3\n2,3,4\n'):format(cell))
  files.write(folder .. "/settings.yaml", name .. ": \255\1")
  local page = report(folder)
  test.mentions(page, "<h1>" .. as_html, "<b>" .. as_html .. "%.csv %(nm%)", as_html:gsub("\n", "") .. ", x</span>",
                "r %(&#60;b&#62;%)")
  test.equal("plots", count(page, "<svg"), 6)
  test.equal("scripts", count(page, "<script"), 0)
  test.equal("is UTF-8", utf8.len(page) ~= nil, true)
  test.equal("a command ran", files.exists("ran") or files.exists(folder .. "/ran"), false)
end)

test.case("what is no run, and a page that is not ours, are refused", function()
  command.orrery("report", 2, "takes one folder")
  command.orrery("report nowhere", 2, "nowhere is not a run's folder")
  local folder = make_folder(rows(3))
  files.write(folder .. "/report.html", "mine")
  command.orrery("report " .. folder, 1, "not an earlier report")
  test.equal("the file", files.read(folder .. "/report.html"), "mine")
end)

test.finish()
