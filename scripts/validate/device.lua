-- device.lua: checks one device in this process, and prints its table.
local checks = require "validate.checks"
local orrery = require "orrery"

local ROW = "  %-6s %-17s %-9s %-13s %s"

---@param request validate.Request
---@param device validate.Device
---@return boolean passed
return function(request, device)
  local passed, description = true, nil
  for number, check in ipairs(checks.list(request, device.name ~= "cpu")) do
    local has_run, first, second = pcall(check.run, function(run_file)
      local sim = orrery.load(run_file, {}, { device = device.name, precision = check.precision, output = false })
      description = description or request.describe(sim)
      return sim
    end)
    if number == 1 then
      print(description or device.name)
      print(ROW:format("result", "system", "precision", "check", "finding"))
    end
    for _, finding in ipairs(has_run and { first, second } or { { subject = "running", detail = first } }) do
      print(ROW:format(finding.passed and "ok" or "FAULT", check.system, check.precision, finding.subject,
                       finding.detail))
      passed = passed and finding.passed == true
    end
    if not description then break end -- it does not even open
  end
  return passed
end
