-- rows.lua: what is timed. Each row is the plain run with some sections replaced.

---Sections of the run file. False takes one away, and the keys of `forcefield` are added to the plain run's.
---@alias benchmarks.Sections table<string, any>

---@class benchmarks.Row
---@field name string
---@field target? number the most that its ratio, or for `once` its time in s, should be on a GPU
---@field change? benchmarks.Sections|fun(tenth: string): benchmarks.Sections `tenth` selects a tenth of the atoms
---@field water? benchmarks.Shape it runs on such water, and is compared with plain water
---@field precision? "double"
---@field copies? integer along each edge; the ratio is then for each atom
---@field replicas? integer that run together; the ratio is then for each
---@field period? integer the steps that are timed are a multiple of this, and by default of 100
---@field is_loop? boolean it runs 100 steps at a time, reading the energy between them
---@field once? "start-up"|"minimize" it is timed whole

local ENERGIES = { type = "energies", every = "1000 steps" }
local LENNARD_JONES = { type = "expression", acts_on = "pairs", replaces = "lennard-jones",
                        energy = "4*epsilon*((sigma/r)^12 - (sigma/r)^6)" }
local VARIABLES = { d = { type = "distance", atoms = { 1, 4 } }, phi = { type = "dihedral", atoms = { 2, 1, 4, 5 } } }
local UMBRELLA = { type = "harmonic", variable = "d", center = "0.5 nm", k = "100 kJ/mol/nm^2" }
local HILLS = { type = "metadynamics", variables = { "phi" }, height = "1 kJ/mol", width = { "20 deg" },
                every = "250 steps", bias_factor = 8 }
local BOOST = { type = "gamd", boost = "total", total_threshold = "0 kJ/mol", total_k = "1e-9 mol/kJ" }

---@type benchmarks.Row[]
return {
  { name = "plain" },
  { name = "langevin", target = 1.1,
    change = { integrator = { type = "langevin", timestep = "4 fs", temperature = "300 K" }, thermostat = false } },
  { name = "velocity-verlet", change = { integrator = { type = "velocity-verlet", timestep = "4 fs" } } },
  { name = "nose-hoover", change = { thermostat = { type = "nose-hoover", temperature = "300 K" } } },
  { name = "c-rescale", change = { barostat = { type = "c-rescale", pressure = "1 bar" } } },
  { name = "monte-carlo", target = 1.15, change = { barostat = { type = "monte-carlo", pressure = "1 bar" } } },
  { name = "restraints", change = function(tenth)
    return { forcefield = { terms = { { type = "position-restraint", k = "1000 kJ/mol/nm^2", atoms = tenth } } } }
  end },
  { name = "force-switch", change = { forcefield = { vdw_modifier = "force-switch", switch_distance = "0.7 nm" } } },
  { name = "expression", change = { forcefield = { terms = { LENNARD_JONES } } } },
  { name = "reaction-field", change = { electrostatics = { type = "reaction-field" } } },
  { name = "mesh-impulses", change = { integrator = { type = "leapfrog", timestep = "2 fs" },
                                       electrostatics = { type = "pme", every = "2 steps" } } },
  { name = "double", precision = "double" },
  { name = "variables", change = { variables = VARIABLES, outputs = { ENERGIES, { type = "variables" } } } },
  { name = "harmonic", change = { variables = VARIABLES, biases = { UMBRELLA } } },
  { name = "metadynamics", change = { variables = VARIABLES, biases = { UMBRELLA, HILLS } } },
  { name = "gamd", change = { biases = { BOOST } } },
  { name = "frames", target = 1.1, period = 1000,
    change = { outputs = { ENERGIES, { type = "trajectory", every = "1000 steps" } } } },
  { name = "analyses", period = 1000, change = function(tenth)
    local outputs = { ENERGIES }
    for _, kind in ipairs { "rmsd", "rdf", "msd", "density-profile" } do
      outputs[#outputs + 1] = { type = kind, atoms = tenth, every = "1000 steps" }
    end
    return { outputs = outputs }
  end },
  { name = "lua-loop", target = 1.15, is_loop = true },
  { name = "triclinic", target = 1.1, water = { is_triclinic = true } },
  { name = "four-site", target = 1.35, water = { sites = 4 } },
  { name = "half-vacuum", target = 1.5, water = { is_half_empty = true } },
  { name = "replicate", target = 1.1, copies = 2 },
  { name = "replicas", replicas = 4 },
  { name = "start-up", target = 1, once = "start-up" },
  { name = "minimize", target = 2, once = "minimize" },
}
