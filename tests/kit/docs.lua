-- docs.lua: the tutorial's commands work, and the reference is current.
local command = require "support.command"
local files = require "support.files"
local kit = require "support.kit"
local test = require "support.test"

test.case("the tutorial's commands work, in order", function()
  local blocks = {}
  for block in files.read(test.root .. "/docs/tutorial.md"):gmatch("```sh\n(.-)```") do blocks[#blocks + 1] = block end
  files.write("tutorial.sh", table.concat(blocks))
  local output = command.shell(kit.QUICK .. kit.LIGHTLY_OPTIMIZED ..
                               ("PATH=%s/bin:$PATH bash -e tutorial.sh"):format(command.quote(kit.build_tree)), 0)
  test.mentions(output, "FAIL  derivative: wrong for r from", " 0 failed", "total:")
  test.mentions(files.read("soft/run.out/energy.csv"), "soft %(kJ/mol%)", "\n2000,")
end)

test.case("the reference is what `orrery plugins --markdown` prints", function()
  local function without_cuda(text) return (text:gsub("\n### cuda\n.-keys%.\n", "")) end
  local printed = command.orrery("plugins --markdown", 0)
  assert(without_cuda(printed) == without_cuda(files.read(test.root .. "/docs/reference.md")),
         "write it anew: build/bin/orrery plugins --markdown >docs/reference.md")
end)

test.finish()
