-- series.lua: a CSV file of any length as a few hundred buckets of consecutive rows, and means with errors from those.
local tables = require "orrery.analysis.tables"

local series = {}

local MOST_BUCKETS, BLOCKS = 512, 10
local MOST_COLUMNS = 24 -- a Lua pattern has at most 32 captures

---@class report.Column
---@field name string
---@field unit? string
---@field place integer in the file, from 1

---@class report.Bucket its lists go by column
---@field count integer
---@field sum number[] of the values less the first row's, which keeps the squares small
---@field squares number[]
---@field low number[]
---@field high number[]

---@class report.Series
---@field columns report.Column[]
---@field origin? number[] the first row, which is in no bucket
---@field buckets report.Bucket[]
---@field rows integer in the buckets
---@field unreadable integer rows that were left out

---It captures the columns, which are in the file's order, and reads no further.
local function row_pattern(columns)
  local pattern, reached = "^", 0
  for _, column in ipairs(columns) do
    pattern = pattern .. ("[^,]*,"):rep(column.place - reached - 1) .. "([^,]*),"
    reached = column.place
  end
  return pattern:sub(1, -2)
end

---@return report.Bucket
local function new_bucket(width)
  local bucket = { count = 0, sum = {}, squares = {}, low = {}, high = {} }
  for k = 1, width do bucket.sum[k], bucket.squares[k], bucket.low[k], bucket.high[k] = 0, 0, math.huge, -math.huge end
  return bucket
end

---@param buckets report.Bucket[]
---@return report.Bucket
local function merged(buckets, first, last)
  local total = new_bucket(#buckets[first].sum)
  for index = first, last do
    local part = buckets[index]
    total.count = total.count + part.count
    for k = 1, #total.sum do
      total.sum[k], total.squares[k] = total.sum[k] + part.sum[k], total.squares[k] + part.squares[k]
      total.low[k], total.high[k] = math.min(total.low[k], part.low[k]), math.max(total.high[k], part.high[k])
    end
  end
  return total
end

local function add_row(bucket, row, origin)
  local sum, squares, low, high = bucket.sum, bucket.squares, bucket.low, bucket.high
  for k = 1, #origin do
    local value = row[k]
    local offset = value - origin[k]
    sum[k], squares[k] = sum[k] + offset, squares[k] + offset * offset
    if value < low[k] then low[k] = value end
    if value > high[k] then high[k] = value end
  end
  bucket.count = bucket.count + 1
end

---Turns the cells into finite floats, or returns false.
local function convert(row, width)
  for k = 1, width do
    local value = tonumber(row[k] or "")
    if not value or value - value ~= 0 then return false end
    row[k] = value + 0.0
  end
  return true
end

---@param data report.Series
local function read_rows(file, data)
  local pattern, width, size = row_pattern(data.columns), #data.columns, 1
  local buckets = data.buckets
  for line in file:lines("L") do
    if line:byte(-1) ~= 10 then break end -- the run is still writing it
    local row = { line:match(pattern) }
    if not convert(row, width) then
      data.unreadable = data.unreadable + 1
    elseif not data.origin then
      data.origin = row
    else
      if data.rows == size * MOST_BUCKETS then
        for k = 1, MOST_BUCKETS do buckets[k] = 2 * k <= MOST_BUCKETS and merged(buckets, 2 * k - 1, 2 * k) or nil end
        size = 2 * size
      end
      if data.rows % size == 0 then buckets[#buckets + 1] = new_bucket(width) end
      add_row(buckets[#buckets], row, data.origin)
      data.rows = data.rows + 1
    end
  end
end

---@param path string
---@param is_wanted fun(column: report.Column): boolean
---@return report.Series? data nil if the file has no whole row yet
function series.read(path, is_wanted)
  local file <close> = io.open(path, "rb")
  local header = file and file:read("L")
  if not header then return nil end
  local data = { columns = {}, buckets = {}, rows = 0, unreadable = 0 }
  for place, heading in ipairs(tables.csv_header((header:gsub("\n$", "")))) do
    local column = { name = heading.name, unit = heading.unit, place = place }
    if #data.columns < MOST_COLUMNS and is_wanted(column) then table.insert(data.columns, column) end
  end
  if #data.columns > 1 then read_rows(file, data) end
  return data.origin and data
end

---@class report.Point
---@field mean number
---@field low number
---@field high number

---The first row, then each bucket.
---@param data report.Series
---@param k integer the column
---@return report.Point[]
function series.points(data, k)
  local origin = data.origin[k]
  local points = { { mean = origin, low = origin, high = origin } }
  for _, bucket in ipairs(data.buckets) do
    points[#points + 1] = { mean = origin + bucket.sum[k] / bucket.count, low = bucket.low[k], high = bucket.high[k] }
  end
  return points
end

---@class report.Mean
---@field value number
---@field deviation number of one row
---@field error? number from the scatter of ten blocks, if there are that many rows

---@param data report.Series
---@return report.Mean
local function mean_between(data, k, first, last)
  local all, count = merged(data.buckets, first, last), last - first + 1
  local offset = all.sum[k] / all.count
  if all.low[k] == all.high[k] then return { value = all.low[k], deviation = 0, error = 0 } end
  local mean = { value = data.origin[k] + offset,
                 deviation = math.sqrt(math.max(all.squares[k] / all.count - offset ^ 2, 0)) }
  if count < BLOCKS then return mean end
  local scatter = 0
  for index = 1, BLOCKS do
    local block = merged(data.buckets, first + (index - 1) * count // BLOCKS, first + index * count // BLOCKS - 1)
    scatter = scatter + block.count * (block.sum[k] / block.count - offset) ^ 2
  end
  mean.error = math.sqrt(scatter / all.count / (BLOCKS - 1))
  return mean
end

---There must be a bucket.
---@param data report.Series
---@param k integer the column
---@return report.Mean whole
---@return report.Mean second_half
---@return boolean is_changing whether the halves differ by more than four standard errors
function series.means(data, k)
  local count = #data.buckets
  local early, late = mean_between(data, k, 1, math.max(count // 2, 1)), mean_between(data, k, count // 2 + 1, count)
  local is_changing = early.error and late.error
      and math.abs(late.value - early.value) > 4 * math.sqrt(early.error ^ 2 + late.error ^ 2)
  return mean_between(data, k, 1, count), late, is_changing or false
end

return series
