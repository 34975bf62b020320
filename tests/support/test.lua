-- test.lua: named cases and their assertions. A test file calls `case` for each, then `finish`.
local orrery = require "orrery"

local test = {}

--- The test GPU is far slower than a real device, and compiles each distinct kernel.
test.emulated = orrery.device == "test-gpu"
--- The checkout, or any folder that holds tests/ and examples/.
test.root = assert(os.getenv("ORRERY_TEST_ROOT"), "start this file with tests/run")

local only = os.getenv("ORRERY_TEST_CASE") or ""
local failures, opened = 0, {}

--- Closes `resource` when the present case ends.
---@generic T
---@param resource T
---@return T
function test.closing(resource)
  opened[#opened + 1] = resource
  return resource
end

--- Runs a case on every device.
---@param name string
---@param body fun()
function test.case(name, body)
  if not name:find(only, 1, true) then return end
  local passed, problem = xpcall(body, debug.traceback)
  while #opened > 0 do table.remove(opened):close() end
  print(passed and "ok    " .. name or ("FAIL  %s\n%s"):format(name, problem))
  io.stdout:flush()
  if not passed then failures = failures + 1 end
end

--- Runs a case that would take the test GPU too long.
---@param name string
---@param body fun()
function test.long_case(name, body)
  if test.emulated then print("skip  " .. name) else test.case(name, body) end
end

function test.finish()
  if failures > 0 then error(("%d cases failed"):format(failures), 0) end
end

--- The value that applies to the precision under test.
---@generic T
---@param mixed T
---@param double T
---@return T
function test.by_precision(mixed, double)
  return orrery.precision == "double" and double or mixed
end

---@param what string
---@param actual any
---@param expected any
function test.equal(what, actual, expected)
  if actual ~= expected then error(("%s is %s, and should be %s"):format(what, actual, expected), 2) end
end

--- NaN fails this and `at_most`.
---@param what string
---@param actual number
---@param expected number
---@param tolerance number
function test.near(what, actual, expected, tolerance)
  if math.abs(actual - expected) <= tolerance then return end
  error(("%s is %.12g, and should be %.12g within %.3g"):format(what, actual, expected, tolerance), 2)
end

---@param what string
---@param actual number
---@param limit number
function test.at_most(what, actual, limit)
  if actual <= limit then return end
  error(("%s is %.6g, and should be at most %.6g"):format(what, actual, limit), 2)
end

---@param text string
---@param ... string Lua patterns, each of which must occur
function test.mentions(text, ...)
  for _, pattern in ipairs { ... } do
    if not text:find(pattern) then error(("expected '%s' in:\n%s"):format(pattern, text), 2) end
  end
end

--- `body` must raise an error that mentions every pattern.
---@param body fun()
---@param ... string
function test.raises(body, ...)
  local passed, message = pcall(body)
  if passed then error("expected an error, and there was none", 2) end
  test.mentions(tostring(message), ...)
end

return test
