-- rows.lua: what is timed. Each row is the plain run with some sections replaced.

---@class benchmarks.Row
---@field name string
---@field target? number the most that its ratio, or for `once` its time in s, should be on a GPU
---@field change? table<string, any> sections of the run file; false takes one away
---@field water? benchmarks.Shape it runs on such water, and is compared with plain water
---@field restrains? boolean a tenth of the atoms
---@field copies? integer along each edge; the ratio is then for each atom
---@field period? integer the steps that are timed are a multiple of this, and by default of 100
---@field is_loop? boolean it runs 100 steps at a time, reading the energy between them
---@field once? "start-up"|"minimize" it is timed whole

local ENERGIES = { type = "energies", every = "1000 steps" }

---@type benchmarks.Row[]
return {
  { name = "plain" },
  { name = "langevin", target = 1.1,
    change = { integrator = { type = "langevin", timestep = "4 fs", temperature = "300 K" }, thermostat = false } },
  { name = "velocity-verlet", change = { integrator = { type = "velocity-verlet", timestep = "4 fs" } } },
  { name = "nose-hoover", change = { thermostat = { type = "nose-hoover", temperature = "300 K" } } },
  { name = "c-rescale", change = { barostat = { type = "c-rescale", pressure = "1 bar" } } },
  { name = "monte-carlo", target = 1.15, change = { barostat = { type = "monte-carlo", pressure = "1 bar" } } },
  { name = "restraints", restrains = true },
  { name = "frames", target = 1.1, period = 1000,
    change = { outputs = { ENERGIES, { type = "trajectory", every = "1000 steps" } } } },
  { name = "lua-loop", target = 1.15, is_loop = true },
  { name = "triclinic", target = 1.1, water = { is_triclinic = true } },
  { name = "four-site", target = 1.35, water = { sites = 4 } },
  { name = "half-vacuum", target = 1.5, water = { is_half_empty = true } },
  { name = "replicate", target = 1.1, copies = 2 },
  { name = "start-up", target = 1, once = "start-up" },
  { name = "minimize", target = 2, once = "minimize" },
}
