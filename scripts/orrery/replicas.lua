-- replicas.lua: the protocol behind run.replicas, which gives independent copies.
local core = require "orrery.core"
local orrery = require "orrery"

---@type orrery.Protocol
return {
  summary = "Runs independent copies",
  keys = {},
  run = function(_, file)
    local count, replicas = tonumber(file.get "run.replicas"), {}
    local name = ("replica-%%0%dd"):format(#tostring(count))
    for index = 1, count do replicas[index] = file.load(name:format(index)) end
    orrery.phase("start", function() orrery.run(replicas, 0) end)
    orrery.run_phase("dynamics", replicas, core.length())
  end,
}
