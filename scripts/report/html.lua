-- html.lua: markup in which a string is always text. Only this file's functions make markup.
local html = {}

---@class report.Markup
---@field source string

---@alias report.Content string|report.Markup|report.Content[]

---Bytes that are not UTF-8, and control characters, become the replacement character.
local function escaped(text)
  if not utf8.len(text) then text = text:gsub("[\128-\255]", "\u{FFFD}") end
  text = text:gsub("[\0-\8\11-\31\127]", "\u{FFFD}")
  return (text:gsub("[&<>\"']", function(character) return ("&#%d;"):format(character:byte()) end))
end

---@param content report.Content
---@return string
function html.source(content)
  if type(content) == "string" then return escaped(content) end
  if content.source then return content.source end
  local parts = {}
  for k, part in ipairs(content) do parts[k] = html.source(part) end
  return table.concat(parts)
end

---For markup of the program's own.
---@param source string
---@return report.Markup
function html.trusted(source) return { source = source } end

---Each "%s" of `template`, which is the program's own, takes one content, in an element or in a quoted attribute.
---@param template string
---@param ... report.Content
---@return report.Markup
function html.fill(template, ...)
  local sources = {}
  for k, content in ipairs { ... } do sources[k] = html.source(content) end
  return html.trusted(template:format(table.unpack(sources)))
end

---@param headings string[]
---@param rows report.Content[][]
---@return report.Markup
function html.table(headings, rows)
  local function row(cells, template)
    local filled = {}
    for k, cell in ipairs(cells) do filled[k] = html.fill(template, cell) end
    return html.fill("<tr>%s</tr>\n", filled)
  end
  local body = { row(headings, "<th>%s</th>") }
  for k, cells in ipairs(rows) do body[k + 1] = row(cells, "<td>%s</td>") end
  return html.fill('<div class="card"><table>\n%s</table></div>\n', body)
end

return html
