-- gromacs.lua: writes small GROMACS inputs, and loads them.
local files = require "support.files"
local orrery = require "orrery"
local simulation = require "support.simulation"
local test = require "support.test"

local gromacs = {}

gromacs.COULOMB = 138.93545764438198

--- The text of a gro file with eight decimals, whose atoms are all named A.
---@param positions number[][]
---@param box? string its last line; by default no box
---@return string
function gromacs.gro(positions, box)
  local lines = { "generated", #positions }
  for atom, position in ipairs(positions) do
    lines[#lines + 1] = ("    1MOL      A%5d%13.8f%13.8f%13.8f"):format(atom % 100000, table.unpack(position))
  end
  lines[#lines + 1] = box or "0 0 0"
  return table.concat(lines, "\n") .. "\n"
end

--- A whole topology: one molecule, with an atom for each item of `atoms`, which is "TYPE [CHARGE [MASS]]".
---@param parameters string from [ defaults ] on
---@param atoms string[]
---@param sections? string those that follow [ atoms ]
---@param nrexcl? integer by default 0
---@return string
function gromacs.top(parameters, atoms, sections, nrexcl)
  local lines = { parameters, "[ moleculetype ]", "M " .. (nrexcl or 0), "[ atoms ]" }
  for number, atom in ipairs(atoms) do
    lines[#lines + 1] = ("%d %s 1 MOL A 1%s"):format(number, atom:match("(%S+)(.*)"))
  end
  lines[#lines + 1] = (sections or "") .. "\n[ system ]\nA test\n[ molecules ]\nM 1\n"
  return table.concat(lines, "\n")
end

--- Loads the texts of two files until the end of the case. By default there is no cutoff and no bond is constrained.
---@param top string
---@param gro string
---@param settings? table by key path
---@param options? table as for orrery.load
function gromacs.load(top, gro, settings, options)
  local stem = files.new_name("case")
  local system = { topology = files.write(stem .. ".top", top), coordinates = files.write(stem .. ".gro", gro) }
  local defaults = { ["forcefield.cutoff"] = "none", ["electrostatics.type"] = "direct", ["run.seed"] = 1 }
  return test.closing(orrery.load({ system = system }, simulation.merge(defaults, simulation.FLEXIBLE, settings),
                                  simulation.merge({ output = false }, options)))
end

--- Settings for a reaction field in a small box.
---@param epsilon_r number
---@param epsilon_rf number
---@return table
function gromacs.reaction_field(epsilon_r, epsilon_rf)
  return { ["forcefield.cutoff"] = simulation.CUTOFF .. " nm", ["electrostatics.type"] = "reaction-field",
           ["electrostatics.epsilon_r"] = epsilon_r, ["electrostatics.epsilon_rf"] = epsilon_rf }
end

return gromacs
