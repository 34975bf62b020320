-- mdin.lua: turns the settings of an AMBER run into a run file.
local RunFile = require "import.run_file"
local Settings = require "import.settings"
local read_namelists = require "import.namelist"
local selection_of = require "import.mask"

--- Those of sander and pmemd. The defaults of ntb and cut depend on other settings.
local DEFAULTS = {
  imin = 0, maxcyc = 1, drms = 1e-4, ntmin = 1, nstlim = 1, dt = 0.001, t = 0, irest = 0, ntx = 1, ig = -1, nscm = 1000,
  ntpr = 50, ntwx = 0, ntwv = 0, ntwf = 0, ntwe = 0, ntwr = 0, ntwprt = 0, ntave = 0, ntc = 1, ntf = 1, ntt = 0,
  temp0 = 300, tempi = 0, tautp = 1, gamma_ln = 0, ntp = 0, barostat = 1, pres0 = 1, comp = 44.6, taup = 1,
  csurften = 0, gamma_ten = 0, igb = 0, saltcon = 0, gbsa = 0, intdiel = 1, extdiel = 78.5, rgbmax = 25, dielc = 1,
  fswitch = -1, vdwmeth = 1, lj1264 = -1, noshakemask = "''", nrespa = 1, ntr = 0, ibelly = 0, nmropt = 0, icfe = 0,
  ifqnt = 0, iamd = 0, igamd = 0, isgld = 0, icnstph = 0, ipol = 0, ips = 0, ivcap = 0, alpb = 0, infe = 0, plumed = 0,
  efx = 0, efy = 0, efz = 0, use_pme = 1, eedmeth = 1, frameon = 1, chngmask = 1, mcbarint = 100, ninterface = 2,
  restraint_wt = 0, restraintmask = "''", bellymask = "''",
}

local UNSUPPORTED = {
  { "t", "the run starts at 0 ps" },
  { "nrespa", "every force is computed at every step" },
  { "ntwr", "checkpoints take its place, at their own interval" },
  { "ntwe ntave", "energies go only to energy.csv, at the interval of ntpr" },
  { "noshakemask", "the constraints spare no atoms" },
  { "icfe ifqnt ipol ips ivcap alpb dielc efx efy efz use_pme eedmeth frameon chngmask",
    "the forces differ: the run goes without it" },
  { "iamd igamd isgld icnstph infe plumed", "the dynamics differ: the run goes without it" },
}

local TUNING = [[tol jfastw ncyc dx0 nsnb skinnb nfft1 nfft2 nfft3 order dsum_tol rsum_tol ew_coeff netfrc nbflag
  verbose vlimit ioutfm ntxo iwrap watnam owtnm hwtnm1 hwtnm2]]

local IDLE = [[maxcyc drms ntmin nstlim dt irest ntx ig nscm ntpr ntwx ntt temp0 tempi tautp gamma_ln vrand ntp barostat
  pres0 comp taup csurften gamma_ten ninterface saltcon gbsa surften intdiel extdiel rgbmax vdwmeth fswitch
  restraintmask restraint_wt bellymask mcbarint nmropt ntwv ntwf ntwprt]]

local BORN_MODELS = { [1] = "hct", [2] = "obc1", [5] = "obc2", [7] = "gbn", [8] = "gbn2" }
local VACUUM = 6 -- igb
local NO_CUTOFF = 999 -- angstroms, or more
local KJ_PER_KCAL = 4.184

--- An integer setting, which must be one of `allowed`.
---@param mdin import.Settings
---@param name string
---@param allowed string numbers separated by blanks
---@return integer
local function option(mdin, name, allowed)
  mdin:take(name).text = tostring(mdin:integer(name))
  return math.tointeger(tonumber(mdin:choice(name, allowed))) --[[@as integer]]
end

---@param mdin import.Settings
---@param run import.RunFile
local function add_implicit_solvent(mdin, run)
  local model = BORN_MODELS[mdin:integer("igb")]
  if not model then return mdin:change("igb", "the forces differ: the system is in vacuum") end
  run:add("forcefield", "implicit_solvent: %s", model)
  run:number("forcefield", "salt", mdin:number("saltcon"), "M")
  run:number("forcefield", "solute_dielectric", mdin:number("intdiel"))
  run:number("forcefield", "solvent_dielectric", mdin:number("extdiel"))
  run:add("forcefield", "surface_area: %s", mdin:integer("gbsa") ~= 0)
  if mdin:integer("gbsa") ~= 0 then
    mdin:change("gbsa", "the forces differ: the ACE term, with its own tension, takes its place")
  end
  if mdin:number("rgbmax") < NO_CUTOFF then mdin:change("rgbmax", "Born radii count every atom within the cutoff") end
end

--- Returns whether the system is periodic.
---@param mdin import.Settings
---@param run import.RunFile
---@return boolean
local function add_nonbonded(mdin, run)
  local igb = mdin:integer("igb")
  local is_periodic = igb == 0 and not (mdin:has("ntb") and mdin:integer("ntb") == 0)
  if mdin:has("ntb") and (mdin:integer("ntb") > 0) ~= is_periodic then
    mdin:change("ntb", "with igb there is no box")
  end
  local cutoff = mdin:has("cut") and mdin:number("cut") or igb == 0 and 8 or math.huge
  if not is_periodic then run:add("system", "box: none") end
  if cutoff >= NO_CUTOFF then
    run:add("forcefield", "cutoff: none")
  else
    run:number("forcefield", "cutoff", cutoff, "Å")
  end
  local is_switched = is_periodic and mdin:number("fswitch") > 0
  run:add("forcefield", "vdw_modifier: %s", is_switched and "force-switch" or "none")
  if is_switched then
    run:number("forcefield", "switch_distance", mdin:number("fswitch"), "Å")
    mdin:change("fswitch", "force-switch is the function of GROMACS, which differs a little from that of CHARMM")
  end
  run:add("forcefield", "dispersion_correction: %s", is_periodic and not is_switched and mdin:integer("vdwmeth") ~= 0)
  run:add("electrostatics", "type: %s", is_periodic and "pme" or "direct")
  if igb ~= 0 and igb ~= VACUUM then add_implicit_solvent(mdin, run) end
  if mdin:integer("lj1264") == 0 then mdin:change("lj1264", "the r^-4 term counts if the topology has it") end
  return is_periodic
end

---@param mdin import.Settings
---@param run import.RunFile
local function add_constraints(mdin, run)
  local level = option(mdin, "ntc", "1 2 3")
  run:add("forcefield", "constraints: %s", ({ "none", "h-bonds", "all-bonds" })[level])
  run:add("forcefield", "rigid_water: %s", level > 1)
  if mdin:integer("ntf") > level then
    mdin:change("ntf", "the forces differ: every term counts that is not constrained")
  end
end

---@param mdin import.Settings
---@param run import.RunFile
local function add_minimizer(mdin, run)
  run:add("minimizer", "type: l-bfgs")
  mdin:change("ntmin", "l-bfgs takes its place")
  run:add("minimizer", "max_steps: %d", math.max(1, mdin:integer("maxcyc")))
  -- AMBER's RMS is over components, and Orrery's over atoms.
  run:add("minimizer", "tolerance: %.4g kJ/mol/nm", 10 * KJ_PER_KCAL * math.sqrt(3) * mdin:number("drms"))
  run:add("run", "minimize: true")
  mdin:remark("Left out, as a minimization writes only its final coordinates", "ntpr ntwx")
end

--- The selection of the mask that a flag switches on. Nil if the flag is off, or after a report.
---@param mdin import.Settings
---@param flag string
---@param name string of the mask
---@return string?
local function flagged_atoms(mdin, flag, name)
  if mdin:integer(flag) == 0 then return nil end
  return selection_of(mdin:take(name).text)
    or mdin:change(flag, ("the run goes without it, as %s is absent or cannot be made a selection"):format(name))
end

---@param mdin import.Settings
---@param run import.RunFile
local function add_held_atoms(mdin, run)
  local moving = flagged_atoms(mdin, "ibelly", "bellymask")
  if moving then run:add("system", "frozen: %s", RunFile.quoted("not (" .. moving .. ")")) end
  local restrained = flagged_atoms(mdin, "ntr", "restraintmask")
  if not restrained then return end
  -- AMBER's energy has no factor of a half.
  run:item("forcefield", "terms", "{type: position-restraint, atoms: %s, k: %.12g kcal/mol/Å^2, scaling: molecules}",
           RunFile.quoted(restrained), 2 * mdin:number("restraint_wt"))
  mdin:change("ntr", "the references are the starting coordinates; give the file of -ref as the term's reference")
end

--- temp0, or the schedule of &wt lines that ramp once from the start and then stay. Any others are reported.
---@param mdin import.Settings
---@param ramps import.Ramp[]
---@return string
local function bath_temperature(mdin, ramps)
  local function number(ramp, name) return Settings.number_of(ramp.values[name] or "0") end
  local constant, first = ("%.12g K"):format(mdin:number("temp0")), ramps[1]
  if not first or mdin:integer("nmropt") == 0 then return constant end
  local from, to, steps = number(first, "value1"), number(first, "value2"), number(first, "istep2")
  local is_simple = from and to and steps and steps > 0 and (number(first, "istep1") or 2) <= 1
  for k, ramp in ipairs(ramps) do
    is_simple = is_simple and number(ramp, "iinc") == 0 and number(ramp, "imult") == 0
      and (k == 1 or number(ramp, "value1") == to and number(ramp, "value2") == to)
  end
  for _, ramp in ipairs(ramps) do
    if not is_simple then mdin:report(ramp.setting, "the temperature is constant. Make a stage of each ramp") end
    ramp.setting.is_settled = true
  end
  return is_simple and RunFile.ramp(from, to, steps) or constant
end

--- Returns whether there is a bath.
---@param mdin import.Settings
---@param run import.RunFile
---@param ramps import.Ramp[]
---@return boolean
local function add_bath(mdin, run, ramps)
  local kind = mdin:integer("ntt")
  local is_langevin = kind == 3 and mdin:number("gamma_ln") > 0
  run:add("integrator", "type: %s", is_langevin and "langevin" or "leapfrog")
  run:number("integrator", "timestep", 1000 * mdin:number("dt"), "fs")
  if is_langevin then
    run:add("integrator", "temperature: %s", bath_temperature(mdin, ramps))
    run:number("integrator", "friction", mdin:number("gamma_ln"), "/ps")
  elseif kind ~= 0 and kind ~= 3 then
    run:add("thermostat", "type: v-rescale")
    run:add("thermostat", "temperature: %s", bath_temperature(mdin, ramps))
    run:number("thermostat", "tau", mdin:number("tautp"), "ps")
    if kind ~= 11 then mdin:change("ntt", "v-rescale takes its place") end
  end
  return is_langevin or run.sections.thermostat ~= nil
end

---@param mdin import.Settings
---@param run import.RunFile
---@param is_possible boolean
local function add_barostat(mdin, run, is_possible)
  local shape = mdin:integer("ntp")
  if shape == 0 then return end
  if not is_possible then return mdin:change("ntp", "the volume is constant, as a barostat needs a bath and a box") end
  local is_monte_carlo = mdin:integer("barostat") == 2
  if not is_monte_carlo then mdin:change("barostat", "c-rescale takes its place") end
  run:add("barostat", "type: %s", is_monte_carlo and "monte-carlo" or "c-rescale")
  run:add("barostat", "coupling: %s", ({ "isotropic", "anisotropic" })[shape] or "semi-isotropic")
  if shape > 2 and (shape ~= 3 or mdin:integer("csurften") ~= 3) then
    mdin:change("ntp", "x and y scale together, and z on its own")
  elseif shape == 3 then
    run:number("barostat", "surface_tension", mdin:number("gamma_ten") * mdin:integer("ninterface"), "mN/m")
  end
  run:number("barostat", "pressure", mdin:number("pres0"), "bar")
  if is_monte_carlo then return run:add("barostat", "every: %d steps", mdin:integer("mcbarint")) end
  run:number("barostat", "tau", mdin:number("taup"), "ps")
  run:number("barostat", "compressibility", 1e-6 * mdin:number("comp"), "/bar")
end

---@param mdin import.Settings
---@param run import.RunFile
local function add_run(mdin, run)
  if mdin:integer("nscm") > 0 then
    run:add("momentum", "type: remove-momentum")
    run:add("momentum", "every: %d steps", mdin:integer("nscm"))
  else
    run:set("momentum", "none")
  end
  run:add("run", "steps: %d", mdin:integer("nstlim"))
  local has_velocities = option(mdin, "irest", "0 1") == 1
  if mdin:integer("ntx") < 4 and not has_velocities then run:number("run", "velocities", mdin:number("tempi"), "K") end
  if mdin:integer("ig") >= 0 then run:add("run", "seed: %d", mdin:integer("ig")) end
end

---@param mdin import.Settings
---@param run import.RunFile
local function add_outputs(mdin, run)
  run:output("energies", "energy.csv", mdin:integer("ntpr"))
  local atoms = mdin:integer("ntwprt") > 0 and ("atoms: index 1 to %d"):format(mdin:integer("ntwprt")) or nil
  local keys = { atoms }
  -- An interval of -1 puts velocities or forces into the trajectory.
  for _, quantity in ipairs { { "ntwv", "velocities" }, { "ntwf", "forces" } } do
    local steps, key = mdin:integer(quantity[1]), quantity[2] .. ": true"
    if steps == -1 then keys[#keys + 1] = key end
    run:output("trajectory", quantity[2] .. ".nc", steps, { key, atoms })
  end
  run:output("trajectory", "trajectory.nc", mdin:integer("ntwx"), keys)
end

---@param path string
---@param text string
---@return import.RunFile
---@return import.Settings
return function(path, text)
  local mdin, run = Settings.new(path, DEFAULTS), RunFile.new()
  local ramps = read_namelists(mdin, text)
  run:add("system", "topology: prmtop")
  run:add("system", "coordinates: inpcrd")
  local is_periodic = add_nonbonded(mdin, run)
  add_constraints(mdin, run)
  add_held_atoms(mdin, run)
  local task = mdin:integer("imin")
  if task == 0 then
    add_barostat(mdin, run, add_bath(mdin, run, ramps) and is_periodic)
    add_run(mdin, run)
    add_outputs(mdin, run)
  elseif task == 1 then
    add_minimizer(mdin, run)
  else
    mdin:change("imin", "Orrery has nothing like it, so the run file holds only the force field")
  end
  mdin:expect_defaults(UNSUPPORTED)
  mdin:finish(TUNING, IDLE)
  return run, mdin
end
