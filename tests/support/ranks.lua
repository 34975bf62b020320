-- ranks.lua: runs the program on several ranks of this machine, on the device and in the precision under test.
local command = require "support.command"
local files = require "support.files"
local orrery = require "orrery"

local ranks = {}

--- Ranks share cores and talk through memory alone, which starts quickest and works in any container. A hang ends with
--- the status 124.
ranks.LAUNCHER = "timeout --kill-after 5 120 mpirun --allow-run-as-root --oversubscribe --bind-to none --stdin none"
  .. " --mca pml ob1 --mca btl self,vader --mca btl_vader_single_copy_mechanism none --mca mpi_yield_when_idle 1"
  .. " --mca odls_base_sigkill_timeout 0"

--- For a command that rank 0 of two runs with os.execute: the process ids of the launcher, and of rank 1.
ranks.LAUNCHER_ID = "$(cut -d ' ' -f 4 /proc/$PPID/stat)"
ranks.OTHER_ID = ("$(pgrep -P %s | grep -vx $PPID)"):format(ranks.LAUNCHER_ID)

--- Writes a script, in which OTHER_ID stands for that.
---@param path string
---@param text string
---@return string path
function ranks.write_script(path, text) return files.write(path, (text:gsub("OTHER_ID", ranks.OTHER_ID))) end

--- The shell line for `orrery WORDS`. One rank needs no launcher. Options among the words come last, and so win.
---@param count integer
---@param words string such as "energy water.yaml --precision double"
---@return string
function ranks.line(count, words)
  local verb, rest = words:match("^(%S+)(.*)")
  return ("%s%s %s --device %s --precision %s --threads 1%s"):format(
    count > 1 and ("%s -n %d "):format(ranks.LAUNCHER, count) or "", command.PROGRAM, verb, orrery.device,
    orrery.precision, rest)
end

--- Runs that line, which must end with `status` and mention every pattern on standard error.
---@param count integer
---@param words string
---@param status integer
---@param ... string
---@return string output
---@return string errors
function ranks.orrery(count, words, status, ...) return command.shell(ranks.line(count, words), status, ...) end

--- The program's one error message. It is a failure if there are more, or none.
---@param errors string all of standard error
---@return string
function ranks.only_error(errors)
  local _, count = errors:gsub("orrery: ", "")
  if count ~= 1 then error(("expected one error message, and not %d:\n%s"):format(count, errors), 2) end
  return errors:match("orrery: ([^\n]*)")
end

return ranks
