-- frames.lua: reads trajectories and tables, with no code in common with the program.
local Cell = require "support.cell"
local command = require "support.command"
local files = require "support.files"
local test = require "support.test"

local frames = {}

---@class Frame
---@field step? integer
---@field time number
---@field cell? Cell
---@field positions Vector[]
---@field velocities? Vector[]
---@field forces? Vector[]

--- A function that unpacks what comes next, and one that says whether bytes are left.
local function scanner(bytes, order)
  local at = 1
  return function(format)
    local values = { string.unpack(order .. format, bytes, at) }
    at = table.remove(values)
    return table.unpack(values)
  end, function() return at <= #bytes end
end

local function float_vectors(take, count, factor)
  local list = {}
  for n = 1, count do
    local x, y, z = take("fff")
    list[n] = { factor * x, factor * y, factor * z }
  end
  return list
end

local function bit_length(number) return number == 0 and 0 or 1 + bit_length(number >> 1) end

--- Enough of XTC's packing for one scale below 37, and boxes whose three ranges fit 62 bits together.
local function unpack_xtc(take, count)
  local precision, low, high, scale = take("f"), { take("i4i4i4") }, { take("i4i4i4") }, take("i4")
  local packed, used, points, run = take("s4"), 0, {}, 0
  take(("x"):rep(-#packed % 4))
  local function bits(width)
    local value = 0
    for bit = used, used + width - 1 do value = value << 1 | packed:byte(bit // 8 + 1) >> (7 - bit % 8) & 1 end
    used = used + width
    return value
  end
  local function digits(width, ranges, base, offset)
    local joined, point = 0, {}
    for done = 0, width - 1, 8 do joined = joined | bits(math.min(8, width - done)) << done end
    for k = 3, 1, -1 do point[k], joined = base[k] + joined % ranges[k] - offset, joined // ranges[k] end
    return point
  end
  local ranges, range = {}, math.floor(2 ^ (scale / 3) + 1e-9)
  for k = 1, 3 do ranges[k] = high[k] - low[k] + 1 end
  while #points < count do
    local point = digits(bit_length(ranges[1] * ranges[2] * ranges[3]), ranges, low, 0)
    points[#points + 1] = point
    if bits(1) == 1 then run = (bits(5) - 1) / 3 end
    for k = 1, run do
      point = digits(scale, { range, range, range }, point, range // 2)
      table.insert(points, k == 1 and #points or #points + 1, point)
    end
  end
  test.equal("the count of packed bytes", #packed, (used + 7) // 8)
  for n, point in ipairs(points) do points[n] = { point[1] / precision, point[2] / precision, point[3] / precision } end
  return points
end

local function read_xtc(bytes)
  local list, take, has_more = {}, scanner(bytes, ">")
  while has_more() do
    local magic, count, step, time = take("i4i4i4f")
    local axes = float_vectors(take, 3, 1)
    test.equal("the magic number", magic, 1995)
    test.equal("the repeated atom count", take("i4"), count)
    list[#list + 1] = { step = step, time = time, cell = axes[1][1] ~= 0 and Cell.of_axes(axes) or nil,
                        positions = count <= 9 and float_vectors(take, count, 1) or unpack_xtc(take, count) }
  end
  return list
end

local function read_dcd(bytes)
  local list, take, has_more = {}, scanner(bytes, "=")
  local function record()
    local payload, marker = take("s4I4")
    test.equal("a record's closing length", marker, #payload)
    return payload
  end
  local signature, count, first_step, interval, _, timestep, has_cell = string.unpack("c4i4i4i4c24fi4", record())
  test.equal("the signature", signature, "CORD")
  record()
  local atom_count = string.unpack("i4", record())
  for index = 1, count do
    local step = first_step + (index - 1) * interval
    local frame = { step = step, time = step * timestep * 0.04888821, positions = {} }
    if has_cell == 1 then
      local a, cos_gamma, b, cos_beta, cos_alpha, c = string.unpack("dddddd", record())
      local function angle(cosine) return math.deg(math.acos(cosine)) end
      frame.cell = Cell.new({ a / 10, b / 10, c / 10 }, { angle(cos_alpha), angle(cos_beta), angle(cos_gamma) })
    end
    local axes = { record(), record(), record() }
    for atom = 1, atom_count do
      frame.positions[atom] = {}
      for k = 1, 3 do frame.positions[atom][k] = 0.1 * string.unpack("f", axes[k], 4 * atom - 3) end
    end
    list[index] = frame
  end
  test.equal("whether bytes follow the counted frames", has_more(), false)
  return list
end

--- The header of a classic NetCDF file with 64-bit offsets.
local function netcdf_header(bytes)
  local take = scanner(bytes, ">")
  local function text()
    local word = take("s4")
    take(("x"):rep(-#word % 4))
    return word
  end
  local function each(read_item)
    local items = {}
    for index = 1, select(2, take("I4I4")) do
      local name = text()
      items[name] = read_item()
      items[index] = items[name]
    end
    return items
  end
  local function attribute() return take("I4") == 2 and text() or select(2, take("I4d")) end
  test.equal("the signature", take("c4"), "CDF\2")
  local header = { count = take("I4"), record_size = 0 }
  header.dimensions = each(function() return (take("I4")) end)
  header.attributes = each(attribute)
  header.variables = each(function()
    local shape = { take(("I4"):rep(take("I4"))) }
    local variable = each(attribute)
    variable.type, variable.size, variable.start = take("I4I4I8")
    if header.dimensions[shape[1] + 1] == 0 then header.record_size = header.record_size + variable.size end
    return variable
  end)
  return header
end

local function read_netcdf(bytes)
  local list, header = {}, netcdf_header(bytes)
  test.equal("the conventions", header.attributes.Conventions, "AMBER")
  test.equal("the length", #bytes, header.variables.time.start + header.count * header.record_size)
  for index = 1, header.count do
    local function open(name, unit)
      local variable = header.variables[name]
      if not variable then return nil end
      test.equal("the unit of " .. name, variable.units, unit)
      local start = variable.start + (index - 1) * header.record_size
      return scanner(bytes:sub(start + 1, start + variable.size), ">"), variable.scale_factor or 1
    end
    local function vectors(name, unit, factor)
      local take, scale = open(name, unit)
      return take and float_vectors(take, header.dimensions.atom, factor * scale)
    end
    local lengths, angles = open("cell_lengths", "angstrom"), open("cell_angles", "degree")
    list[index] = {
      time = assert(open("time", "picosecond"))("d"),
      cell = lengths and angles and Cell.new({ lengths("d") / 10, lengths("d") / 10, lengths("d") / 10 },
                                             { angles("ddd") }),
      positions = vectors("coordinates", "angstrom", 0.1),
      velocities = vectors("velocities", "angstrom/picosecond", 0.1),
      forces = vectors("forces", "kilocalorie/mole/angstrom", 41.84),
    }
  end
  return list
end

--- The frames of a trajectory that Orrery wrote, in Orrery's units.
---@param path string
---@return Frame[]
function frames.read(path)
  return ({ xtc = read_xtc, dcd = read_dcd, nc = read_netcdf })[path:match("%w+$")](files.read(path))
end

--- The rows of a CSV table, each by its columns' names less their units.
---@param text string
---@return table<string, number>[]
function frames.rows(text)
  local rows, header = {}, text:match("(.-)\n")
  for line in text:sub(#header + 2):gmatch("(.-)\n") do
    local row, numbers, column = {}, command.numbers(line), 0
    for cell in header:gmatch("[^,]+") do
      column = column + 1
      row[cell:match("^(.-) %(") or cell] = numbers[column]
    end
    test.equal("the count of cells", #numbers, column)
    rows[#rows + 1] = row
  end
  return rows
end

return frames
