-- report.lua: the verdicts of `orrery plugin test`, a line each on standard output.
local report = { counts = { ok = 0, FAIL = 0, skip = 0, note = 0 } }

---@param verdict "ok"|"FAIL"|"skip"|"note"
---@param subject string
---@param format string
---@param ... any
function report.say(verdict, subject, format, ...)
  report.counts[verdict] = report.counts[verdict] + 1
  print(("%-4s  %s: %s"):format(verdict, subject, format:format(...)))
end

---Passes if `value` is a number no larger than `limit`.
---@param subject string
---@param what string
---@param value number
---@param limit number
function report.at_most(subject, what, value, limit)
  report.say(value <= limit and "ok" or "FAIL", subject, "%s %.2g (limit %.2g)", what, value, limit)
end

---An error in `check` is that subject's failure, and the other checks go on.
---@param subject string
---@param check fun(subject: string, ...: any)
---@param ... any
function report.check(subject, check, ...)
  local passed, problem = pcall(check, subject, ...)
  if not passed then report.say("FAIL", subject, "%s", problem) end
end

return report
