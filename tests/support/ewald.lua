-- ewald.lua: Ewald's sum, term by term, converged to about 1 part in 10^9.
local reference = require "support.reference"
local vector = require "support.vector"

local ewald = {}

--- Both sums stop where their Gaussian factor is exp(-REACH^2).
local REACH = 4.6

--- erf(x) / x, by a series of positive terms.
local function erf_over_x(x)
  local term, sum, n = 1, 1, 0
  while term > 1e-17 * sum do
    n = n + 1
    term = term * 2 * x * x / (2 * n + 1)
    sum = sum + term
  end
  return 2 / math.sqrt(math.pi) * math.exp(-x * x) * sum
end

--- An excluded pair loses the smooth part at any distance, and has no other.
local function add_near_pairs(sums, model, beta)
  for first = 1, #model.charges do
    for second = first + 1, #model.charges do
      local apart, excluded = model:separation(first, second), model.excluded[first][second]
      local r, product = vector.length(apart), reference.COULOMB * model.charges[first] * model.charges[second]
      if excluded or beta * r < REACH then
        local potential = (excluded and 0 or 1 / r) - beta * erf_over_x(beta * r)
        local gaussian = 2 * beta / math.sqrt(math.pi) * math.exp(-(beta * r) ^ 2)
        local slope = r > 0 and -(potential + gaussian) / r or 0
        sums:add_pair("coulomb", { first, second }, apart, product * potential, product * slope)
      end
    end
  end
end

--- The wave vectors k and -k.
local function add_wave(sums, model, beta, k)
  local cosines, sines, real, imaginary, k2 = {}, {}, 0, 0, vector.dot(k, k)
  for atom, position in ipairs(model.positions) do
    local phase, charge = k[1] * position[1] + k[2] * position[2] + k[3] * position[3], model.charges[atom]
    cosines[atom], sines[atom] = charge * math.cos(phase), charge * math.sin(phase)
    real, imaginary = real + cosines[atom], imaginary + sines[atom]
  end
  local weight = 4 * math.pi * reference.COULOMB / model.cell.volume * math.exp(-k2 / (4 * beta ^ 2)) / k2
  local energy = weight * (real ^ 2 + imaginary ^ 2)
  sums:add_energy("coulomb", energy)
  sums:add_isotropic_virial(energy)
  sums:add_virial(-2 * energy * (1 / k2 + 1 / (4 * beta ^ 2)), k, k)
  for atom, force in ipairs(sums.forces) do
    local factor = 2 * weight * (sines[atom] * real - cosines[atom] * imaginary)
    force[1], force[2], force[3] = force[1] + factor * k[1], force[2] + factor * k[2], force[3] + factor * k[3]
  end
end

local function add_waves(sums, model, beta)
  local longest, most = 2 * beta * REACH, {}
  for axis = 1, 3 do most[axis] = math.floor(longest * model.cell.lengths[axis] / (2 * math.pi)) end
  for a = 0, most[1] do
    for b = a > 0 and -most[2] or 0, most[2] do
      for c = (a > 0 or b > 0) and -most[3] or 1, most[3] do
        local k = vector.times(2 * math.pi, vector.combine(model.cell.duals, { a, b, c }))
        if vector.length(k) < longest then add_wave(sums, model, beta, k) end
      end
    end
  end
end

--- Adds the periodic Coulomb sum, with a uniform background that cancels any net charge.
---@param sums Sums
---@param model Model
---@return Sums sums
function ewald.add(sums, model)
  local beta, net, squares = REACH / (model.cell:width() / 2), 0, 0
  for _, charge in ipairs(model.charges) do net, squares = net + charge, squares + charge ^ 2 end
  add_near_pairs(sums, model, beta)
  add_waves(sums, model, beta)
  local background = -math.pi * reference.COULOMB * net ^ 2 / (2 * model.cell.volume * beta ^ 2)
  sums:add_energy("coulomb", background - reference.COULOMB * beta / math.sqrt(math.pi) * squares)
  sums:add_isotropic_virial(background)
  return sums
end

return ewald
