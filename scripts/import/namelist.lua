-- namelist.lua: reads the Fortran namelists of an AMBER mdin file.

---@class import.Token
---@field text string
---@field line integer

---@class import.Ramp
---@field setting import.Setting
---@field values table<string, string> by their names in lower case

--- What a token may be, in the order in which they are tried: a quoted text, a sign, and a word with any subscript.
local TOKENS = { "^'[^']*'", '^"[^"]*"', "^[=/]", "^[%w_]+%([%d%s,:]*%)", "^[&$]?[^%s,=/!&$]+", "^%S" }

--- Adds a line's tokens, from `place` on. Returns true if the namelist ends there.
---@param tokens import.Token[]
---@param line string
---@param number integer
---@param place integer
---@return boolean
local function scan(tokens, line, number, place)
  local start = line:find("[^%s,]", place)
  while start and line:sub(start, start) ~= "!" do
    local text
    for _, pattern in ipairs(TOKENS) do text = text or line:match(pattern, start) end
    if text == "/" or text:lower():find("^[&$]end$") then return true end
    tokens[#tokens + 1] = { text = text, line = number }
    start = line:find("[^%s,]", start + #text)
  end
  return false
end

--- Each NAME = VALUE ... of a namelist, with the values joined by blanks.
---@param settings import.Settings
---@param tokens import.Token[]
---@return import.Setting[]
local function assignments(settings, tokens)
  local found, values = {}, {}
  for k, token in ipairs(tokens) do
    local is_name = tokens[k + 1] and tokens[k + 1].text == "=" and token.text:find("^%a")
    if is_name then
      found[#found + 1], values[#found + 1] = { name = token.text, line = token.line }, {}
    elseif #found == 0 or (token.text == "=" and not tokens[k - 1].text:find("^%a")) then
      settings:reject(token.line, "expected NAME = VALUE, but found '%s'", token.text)
    elseif token.text ~= "=" then
      table.insert(values[#found], token.text)
    end
  end
  for k, setting in ipairs(found) do setting.text = table.concat(values[k], " ") end
  return found
end

--- The names of &cntrl and &ewald can be asked for. Any other namelist becomes one setting. It is reported, unless
--- it is a &wt of the bath's temperature, which is added to `ramps`.
---@param settings import.Settings
---@param group import.Token
---@param tokens import.Token[]
---@param ramps import.Ramp[]
local function add_namelist(settings, group, tokens, ramps)
  local parts, values = {}, {}
  for k, setting in ipairs(assignments(settings, tokens)) do
    parts[k], values[setting.name:lower()] = setting.name .. "=" .. setting.text, setting.text
    if (group.text == "cntrl" or group.text == "ewald") and setting.text ~= "" then
      local earlier = settings:add(setting.name, setting.text, setting.line)
      if earlier then settings:report(earlier, ("line %d replaces it"):format(setting.line)) end
    end
  end
  local text = table.concat(parts, ", ")
  if group.text == "cntrl" or group.text == "ewald" or text:upper():find("^TYPE=.END.$") then return end
  local whole = settings:add_other("&" .. group.text .. " " .. text, "", group.line)
  if group.text == "wt" and (values.type or ""):upper():find("^.TEMP0.$") then
    ramps[#ramps + 1] = { setting = whole, values = values }
  else
    settings:report(whole, "the run goes without it")
  end
end

--- Whatever comes before the first namelist is the title. Later lines outside namelists give groups and file names.
---@param settings import.Settings
---@param text string
---@return import.Ramp[]
return function(settings, text)
  local number, seen, group, tokens, ramps = 0, {}, nil, {}, {}
  for line in text:gmatch("(.-)\n") do
    number = number + 1
    local name, place = line:match("^%s*[&$](%a[%w_]*)()")
    if name and name:lower() ~= "end" then
      if group then settings:reject(number, "expected a / to end the &%s of line %d", group.text, group.line) end
      group, tokens = { text = name:lower(), line = number }, {}
      if seen.cntrl and group.text == "cntrl" then settings:reject(number, "&cntrl was already given") end
      seen[group.text] = true
    else
      place = 1
    end
    if not group then
      if next(seen) and line:find("^%s*[^%s!#]") and not name then
        settings:report({ name = line:match("^%s*(.*%S)"), text = "", line = number }, "the run goes without it")
      end
    elseif scan(tokens, line, number, place) then
      add_namelist(settings, group, tokens, ramps)
      group = nil
    end
  end
  if group then settings:reject(group.line, "the file is cut short: no / ends this &%s", group.text) end
  if not seen.cntrl then settings:reject(nil, "expected a line that begins with &cntrl") end
  return ramps
end
