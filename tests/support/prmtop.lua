-- prmtop.lua: edits the sections of an AMBER topology.
local prmtop = {}

--- The text without the sections whose names match a Lua pattern.
---@param text string
---@param pattern string
---@return string
function prmtop.without(text, pattern) return (text:gsub("%%FLAG " .. pattern .. "\n%%FORMAT[^%%]*", "")) end

--- The text with these sections at its end, in place of any of the same names.
---@param text string
---@param sections table[] a name, then values that are all integers, all floats or all texts
---@return string
function prmtop.with(text, sections)
  local layouts = { integer = { "4I8", "%8d" }, float = { "4E25.17", "%25.17E" }, string = { "4a4", "%-4s" } }
  for _, section in ipairs(sections) do
    local layout, fields = layouts[math.type(section[2] or 0) or "string"], {}
    for k = 1, #section - 1 do fields[k] = layout[2]:format(section[k + 1]) .. (k % 4 == 0 and "\n" or "") end
    local heading = ("%%FLAG %s\n%%COMMENT added by a test\n%%FORMAT(%s)\n"):format(section[1], layout[1])
    text = prmtop.without(text, section[1]) .. heading .. table.concat(fields) .. "\n"
  end
  return text
end

return prmtop
