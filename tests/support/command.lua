-- command.lua: runs the program as a user would, on run files in the scratch folder.
local amber = require "support.amber"
local files = require "support.files"
local test = require "support.test"

local command = {}

---@param word string
---@return string
function command.quote(word) return "'" .. word:gsub("'", [['\'']]) .. "'" end

command.PROGRAM = command.quote(assert(os.getenv("ORRERY_TEST_PROGRAM")))

--- Runs a shell line, which must end with `status` and mention every pattern on standard error.
---@param line string
---@param status integer
---@param ... string
---@return string output
---@return string errors
function command.shell(line, status, ...)
  local _, _, actual = os.execute(("(%s) >output.txt 2>errors.txt"):format(line))
  local output, errors = files.read("output.txt"), files.read("errors.txt")
  if actual ~= status then
    error(("`%s` ended with %d and not %d:\n%s%s"):format(line, actual, status, output, errors), 2)
  end
  test.mentions(errors, ...)
  return output, errors
end

--- The same for the program, which sees no GPU.
---@param arguments string
---@param status integer
---@param ... string
---@return string output
---@return string errors
function command.orrery(arguments, status, ...)
  local line = ("CUDA_VISIBLE_DEVICES= OMP_NUM_THREADS=1 %s %s"):format(command.PROGRAM, arguments)
  return command.shell(line, status, ...)
end

--- Lines 3 to 8 of the usual run file.
command.DYNAMICS = [[
integrator: {type: leapfrog, timestep: 2 fs}
thermostat: {type: v-rescale, temperature: 300 K}
run: {steps: 20, seed: 1}
outputs:
  - {type: energies, every: 5 steps}
  - {type: trajectory, every: 10 steps}
]]

--- Writes STEM.yaml, whose first two lines name the model's files and a cutoff.
---@param model Model
---@param rest? string the other lines; by default command.DYNAMICS
---@return string stem
---@return {topology: string, coordinates: string} system
function command.run_file(model, rest)
  local stem, system = files.new_name("job"), amber.write(model)
  files.write(stem .. ".yaml", ("system: {topology: %s, coordinates: %s}\nforcefield: {cutoff: %s}\n%s"):format(
    system.topology, system.coordinates, model.cell and "0.6 nm" or "none", rest or command.DYNAMICS))
  return stem, system
end

--- The number after "key:" in the program's YAML.
---@param text string
---@param key string
---@return number
function command.number(text, key) return assert(tonumber(text:match("%f[%w]" .. key .. ": (%S+)")), key) end

--- Every number in the text.
---@param text string
---@return number[]
function command.numbers(text)
  local numbers = {}
  for word in text:gmatch("[^%s,]+") do numbers[#numbers + 1] = assert(tonumber(word), word) end
  return numbers
end

return command
