-- runs.lua: whole runs of the program on the device under test, and comparisons of their folders.
local command = require "support.command"
local files = require "support.files"
local frames = require "support.frames"
local orrery = require "orrery"
local test = require "support.test"

local runs = {}

--- The shell line that runs STEM.yaml into `folder`.
---@param stem string
---@param folder string
---@param more? string further arguments
---@return string
function runs.line(stem, folder, more)
  return ("%s run %s.yaml --output %s --device %s --precision %s --threads 1 %s"):format(
    command.PROGRAM, stem, folder, orrery.device, orrery.precision, more or "")
end

--- These tell how a run went, and not what it found.
local ACCOUNTS = { ["run.log"] = true, ["status.yaml"] = true, ["settings.yaml"] = true, ["report.html"] = true,
                   ["checkpoint-previous.orr"] = true, [".lock"] = true }

--- Every result in `expected`, the last checkpoint too, must be in `actual` with the same bytes.
---@param actual string
---@param expected string
function runs.assert_same(actual, expected)
  local compared = 0
  for path in command.shell("cd " .. expected .. " && find . -type f", 0):gmatch("[^\n]+") do
    if not ACCOUNTS[path:match("[^/]+$")] then
      assert(files.read(actual .. "/" .. path) == files.read(expected .. "/" .. path), path .. " differs")
      compared = compared + 1
    end
  end
  assert(compared >= 3, "too few files were compared")
end

local MORTAL = [[
local core, count = require "orrery.core", 0
for _, name in ipairs { "run", "minimize", "close" } do
  local action = core[name]
  core[name] = function(...)
    action(...)
    count = count + 1
    if count == tonumber(os.getenv "DIE") then os.execute "kill -KILL $PPID" end
  end
end
return dofile %q]]

--- Writes a protocol that gets SIGKILL once it has run, minimized or closed simulations as many times as DIE says.
---@param name string of the installed protocol that it stands for
---@return string path
function runs.mortal(name)
  return files.write(files.new_name "mortal" .. ".lua",
                     MORTAL:format(("%s/scripts/protocols/%s.lua"):format(test.root, name)))
end

--- The rows of a CSV file, as frames.rows gives them.
---@param path string
---@return table<string, number>[]
function runs.rows(path) return frames.rows(files.read(path)) end

return runs
