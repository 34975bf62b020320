-- mdin.lua: turns the settings of an AMBER run into a run file.
local RunFile = require "import.run_file"
local Settings = require "import.settings"
local read_namelists = require "import.namelist"

--- Those of sander and pmemd. The defaults of ntb and cut depend on other settings.
local DEFAULTS = {
  imin = 0, maxcyc = 1, drms = 1e-4, ntmin = 1, nstlim = 1, dt = 0.001, t = 0, irest = 0, ntx = 1, ig = -1, nscm = 1000,
  ntpr = 50, ntwx = 0, ntwv = 0, ntwf = 0, ntwe = 0, ntwr = 0, ntwprt = 0, ntave = 0, ntc = 1, ntf = 1, ntt = 0,
  temp0 = 300, tempi = 0, tautp = 1, gamma_ln = 0, ntp = 0, barostat = 1, pres0 = 1, comp = 44.6, taup = 1,
  csurften = 0, gamma_ten = 0, igb = 0, saltcon = 0, gbsa = 0, intdiel = 1, extdiel = 78.5, rgbmax = 25, dielc = 1,
  fswitch = -1, vdwmeth = 1, lj1264 = -1, noshakemask = "''", nrespa = 1, ntr = 0, ibelly = 0, nmropt = 0, icfe = 0,
  ifqnt = 0, iamd = 0, igamd = 0, isgld = 0, icnstph = 0, ipol = 0, ips = 0, ivcap = 0, alpb = 0, infe = 0, plumed = 0,
  efx = 0, efy = 0, efz = 0, use_pme = 1, eedmeth = 1, frameon = 1, chngmask = 1,
}

local UNSUPPORTED = {
  { "t", "the run starts at 0 ps" },
  { "nrespa", "every force is computed at every step" },
  { "ntwv ntwf", "velocities and forces are not written along the way" },
  { "ntwr", "a restart file is written only at the end" },
  { "ntwe ntave", "energies go only to energy.csv, at the interval of ntpr" },
  { "ntwprt", "all atoms are written" },
  { "noshakemask", "the constraints spare no atoms" },
  { "ntr nmropt icfe ifqnt ipol ips ivcap alpb dielc efx efy efz use_pme eedmeth frameon chngmask",
    "the forces differ: the run goes without it" },
  { "ibelly iamd igamd isgld icnstph infe plumed", "the dynamics differ: the run goes without it" },
}

local TUNING = [[tol jfastw ncyc dx0 nsnb skinnb nfft1 nfft2 nfft3 order dsum_tol rsum_tol ew_coeff netfrc nbflag
  verbose vlimit ioutfm ntxo iwrap watnam owtnm hwtnm1 hwtnm2 mcbarint]]

local IDLE = [[maxcyc drms ntmin nstlim dt irest ntx ig nscm ntpr ntwx ntt temp0 tempi tautp gamma_ln vrand ntp barostat
  pres0 comp taup csurften gamma_ten ninterface saltcon gbsa surften intdiel extdiel rgbmax vdwmeth fswitch
  restraintmask restraint_wt bellymask]]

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

--- Returns whether there is a bath.
---@param mdin import.Settings
---@param run import.RunFile
---@return boolean
local function add_bath(mdin, run)
  local kind = mdin:integer("ntt")
  local is_langevin = kind == 3 and mdin:number("gamma_ln") > 0
  run:add("integrator", "type: %s", is_langevin and "langevin" or "leapfrog")
  run:number("integrator", "timestep", 1000 * mdin:number("dt"), "fs")
  if is_langevin then
    run:number("integrator", "temperature", mdin:number("temp0"), "K")
    run:number("integrator", "friction", mdin:number("gamma_ln"), "/ps")
  elseif kind ~= 0 and kind ~= 3 then
    run:add("thermostat", "type: v-rescale")
    run:number("thermostat", "temperature", mdin:number("temp0"), "K")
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
  mdin:change("barostat", "c-rescale takes its place")
  run:add("barostat", "type: c-rescale")
  run:add("barostat", "coupling: %s", shape == 1 and "isotropic" or "semi-isotropic")
  if shape ~= 1 and (shape ~= 3 or mdin:integer("csurften") ~= 3) then
    mdin:change("ntp", "x and y scale together, and z on its own")
  end
  if shape == 3 and mdin:number("gamma_ten") ~= 0 then mdin:change("gamma_ten", "the surface tension is zero") end
  run:number("barostat", "pressure", mdin:number("pres0"), "bar")
  -- The Monte Carlo barostat uses neither.
  if mdin:integer("barostat") == 2 then return end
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
  run:output("energies", "energy.csv", mdin:integer("ntpr"))
  run:output("trajectory", "trajectory.dcd", mdin:integer("ntwx"))
  if mdin:integer("ntwx") > 0 then mdin:change("ntwx", "the frames go to a DCD file") end
end

---@param path string
---@param text string
---@return import.RunFile
---@return import.Settings
return function(path, text)
  local mdin, run = Settings.new(path, DEFAULTS), RunFile.new()
  read_namelists(mdin, text)
  run:add("system", "topology: prmtop")
  run:add("system", "coordinates: inpcrd")
  local is_periodic = add_nonbonded(mdin, run)
  add_constraints(mdin, run)
  local task = mdin:integer("imin")
  if task == 0 then
    add_barostat(mdin, run, add_bath(mdin, run) and is_periodic)
    add_run(mdin, run)
    if not is_periodic and mdin:integer("nscm") > 0 then mdin:change("nscm", "only the linear momentum is removed") end
  elseif task == 1 then
    add_minimizer(mdin, run)
  else
    mdin:change("imin", "Orrery has nothing like it, so the run file holds only the force field")
  end
  mdin:expect_defaults(UNSUPPORTED)
  mdin:finish(TUNING, IDLE)
  return run, mdin
end
