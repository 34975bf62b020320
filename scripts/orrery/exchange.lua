-- The module `orrery.exchange`: replica exchange between neighbors on a grid of states.
-- A simulation stays one state. A replica is a set of atoms, which moves from simulation to simulation.
local analysis = require "orrery.analysis"
local orrery = require "orrery"

local exchange = {}

local POOR_ACCEPTANCE, TRIES_THAT_TELL = 0.05, 20
local REPLICAS_PLOTTED = 4
local REPLICAS_FILE = "replicas.csv"

---@class orrery.Dimension: { [integer]: any } the values along one side of the grid
---@field name string
---@field crosses? boolean the values are different Hamiltonians
---@field is_ring? boolean the last value is a neighbor of the first

---@alias orrery.Pair [integer, integer]

---@class orrery.Exchange
---@field sims orrery.Simulation[] one for each point of the grid, with the first dimension running fastest
---@field grid orrery.Dimension[]
---@field every integer steps
---@field costs fun(couples: orrery.Pair[], dimension: orrery.Dimension): number[] what each swap would add, in kT
---@field temperatures? number[] by state, if they differ
---@field by_replica? boolean each trajectory follows a replica, and not its state
---@field record? fun(swapped: table<integer, integer>) gets the partner of each state that has just swapped

---@param grid orrery.Dimension[]
---@return integer
function exchange.count(grid)
  local count = 1
  for _, dimension in ipairs(grid) do count = count * #dimension end
  return count
end

---A state's place along each dimension.
---@param grid orrery.Dimension[]
---@param state integer
---@return integer[]
function exchange.places(grid, state)
  local places, rest = {}, state - 1
  for side, dimension in ipairs(grid) do places[side], rest = rest % #dimension + 1, rest // #dimension end
  return places
end

---The pairs that a round tries. The dimensions take turns, and in each the odd and the even pairs.
---@param grid orrery.Dimension[]
---@param round integer
---@return orrery.Pair[]
---@return integer side of the grid
function exchange.couples(grid, round)
  local side, parity, couples = (round - 1) % #grid + 1, ((round - 1) // #grid + 1) % 2, {}
  local length, stride = #grid[side], exchange.count { table.unpack(grid, 1, side - 1) }
  local closes_ring = grid[side].is_ring and length % 2 == 0 -- an odd ring would use its first state twice
  for state = 1, exchange.count(grid) do
    local place = exchange.places(grid, state)[side]
    if place % 2 == parity and (place < length or closes_ring) then
      couples[#couples + 1] = { state, state + (place % length + 1 - place) * stride }
    end
  end
  return couples, side
end

---A round trip goes from a dimension's first value to its last, or to the far side of a ring, and back.
local function count_trips(tally, grid)
  for replica, state in ipairs(tally.states) do
    for side, place in ipairs(exchange.places(grid, state)) do
      local trips, far = tally.trips[side], grid[side].is_ring and #grid[side] // 2 + 1 or #grid[side]
      if place == 1 and trips[replica] == "returning" then trips.count = trips.count + 1 end
      if place == 1 then trips[replica] = "leaving" end
      if place == far and trips[replica] then trips[replica] = "returning" end
    end
  end
end

---@param plan orrery.Exchange
local function attempt(plan, tally, round)
  local couples, side = exchange.couples(plan.grid, round)
  local costs, swapped, temperatures = plan.costs(couples, plan.grid[side]), {}, plan.temperatures
  for place, couple in ipairs(couples) do
    local a, b = couple[1], couple[2]
    local counts = tally.couples[side][a] or { partner = b, tried = 0, accepted = 0 }
    tally.couples[side][a], counts.tried = counts, counts.tried + 1
    if math.random() < math.exp(-costs[place]) then
      orrery.swap(plan.sims[a], plan.sims[b], temperatures and math.sqrt(temperatures[b] / temperatures[a]))
      counts.accepted, swapped[a], swapped[b] = counts.accepted + 1, b, a
    end
  end
  for replica, state in ipairs(tally.states) do tally.states[replica] = swapped[state] or state end
  count_trips(tally, plan.grid)
  if plan.record then plan.record(swapped) end
end

---The phase "exchange". Each round tries its swaps, adds a row to replicas.csv, and then runs.
---@param plan orrery.Exchange
---@param steps integer rounded up to whole rounds
function exchange.run(plan, steps)
  orrery.iterate("exchange", (steps + plan.every - 1) // plan.every, function(round)
    if round == 1 then
      local tally, headings = { states = {}, couples = {}, trips = {} }, {}
      for state = 1, #plan.sims do tally.states[state], headings[state] = state, "replica " .. state end
      for side = 1, #plan.grid do tally.couples[side], tally.trips[side] = {}, { count = 0 } end
      count_trips(tally, plan.grid)
      orrery.state.exchange = tally
      orrery.append(REPLICAS_FILE, "time (ps)," .. table.concat(headings, ",") .. "\n")
      orrery.run(plan.sims, 0) -- constrains the positions, and draws the velocities
    end
    local tally = orrery.state.exchange
    attempt(plan, tally, round)
    orrery.append(REPLICAS_FILE, ("%.12g,%s\n"):format(plan.sims[1]:time(), table.concat(tally.states, ",")))
    orrery.run(plan.sims, plan.every, plan.by_replica and tally.states or nil)
  end)
end

---Gives each state of an ensemble its `replicas`, for the errors of a profile.
---@param ensemble orrery.Ensemble the first states of the grid
---@param rounds integer how many of the last rounds its samples span
function exchange.trace(ensemble, rounds)
  local history = analysis.read(orrery.output_path(REPLICAS_FILE))
  local count, before = #ensemble.states[1].samples[1], #history.time - rounds
  if before < 0 then error(("the exchange has had only %d rounds"):format(#history.time), 2) end
  for _, state in ipairs(ensemble.states) do state.replicas = {} end
  for sample = 1, count do
    local row = before + (sample - 1) * rounds // count + 1
    for replica = 1, #history - 1 do
      local state = ensemble.states[history[replica + 1][row]]
      if state then state.replicas[sample] = replica end
    end
  end
end

---The share of swaps that were accepted between each value of a dimension and the next.
---@param grid orrery.Dimension[]
---@param side integer
---@return number[]? shares nil if there were too few tries to tell
function exchange.acceptances(grid, side)
  local tried, accepted = {}, {}
  for state, counts in pairs(orrery.state.exchange.couples[side]) do
    local place = exchange.places(grid, state)[side]
    tried[place], accepted[place] = (tried[place] or 0) + counts.tried, (accepted[place] or 0) + counts.accepted
  end
  for place = 1, #grid[side] - 1 do
    if (tried[place] or 0) < TRIES_THAT_TELL then return nil end
    accepted[place] = accepted[place] / tried[place]
  end
  return accepted
end

---Writes exchanges.csv.
---@param grid orrery.Dimension[]
---@return table[] items for the report
function exchange.summarize(grid)
  local tally, items, columns, shown = orrery.state.exchange, {}, {}, {}
  for place, name in ipairs { "state", "partner", "tried", "accepted", "acceptance" } do
    columns[place] = analysis.column({}, name)
  end
  local rows = {}
  for side, dimension in ipairs(grid) do
    local least, most, is_poor = 1, 0, false
    for state, counts in pairs(tally.couples[side]) do
      local share = counts.accepted / counts.tried
      rows[#rows + 1] = { state, counts.partner, counts.tried, counts.accepted, share }
      for place, column in ipairs(columns) do column[#rows] = rows[#rows][place] end
      least, most = math.min(least, share), math.max(most, share)
      is_poor = is_poor or share < POOR_ACCEPTANCE and counts.tried >= TRIES_THAT_TELL
    end
    local text = ("exchange of %s: %.0f to %.0f %% accepted, %d round trips"):format(
      dimension.name, 100 * math.min(least, most), 100 * most, tally.trips[side].count)
    items[side] = is_poor and { warning = text .. "; add states where exchanges.csv shows the fewest swaps" }
      or { note = text }
  end
  analysis.write_csv(orrery.output_path "exchanges.csv", columns)
  for replica = 1, #tally.states, (#tally.states - 1) // REPLICAS_PLOTTED + 1 do
    shown[#shown + 1] = "replica " .. replica
  end
  items[#items + 1] = { title = "The states of some replicas", file = REPLICAS_FILE, x = "time", y = shown }
  items[#items + 1] = { title = "Exchanges", headings = { "State", "Partner", "Tried", "Accepted", "Share" },
                        rows = rows }
  return items
end

return exchange
