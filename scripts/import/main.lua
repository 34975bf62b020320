-- main.lua: the command `orrery import`.
local mdin = require "import.mdin"
local mdp = require "import.mdp"

local MAX_BYTES, WIDTH = 1 << 20, 110
local UNPRINTABLE = { [0x2028] = true, [0x2029] = true, [0xFEFF] = true, [0xFFFE] = true, [0xFFFF] = true }

---@param path string
---@return string text with LF line ends, one after the last line too, and no byte order mark
local function read(path)
  local file <close>, problem = io.open(path, "rb")
  if not file then error("cannot open " .. problem, 0) end
  local text, cause = file:read(MAX_BYTES + 1)
  if not text then error(cause and ("cannot read %s: %s"):format(path, cause) or path .. " is empty", 0) end
  if #text > MAX_BYTES then error(path .. " is over 1 MiB, so it is no mdp or mdin file", 0) end
  if text:find("\0", 1, true) then error(path .. " is not plain text in ASCII or UTF-8", 0) end
  return text:gsub("^\u{FEFF}", ""):gsub("\r\n?", "\n") .. "\n"
end

---@param settings import.Settings
---@return string[] lines
local function report(settings)
  local lines = {}
  if #settings.changes > 0 then lines[1] = "Not carried over, or changed:" end
  for _, change in ipairs(settings.changes) do lines[#lines + 1] = "  " .. change end
  for _, remark in ipairs(settings.remarks) do
    lines[#lines + 1] = remark.heading .. ":"
    for k, name in ipairs(remark.names) do
      if k == 1 or #lines[#lines] + #name > WIDTH then lines[#lines + 1] = " " end
      lines[#lines] = lines[#lines] .. " " .. name .. (k < #remark.names and "," or "")
    end
  end
  return lines
end

--- YAML allows only printable UTF-8, in comments too, and has line ends beyond ASCII.
---@param line string
---@return string
local function printable(line)
  if not utf8.len(line) then return (line:gsub("[^ -~]", "?")) end
  return (line:gsub(utf8.charpattern, function(character)
    local code = utf8.codepoint(character)
    return (code < 0x20 or (code >= 0x7F and code < 0xA0) or UNPRINTABLE[code]) and "?"
  end))
end

--- Raises an error, with the file and line, for bad input.
---@param path string
---@return string run_file
---@return string report
return function(path)
  local text = read(path)
  local is_mdin = not path:find("%.mdp$") and text:find("[&$][Cc][Nn][Tt][Rr][Ll]")
  local run, settings = (is_mdin and mdin or mdp)(path, text)
  local comments = { printable(("# Imported from %s. Fill in the system's files."):format(path)) .. "\n" }
  local messages = {}
  for k, line in ipairs(report(settings)) do
    messages[k] = printable(line) .. "\n"
    comments[k + 1] = "# " .. messages[k]
  end
  return table.concat(comments) .. run:text():gsub("[^\n]+", printable), table.concat(messages)
end
