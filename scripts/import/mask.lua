-- mask.lua: turns an AMBER mask into a selection.

local OPERATORS = { ["&"] = "and", ["|"] = "or", ["!"] = "not", ["("] = "(", [")"] = ")", ["*"] = "all" }
--- The tests for a field's numbers and for its names.
local FIELDS = { [":"] = { "residue", "resname" }, ["@"] = { "index", "name" }, ["@%"] = { nil, "type" },
                 ["@/"] = { nil, "element" } }

---@param field string a key of FIELDS
---@param list string
---@return string? test nil if an item has no equivalent
local function field_test(field, list)
  local values, tests = { {}, {} }, {}
  for item in list:gmatch("[^,]+") do
    local kind = (item:find("^%d+$") or item:find("^%d+%-%d+$")) and 1 or 2
    if not (FIELDS[field] or {})[kind] or item:find("[^%w'*=?+_-]") then return nil end
    table.insert(values[kind], (item:gsub("=", "*")))
  end
  for kind, items in ipairs(values) do
    if #items > 0 then tests[#tests + 1] = FIELDS[field][kind] .. " " .. table.concat(items, " ") end
  end
  return #tests == 2 and "(" .. table.concat(tests, " or ") .. ")" or tests[1]
end

---@param quoted string the mask as the namelist has it
---@return string? selection nil for a mask by distance, chain or molecule, or a malformed one
return function(quoted)
  local mask, words, place = quoted:match("^['\"](.*)['\"]$") or quoted, {}, 1
  local after_test = false
  while mask:find("%S", place) do
    local sign, rest = mask:match("^%s*(%S)()", place)
    local field, list, stop = mask:match("^%s*([:@][%%/]?)([^%s:@&|!()]+)()", place)
    local word = OPERATORS[sign] or field and field_test(field, list)
    if not word then return nil end
    -- Fields that touch, as in :1-10@CA, count as one test.
    if field and after_test then
      words[#words] = ("(%s and %s)"):format(words[#words], word)
    else
      words[#words + 1] = word
    end
    place, after_test = stop or rest, field ~= nil
  end
  return #words > 0 and table.concat(words, " ") or nil
end
