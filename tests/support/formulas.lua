-- formulas.lua: random expressions that are defined everywhere, and their values by Lua's own arithmetic.
local formulas = {}

-- In each, the letters A, B and C stand for any formulas, and a letter that repeats for the same one.
local SHAPES = {
  "A + B", "A - B", "A * B", "A * B", "A * (B + C)", "A / (1 + B^2)", "-A", "A^2", "sin(A)^3", "A * A - B * A",
  "(1.8 + sin(A))^-2", "(1 + A^2)^0.5", "(1 + A^2)^-1.5", "(2 + cos(A))^tanh(B)", "math.pow(2 + sin(A), 1.3)",
  "2^cos(A)", "(cos(A) / 1.1)^19", "exp(-A^2)", "math.exp(sin(A))", "log(1 + A^2)", "log(2 + sin(A), 3)",
  "sqrt(0.5 + A^2)", "sin(A)", "cos(pi * A)", "tan(tanh(A))", "asin(0.9 * sin(A))", "acos(0.9 * tanh(A))", "atan(A)",
  "atan(A, 1 + B^2)", "tanh(A)", "erf(A)", "erfc(A)", "abs(A)", "min(A, B)", "max(A, B, C)", "max(0, A)^1.5",
  "where(A < 0.7, B, C)", "where(le(A, 0.4), B, 0)", "where(0.6 >= A, 1, B)", "(A + 0.123) % 0.77",
  "B * floor(A + 0.123)", "B * ceil(A + 0.123)", "sinh(2 * sin(A))", "cosh(tanh(A))", "math.rad(A)", "deg(sin(A)) / 50",
}

local function pick(list) return list[math.random(#list)] end

---@param variables string[]
---@param parameters string[]
---@param depth integer
---@return string
function formulas.random(variables, parameters, depth)
  if depth == 0 or depth < 3 and math.random() < 0.2 then
    local kind = math.random(5)
    return kind <= 3 and pick(variables) or kind == 4 and pick(parameters) or ("%.3f"):format(0.1 + 2 * math.random())
  end
  local parts = {}
  return (pick(SHAPES):gsub("[ABC]", function(letter)
    parts[letter] = parts[letter] or ("(%s)"):format(formulas.random(variables, parameters, depth - 1))
    return parts[letter]
  end))
end

--- By a series whose terms all have one sign.
local function erf(x)
  if math.abs(x) > 6 then return x > 0 and 1 or -1 end
  local term, sum = x, x
  for n = 1, 200 do
    term = term * 2 * x * x / (2 * n + 1)
    sum = sum + term
    if math.abs(term) <= 1e-17 * math.abs(sum) then break end
  end
  return 2 / math.sqrt(math.pi) * math.exp(-x * x) * sum
end

local functions = setmetatable({
  erf = erf,
  erfc = function(x) return 1 - erf(x) end,
  tanh = function(x) return 1 - 2 / (math.exp(2 * x) + 1) end,
  sinh = function(x) return (math.exp(x) - math.exp(-x)) / 2 end,
  cosh = function(x) return (math.exp(x) + math.exp(-x)) / 2 end,
  pow = function(x, y) return x ^ y end,
  le = function(a, b) return a <= b end,
  where = function(condition, a, b) return condition and a or b end,
}, { __index = math })
functions.math = functions

---@param text string
---@return fun(values: table<string, number>): number
function formulas.compile(text)
  local names = setmetatable({}, { __index = functions }) ---@type table<string, any>
  local chunk = load("return " .. text, "=formula", "t", names) or assert(load(text, "=formula", "t", names))
  return function(values)
    for name, value in pairs(values) do names[name] = value end
    return chunk()
  end
end

return formulas
