-- machine.lua: checks several devices, each in a process of its own, so that one that crashes spoils no other's result.

local function quoted(word) return "'" .. word:gsub("'", [['\'']]) .. "'" end

---A label and a shell line for each of the device's units.
---@param request validate.Request
---@param device validate.Device
local function commands(request, device)
  local line = ("exec %s validate --device %s --threads %s --seconds %s 2>&1"):format(
    quoted(request.program), quoted(device.name), quoted(request.threads), quoted(request.seconds))
  if not device.count then return { { label = device.name, line = line } } end
  local visible, list = {}, {}
  for id in (os.getenv("CUDA_VISIBLE_DEVICES") or ""):gmatch("[^,%s]+") do visible[#visible + 1] = id end
  for k = 1, tonumber(device.count) do
    local id = visible[k] or tostring(k - 1)
    list[k] = { label = ("%s %s"):format(device.name, id),
                line = ("export CUDA_VISIBLE_DEVICES=%s; %s"):format(quoted(id), line) }
  end
  return list
end

---GPUs run side by side, which also loads the machine's power supply and cooling.
---@param request validate.Request
---@return string[] passed
---@return string[] faulty
return function(request)
  local passed, faulty = {}, {}
  for _, device in ipairs(request.devices) do
    local units = commands(request, device)
    if #units == 0 then print(("%s: none is visible, so none was checked\n"):format(device.name)) end
    for _, unit in ipairs(units) do unit.pipe = assert(io.popen(unit.line)) end
    for _, unit in ipairs(units) do
      io.write(unit.label, ": "):flush()
      for line in unit.pipe:lines() do print(line) end
      local is_good, ending, number = unit.pipe:close()
      if ending == "signal" then print(("\n  FAULT  the check was ended by signal %d"):format(number)) end
      print()
      table.insert(is_good and passed or faulty, unit.label)
    end
  end
  return passed, faulty
end
