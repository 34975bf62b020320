-- main.lua: the command `orrery validate`.
local check_device = require "validate.device"
local check_machine = require "validate.machine"

---@class validate.Device
---@field name string
---@field count? string of the GPUs that are visible

---@class validate.Request every value is text
---@field devices validate.Device[]
---@field program string
---@field examples string their folder
---@field seconds string for the run that is repeated
---@field threads string
---@field describe fun(sim: orrery.Simulation): string its device
---@field fail fun(message: string)

---@type validate.Request
local request = ...

local first = request.devices[1]
if #request.devices == 1 and tonumber(first.count or "1") == 1 then
  if not check_device(request, first) then request.fail("this device failed validation") end
  return
end
local passed, faulty = check_machine(request)
if #passed > 0 then print("passed: " .. table.concat(passed, ", ")) end
if #faulty > 0 then request.fail("failed validation: " .. table.concat(faulty, ", ")) end
