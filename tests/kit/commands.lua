-- commands.lua: what `orrery plugin new` refuses and converts, and what `orrery plugin test` finds.
local command = require "support.command"
local files = require "support.files"
local kit = require "support.kit"
local test = require "support.test"

files.write("item.yaml", [[
{type: expression, acts_on: bonds, energy: "k * (r - r0)^4", parameters: {k: 900 kJ/mol/nm^4, r0: 0.2 nm}}
]])
for _, arguments in ipairs { "wrong", "rough --kind force", "hostly --kind bond", "homely --kind bond",
                            "quartic --from item.yaml" } do
  command.orrery("plugin new " .. arguments, 0)
end
kit.edit("wrong/wrong.c", "force * inverse_r)",
         "force * inverse_r * (r > ORR_R(0.6) && r < ORR_R(0.65) ? ORR_R(1.01) : 1))")
kit.edit("rough/kernels.h", "orr_add_outer(&virial, d, force);", "orr_add_outer(&virial, d, orr_times(2, force));")
kit.edit("rough/kernels.h", "  if (!(density > 0))", "  density += (orr_real)count;\n  if (!(density > 0))")
kit.edit("hostly/hostly.c", "  return orr_listed(p.k",
         "  const orr_real class = p.k;\n  return orr_listed(class") -- not C++
kit.edit("homely/homely.c", "#include", "#include <math.h>\n#include")
kit.edit("homely/homely.c", "  return orr_listed(p.k", "  return orr_listed((orr_real)sin(M_PI / 2) * p.k")
kit.build(kit.build_tree, { "wrong", "rough", "hostly", "homely", "quartic" })

test.case("plugin new refuses bad names and kinds, and overwrites nothing", function()
  for _, name in ipairs { "../up", "'two words'", "9lives", "''", ("x"):rep(41) } do
    command.orrery("plugin new " .. name, 2, "cannot name a plugin")
  end
  command.orrery("plugin new all", 2, "another name")
  command.orrery("plugin new leapfrog", 2, "another kind")
  command.orrery("plugin new fresh --kind thermostats", 2, "did you mean 'thermostat'")
  command.orrery("plugin new fresh --from wrong/run.yaml", 2, "no item of the type expression")
  assert(not files.exists("fresh"), "a refused project left its folder")
  local edited = files.read("wrong/wrong.c")
  command.orrery("plugin new wrong", 2, "exists already")
  test.equal("the source", files.read("wrong/wrong.c"), edited)
end)

test.case("an expression becomes a plugin with the same energy", function()
  -- Two bonds between nearest neighbors of the template's lattice.
  local distance = (4 * 39.948 * 1.6605390666e-3 / 1.4) ^ (1 / 3) / math.sqrt(2)
  local output = command.orrery("energy quartic/run.yaml", 0)
  test.near("the energy", command.number(output, "quartic"), 2 * 900 * (distance - 0.2) ^ 4, 1e-3)
  command.orrery("plugin test quartic/build/quartic.so", 0)
end)

test.case("a wrong derivative fails, with its distances", function()
  local output = command.orrery("plugin test wrong/build/wrong.so", 1, "wrong failed")
  test.mentions(output, "FAIL  derivative: wrong for r from 0%.60%d* to 0%.64%d* nm")
  test.mentions(files.read("wrong.svg"), "<polyline")
end)

test.case("a wrong virial fails, and so does a step at the cutoff", function()
  test.mentions(command.orrery("plugin test rough/build/rough.so", 1), "FAIL  virial", "FAIL  cutoff", "ok    rotation")
end)

test.case("a loop that is not vectorised is told from one that is; a plot replaces only a plot", function()
  files.write("mine.svg", "precious")
  test.mentions(command.orrery("plugin test wrong/build/wrong.so --plot mine.svg 'sigma=3 A'", 1), "sigma = 3 A",
                "skip  plot", "skip  CPU against CUDA", "NOT vectorised", "Lennard%-Jones takes")
  test.equal("the file", files.read("mine.svg"), "precious")
  local output = command.orrery("plugin test " .. command.quote(kit.build_tree .. "/lib/orrery/morse.so"), 0)
  assert(output:find("ok    CPU loop: vectorised") or output:find("skip  CPU loop"), output)
end)

test.case("device code that does not compile is named by the author's file and line", function()
  local line = select(2, files.read("hostly/hostly.c"):match("^(.-)class"):gsub("\n", "")) + 1
  local has_compiler = not command.orrery("plugin test quartic/build/quartic.so", 0):find("skip  device code")
  local output = command.orrery("plugin test hostly/build/hostly.so", has_compiler and 1 or 0)
  test.mentions(output,
                has_compiler and ("FAIL  device code.*hostly%%.c%%(%d%%): error"):format(line) or "skip  device code")
end)

test.case("a term may use math.h on both devices", function()
  command.orrery("plugin test homely/build/homely.so", 0)
end)

test.case("another ABI and a file that is no plugin are refused", function()
  files.write("old.c", "const unsigned orr_plugin_entry[16] = {9999};\n")
  files.write("plain.c", "int answer = 42;\n")
  local abi = command.orrery("--version", 0):match("ABI (%d+)")
  files.write("short.c", ("const unsigned orr_plugin_entry[16] = {%d, 8, 8};\n"):format(abi))
  command.shell("for name in old plain short; do cc -shared -fPIC -o $name.so $name.c; done", 0)
  command.orrery("plugin test short.so", 2, "another version", "rebuild")
  command.orrery("plugin test old.so", 2, "ABI 9999", "rebuild")
  command.orrery("plugin test plain.so", 2, "not an Orrery plugin")
  command.orrery("plugin test old.c", 2, "no usable Orrery plugin")
  command.orrery("plugin test absent.so", 2, "does not exist")
end)

test.finish()
