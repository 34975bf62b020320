-- The module `orrery`: load simulations and steer them.
-- Numbers are in nm, ps, kJ/mol, u, e, K, bar and rad, and atoms count from 1.
local core = require "orrery.core"

---@alias orrery.Vector [number, number, number]

---@class orrery.Options
---@field device? string a device plugin, or "auto"
---@field precision? "mixed"|"double"
---@field threads? integer
---@field output? string|false the run's folder; false writes no files

---@class orrery.Energy: { [string]: number } also each term, by name
---@field potential number
---@field kinetic? number this and the rest need an integrator
---@field total? number
---@field temperature? number
---@field pressure? number this and the rest need a box
---@field volume? number
---@field density? number in g/mL

---@class orrery.Evaluation
---@field potential number
---@field terms table<string, number>
---@field virial { xx: number, yy: number, zz: number, xy: number, xz: number, yz: number } in kJ/mol
---@field forces orrery.Vector[]

---@class orrery
---@field device string this and the next two are the command line's
---@field precision "mixed"|"double"
---@field threads integer
local orrery = { device = core.device, precision = core.precision, threads = core.threads }

---@class orrery.Simulation
local Simulation = core.methods

---Reads a run file and sets it up, without running it.
---@param source string|table a path, from the script's folder, or a table shaped like a run file
---@param overrides? table<string, any> values by path, such as { ["run.seed"] = 7 }
---@param options? orrery.Options in place of the command line's
---@return orrery.Simulation
function orrery.load(source, overrides, options)
  return core.load(source, overrides or {}, options or {})
end

---Wall time, for measuring intervals. Lua's os.clock counts processor time instead.
---@return number seconds since some fixed moment
function orrery.clock()
  return core.clock()
end

---Minimizes the potential energy.
function Simulation:minimize()
  core.minimize(self)
end

---Runs dynamics and writes the outputs that fall due. With run.minimize, it first minimizes, unless that has been done.
---@param length? string|integer a time such as "10 ps", or steps; by default the run file's
function Simulation:run(length)
  core.run(self, length)
end

---The columns of energy.csv at the present step, as a run from here would write them. It changes nothing. Where
---dynamics could not start, as from a clash, it gives only the potential energy and its terms.
---@return orrery.Energy
function Simulation:energy()
  return core.energy(self)
end

---Energy, virial and forces at the present positions, which stay as they are.
---@param options? { fresh?: boolean } fresh builds the pair lists anew first
---@return orrery.Evaluation
function Simulation:evaluate(options)
  for key in pairs(options or {}) do
    if key ~= "fresh" then
      error(("evaluate has no option '%s'; did you mean 'fresh'?"):format(key), 2)
    end
  end
  return core.evaluate(self, options and options.fresh)
end

---The atoms that a selection such as "name CA and resid 3 to 10" picks. To pick none is an error.
---@param text string
---@return integer[] atoms in rising order
function Simulation:select(text)
  return core.select(self, text)
end

---@return number ps
function Simulation:time()
  return core.time(self)
end

---@return integer
function Simulation:step()
  return core.step(self)
end

---Positions, with atoms followed across the faces of the box.
---@return orrery.Vector[]
function Simulation:positions()
  return core.positions(self)
end

---@param positions orrery.Vector[] one for each atom
function Simulation:set_positions(positions)
  core.set_positions(self, positions)
end

---@return orrery.Vector[]? velocities nil if there are none
function Simulation:velocities()
  return core.velocities(self)
end

---@return orrery.Vector[]? vectors a, b and c; nil with no box
function Simulation:box()
  return core.box(self)
end

---Writes the final coordinates, closes the files and frees the device. The end of the script does so too.
function Simulation:close()
  core.close(self)
end

return orrery
