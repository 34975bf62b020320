-- expressions.lua: what an expression may not do, and what the user is told.
local command = require "support.command"
local files = require "support.files"
local formulas = require "support.formulas"
local orrery = require "orrery"
local test = require "support.test"

local HEAD = [[
system: {lattice: {type: fcc, species: Ar, density: 1.4 g/mL, cells: [4, 4, 4]}}
forcefield:
  terms:
    - type: expression
      acts_on: pairs
      energy: |]]

--- The energy begins on line 6.
local function refuses(energy, more, ...)
  local indented = ("\n" .. energy):gsub("\n", "\n        ")
  files.write("bad.yaml", ("%s%s\n      %s\n"):format(HEAD, indented, more or ""))
  command.orrery("check bad.yaml", 2, "bad.yaml:%d+", ...)
end

local function load_pairs(energy)
  return orrery.load({ system = { lattice = { type = "fcc", species = "Ar", density = 1.4, cells = { 1, 1, 1 } },
                                  box = "none" },
                       forcefield = { terms = { { type = "expression", acts_on = "pairs", energy = energy } } } },
                     nil, { output = false })
end

test.case("every branch on a traced value points to where", function()
  for _, energy in ipairs {
    "if r < 1 then return 1 end return 0", "if 1 > r then return 1 end return 0", "if r then return 1 end return 0",
    "r < 1 and 1 or 0", "true and r < 1", "where(r == 1, 1, 0)", "where(1 ~= r, 1, 0)", "where(not r, 1, 0)",
    "while r do end return 0", "repeat until true and r > 1 return 0", "if false then elseif t >= 1 then end return 0",
    "({ 1 })[false or floor(r)] or 0", "(r < 1) * r", "r < 1", "where(0 < r < 1, 1, 0)", "--[[ ]] r < 1 or--\n1",
  } do
    refuses(energy, nil, "bad.yaml:6: forcefield.terms.1.energy", "where%(r < 0.5, a, b%)")
  end
end)

test.case("the sandbox has the math functions only", function()
  for _, name in ipairs { "os", "io", "load", "require", "debug", "string", "_G", "pcall", "setmetatable", "print" } do
    refuses(name .. ".x('touch escaped')", nil, "'" .. name .. "' is no variable")
  end
  refuses("math.random()", nil, "'math.random'")
  refuses("('x'):rep(9)", nil, "index a string")
end)

test.case("unknown names get the nearest, and their line", function()
  refuses("local u = r\nreturn sgima / u", "parameters: {sigma: 0.3 nm}", "bad.yaml:6", "line 2", "mean 'sigma'")
  refuses("math.sqr(r)", nil, "mean 'sqrt'")
  refuses("theta", nil, "'theta' is no variable", "r, t")
end)

test.case("other mistakes are named", function()
  refuses("r ** 2", nil, "written with %^")
  refuses("local u = r", nil, "end with `return`")
  refuses("r, r", nil, "one value")
  refuses("{}", nil, "a table")
  refuses("exp(r, 2)", nil, "exp takes 1 argument, not 2")
  refuses("where(r, 1, 2)", nil, "where takes a comparison")
  refuses("r * log(-1)", nil, "undefined")
  refuses("r", "parameters: {t: 1}", "'t' is a variable")
  refuses("r", "parameters: {pi: 3}", "own 'pi'")
  refuses("r", "per_type: {Ar: {a: 1}}", "bad.yaml:8", "does not use")
  refuses("a * r", "parameters: {a: 1 furlong}", "bad.yaml:8", "furlong")
  refuses("(q1 - q2) * r", "per_type: {Ar: {q: 1}}", "change places")
end)

test.case("time, memory, depth and size are bounded", function()
  refuses("while true do end return 0", nil, "1000000 instructions")
  refuses("local function f() return f() + 1 end return f()", nil, "32 MB")
  refuses("local s = 'x' while true do s = s .. s end return 0", nil, "operator %.%.")
  refuses("local u = r for _ = 1, 5000 do u = sin(u) end return u", nil, "too large")
  refuses("local u = 0 for k = 1, 3000 do u = u + sin(k * r) end return u", nil, "too large")
  refuses(("("):rep(500) .. "r" .. (")"):rep(500), nil, "overflow")
  refuses(("r + "):rep(20000) .. "r", nil, "65536 bytes")
end)

test.case("damaged expressions are accepted or refused, and nothing worse", function()
  local scraps = { "(", ")", "^", "--", "[[", "]]", "'", "\\", " not ", " and ", "<", "<const>", "==", "~", "\n",
                   "1e999", "0", "r", ",", " end ", "{", "}", "...", "_ENV", "_guard", "_relation_lt",
                   "^1e9", "/0", "\xFF" }
  math.randomseed(1)
  for _ = 1, tonumber(os.getenv("ORRERY_TEST_SEEDS")) or 300 do
    local text = formulas.random({ "r", "t" }, { "2" }, 3)
    local at = math.random(#text)
    text = text:sub(1, at) .. scraps[math.random(#scraps)] .. text:sub(at + math.random(3))
    local loaded, result = pcall(load_pairs, text)
    if loaded then result:close() else test.mentions(tostring(result), "forcefield.terms.1") end
  end
end)

test.case("a script's function is kept as text", function()
  files.write("model.lua", [[
local depth = 2.5
local sim = require("orrery").load {
  system = { lattice = { type = "fcc", species = "Ar", density = 1.4, cells = { 4, 4, 4 } } },
  forcefield = { terms = { { type = "expression", acts_on = "pairs",
                             energy = function(r) return depth * math.exp(-10 * r) end } } },
  integrator = { type = "leapfrog", timestep = "2 fs" }, run = { steps = 1, seed = 1, velocities = "9 K" } }
print(("potential: %.9f"):format(sim:evaluate().potential))
sim:run()]])
  local expected = command.number(command.orrery("run model.lua", 0), "potential")
  test.mentions(files.read("model.out/settings.yaml"), "depth = 2.5", "function%(r%) return depth")
  test.near("the energy", command.number(command.orrery("energy model.out/settings.yaml", 0), "total"), expected,
            1e-5 * expected)
end)

test.case("a function that cannot become text is refused", function()
  local clock = os.clock
  test.raises(function() load_pairs(function(r) return r * clock() end) end, "uses 'clock'")
  test.raises(function() load_pairs(function(r) return r * os.clock() end) end, "'os' is no variable")
  test.raises(function() load_pairs(math.exp) end, "written in Lua")
  local twins = { function(r) return r end, function(r) return 2 * r end }
  test.raises(function() load_pairs(twins[2]) end, "two functions")
end)

test.finish()
