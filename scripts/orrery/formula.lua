-- The module `orrery.formula`: a script's function as the text of an expression, which is what a run's settings hold.
-- The text is the function's own source, after the values that it takes from the script.

local MAX_DEPTH = 16

---@param message string
---@param ... any
---@return any never
local function refuse(message, ...) error(message:format(...), 0) end

---@param fn function
---@return string names joined by commas
local function argument_names(fn)
  local names = {}
  for k = 1, debug.getinfo(fn, "u").nparams do names[k] = debug.getlocal(fn, k) end
  return table.concat(names, ", ")
end

---The lines of the function's definition.
---@param info debuginfo
---@return string
local function lines_of(info)
  local text = info.source
  if text:sub(1, 1) == "@" then
    local file <close>, problem = io.open(text:sub(2), "rb")
    if not file then return refuse("cannot read the function's source: %s", problem) end
    text = file:read("a") or ""
  end
  local lines, number = {}, 0
  for line in (text:gsub("\r\n?", "\n") .. "\n"):gmatch("(.-)\n") do
    number = number + 1
    if number >= info.linedefined and number <= info.lastlinedefined then lines[#lines + 1] = line end
  end
  return table.concat(lines, "\n")
end

---Lua knows a function's first and last line, and no columns. So each `function` of the first is tried with each `end`
---of the last.
---@param fn function
---@return string
local function source_of(fn)
  local info = debug.getinfo(fn, "S")
  local text, found = lines_of(info), nil
  local first_line_end, last_line = text:find("\n") or #text, text:match("^.*\n()") or 1
  for start, open in text:sub(1, first_line_end):gmatch("()%f[%w_]function%f[^%w_][%s%w_.]*()%(") do
    for stop in text:gmatch("%f[%w_]end%f[^%w_]()", math.max(start --[[@as integer]], last_line)) do
      local candidate = "function" .. text:sub(open, stop - 1)
      local chunk = load("return " .. candidate, "=candidate", "t", {})
      if chunk then
        if argument_names(chunk()) ~= argument_names(fn) then break end
        if found and found ~= candidate then
          refuse("two functions begin on line %d of %s; give each its own line", info.linedefined, info.short_src)
        end
        found = candidate
        break
      end
    end
  end
  return found or refuse("cannot find the function's source at line %d of %s", info.linedefined, info.short_src)
end

---What the function takes from the script: its upvalues, and the numbers and Lua functions among the globals that its
---source names.
---@param fn function
---@param source string
---@return { name: string, value: any }[]
local function captures_of(fn, source)
  local captures, seen, globals = {}, {}, nil
  for k = 1, debug.getinfo(fn, "u").nups do
    local name, value = debug.getupvalue(fn, k)
    if name == "_ENV" then globals = value else captures[#captures + 1] = { name = name, value = value } end
    seen[name] = true
  end
  for name in source:gsub("%-%-[^\n]*", ""):gmatch("%f[%w_][%a_][%w_]*") do
    local value = globals and not seen[name] and rawget(globals, name)
    if type(value) == "number" or type(value) == "function" and debug.getinfo(value, "S").what == "Lua" then
      captures[#captures + 1] = { name = name, value = value }
    end
    seen[name] = true
  end
  return captures
end

---@type fun(name: string, value: any, visible: table<string, any>, depth: integer): string
local literal_of

---@param number number
---@return string text that reads back the same
local function number_text(number)
  local short = tostring(number)
  return tonumber(short) == number and short or ("%q"):format(number)
end

---The locals that a function needs, a statement a line, and its source.
---@param fn function
---@param outer table<string, any> the locals that are already declared
---@param depth integer
---@return string locals
---@return string source
local function closure_of(fn, outer, depth)
  local source, visible, lines = source_of(fn), setmetatable({}, { __index = outer }), {}
  for _, capture in ipairs(captures_of(fn, source)) do
    local name, value = capture.name, capture.value
    if visible[name] ~= value or value == nil then
      visible[name] = value
      local declaration = type(value) == "function" and "local %s; %s = %s\n" or "local %s%.0s = %s\n"
      lines[#lines + 1] = declaration:format(name, name, literal_of(name, value, visible, depth + 1))
    end
  end
  return table.concat(lines), source
end

function literal_of(name, value, visible, depth)
  local kind = type(value)
  if depth > MAX_DEPTH then refuse("the function uses '%s', which is nested too deeply or contains itself", name) end
  if kind == "number" then return number_text(value) end
  if kind == "nil" or kind == "boolean" or kind == "string" then return ("%q"):format(value) end
  if value == math then return "math" end
  for key, member in pairs(math) do
    if member == value then return "math." .. key end
  end
  if kind == "function" and debug.getinfo(value, "S").what == "Lua" then
    local locals, source = closure_of(value, visible, depth)
    return locals == "" and source or ("(function()\n%sreturn %s\nend)()"):format(locals, source)
  end
  if kind ~= "table" or getmetatable(value) then
    refuse("the function uses '%s', but an expression takes only numbers, plain tables, Lua functions and math", name)
  end
  local fields = {}
  for key, member in pairs(value) do
    local key_text = literal_of(name, key, visible, depth + 1)
    fields[#fields + 1] = ("[%s] = %s"):format(key_text, literal_of(name, member, visible, depth + 1))
  end
  table.sort(fields)
  return "{" .. table.concat(fields, ", ") .. "}"
end

---The function is called with the variables and parameters that its arguments name.
---@param fn function
---@return string
return function(fn)
  if debug.getinfo(fn, "S").what ~= "Lua" then refuse("the function must be written in Lua, as function(r) ... end") end
  local locals, source = closure_of(fn, {}, 0)
  local arguments = argument_names(fn)
  if locals == "" then return ("(%s)(%s)"):format(source, arguments) end
  return ("local function energy()\n%sreturn %s\nend\nreturn energy()(%s)"):format(locals, source, arguments)
end
