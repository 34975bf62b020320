-- mdp.lua: turns the settings of a GROMACS run into a run file.
local RunFile = require "import.run_file"
local Settings = require "import.settings"

--- Those of GROMACS 2026.
local DEFAULTS = {
  include = "", define = "", integrator = "md", dt = 0.001, nsteps = 0, tinit = 0, init_step = 0, mts = "no",
  mass_repartition_factor = 1, comm_mode = "linear", nstcomm = 100, comm_grps = "", ld_seed = -1, emtol = 10,
  nstxout = 0, nstvout = 0, nstfout = 0, nstenergy = 1000, nstxout_compressed = 0, compressed_x_grps = "",
  energygrps = "", pbc = "xyz", coulombtype = "cut-off", coulomb_modifier = "potential-shift", rcoulomb = 1,
  epsilon_r = 1, epsilon_rf = 0, vdwtype = "cut-off", vdw_modifier = "potential-shift", rvdw_switch = 0, rvdw = 1,
  dispcorr = "no", ewald_geometry = "3d", epsilon_surface = 0, implicit_solvent = "no", tcoupl = "no", tc_grps = "",
  tau_t = "", ref_t = "", pcoupl = "no", pcoupltype = "isotropic", tau_p = 5, compressibility = "", ref_p = "",
  refcoord_scaling = "no", gen_vel = "no", gen_temp = 300, gen_seed = -1, constraints = "none",
  morse = "no", qmmm = "no", annealing = "", energygrp_excl = "", energygrp_table = "", nwall = 0, pull = "no",
  awh = "no", rotation = "no", imd_group = "", disre = "no", orire = "no", free_energy = "no", acc_grps = "",
  freezegrps = "", cos_acceleration = 0, deform = 0, simulated_tempering = "no", swapcoords = "no", adress = "no",
  electric_field_x = 0, electric_field_y = 0, electric_field_z = 0, density_guided_simulation_active = "false",
  qmmm_cp2k_active = "false", colvars_active = "false", nnpot_active = "false", fmm_backend = "inactive",
  nh_chain_length = 10, freezedim = "", annealing_npoints = "", annealing_time = "", annealing_temp = "",
  compressed_x_precision = 1000,
}

local UNSUPPORTED = {
  { "tinit", "the time is the step times dt" },
  { "mts", "every force is computed at every step" },
  { "energygrps", "energies are reported by term, not by group" },
  { "ewald-geometry epsilon-surface", "the Ewald sum is three-dimensional, with conducting boundaries" },
  { "implicit-solvent morse qmmm energygrp-excl energygrp-table nwall disre orire free-energy adress "
    .. "qmmm-cp2k-active nnpot-active fmm-backend",
    "the forces differ: the run goes without it" },
  { "pull awh rotation imd-group acc-grps cos-acceleration deform simulated-tempering swapcoords "
    .. "density-guided-simulation-active colvars-active", "the dynamics differ: the run goes without it" },
}

local TUNING = [[cutoff-scheme nstlist ns-type rlist verlet-buffer-* periodic-molecules table-extension fourier*
  pme-order ewald-rtol optimize-fft constraint-algorithm lincs-* shake-* nstcalcenergy nstlog nsttcouple nstpcouple
  emstep nstcgsteep nbfgscorr continuation simulation-part title cpp]]

local IDLE = [[dt nsteps init-step emtol niter fcstep rtpi bd-fric ld-seed nstcomm comm-* nstenergy nstxout*
  compressed-x-* rvdw* rcoulomb* coulomb-modifier vdw-modifier epsilon-* ewald-rtol-lj lj-pme-* dispcorr
  ensemble-temperature* tcoupl tc-grps tau-* ref-* nh-chain-length print-nose-hoover-* pcoupl* compressibility
  refcoord-scaling gen-* mts-* freezedim
  qmmm-* annealing* wall-* pull-* awh* rot* disre-* nstdisreout orire-* nstorireout couple-* init-lambda* init-wl-*
  delta-lambda nstdhdl *-lambdas calc-lambda-neighbors dhdl-* sc-* separate-dhdl-file dh-hist-* accelerate
  deform-* sim-temp-* simulated-tempering-* user* density-guided-* colvars-* nnpot-* fmm-*]]

--- Older names that GROMACS still reads.
local RENAMED = { nstxtcout = "nstxout-compressed", xtcgrps = "compressed-x-grps",
                  xtcprecision = "compressed-x-precision", unconstrainedstart = "continuation" }

--- The groups that grompp makes without an index file.
local DEFAULT_GROUPS = {
  system = "all", protein = "protein", ["non-protein"] = "not protein", ["protein-h"] = "protein and not hydrogen",
  ["c-alpha"] = "protein and name CA", backbone = "protein and name N CA C", water = "water", sol = "water",
  ["non-water"] = "not water", ion = "ion", water_and_ions = "water or ion",
}
local MAX_CHAIN_LENGTH = 10

---@param text string
---@return string
local function trimmed(text) return text:match(".*%S", text:find("%S") or #text + 1) or "" end

---@param path string
---@param text string
---@return import.Settings
local function parse(path, text)
  local settings, number = Settings.new(path, DEFAULTS), 0
  for line in text:gmatch("(.-)\n") do
    number = number + 1
    local name, value = line:match("^[^;]*"):match("^([^=]*)(.*)")
    name = trimmed(name)
    if (name ~= "" or value ~= "") and not (name:find("^[%w_-]+$") and value ~= "") then
      settings:reject(number, "expected NAME = VALUE as in an mdp file, or an mdin file with &cntrl")
    end
    value = trimmed(value:sub(2))
    local earlier = value ~= "" and settings:add(RENAMED[name:lower():gsub("[-_]", "")] or name, value, number)
    if earlier then settings:reject(number, "%s was already given at line %d", name, earlier.line) end
  end
  return settings
end

--- The words of a setting, less the `flag` that each begins with.
---@param mdp import.Settings
---@param name string
---@param flag string
---@return string[]
local function flag_values(mdp, name, flag)
  local values = {}
  for _, word in ipairs(mdp:words(name)) do
    if word:sub(1, #flag) == flag and #word > #flag then
      values[#values + 1] = word:sub(#flag + 1)
    else
      mdp:change(name, ("'%s' does not have the form %sTEXT, and is left out"):format(word, flag))
    end
  end
  return values
end

--- One of a setting's numbers, which are for each group or axis: the first, unless that switches its coupling off.
---@param mdp import.Settings
---@param name string
---@param count? integer of the numbers that matter; by default all
---@return number
local function common_number(mdp, name, count)
  local numbers = mdp:numbers(name)
  local least, greatest = numbers[1], numbers[1]
  for k = 2, math.min(count or #numbers, #numbers) do
    least, greatest = math.min(least, numbers[k]), math.max(greatest, numbers[k])
  end
  local chosen = numbers[1] > 0 and numbers[1] or greatest
  if least ~= greatest then mdp:change(name, ("Orrery takes one value, so %g holds for all"):format(chosen)) end
  return chosen
end

---@param mdp import.Settings
---@param name string
---@param consequence string
local function expect_whole_system(mdp, name, consequence)
  local groups = table.concat(mdp:words(name), " "):lower()
  if groups ~= "" and groups ~= "system" then mdp:change(name, consequence) end
end

--- The selection of any of these groups, as YAML.
---@param run import.RunFile
---@param groups string[]
---@return string
local function selection(run, groups)
  local tests = {}
  for k, group in ipairs(groups) do
    tests[k] = DEFAULT_GROUPS[group:lower()] or ('group "%s"'):format(group)
    if not DEFAULT_GROUPS[group:lower()] then run:add_once("system", "index: index.ndx") end
  end
  return RunFile.quoted(table.concat(tests, " or "))
end

---@param mdp import.Settings
---@param run import.RunFile
---@return table<string, boolean> frozen by the group's name in lower case
local function add_frozen(mdp, run)
  local groups, frozen = mdp:words("freezegrps"), {}
  if #groups == 0 then return frozen end
  if table.concat(mdp:words("freezedim")):upper() == ("YYY"):rep(#groups) then
    run:add("system", "frozen: %s", selection(run, groups))
    for _, group in ipairs(groups) do frozen[group:lower()] = true end
  else
    mdp:change("freezegrps", "the dynamics differ: no atom is frozen, as Orrery freezes all three axes or none")
  end
  return frozen
end

---@param mdp import.Settings
---@param run import.RunFile
local function add_fields(mdp, run)
  for axis in ("xyz"):gmatch(".") do
    local name = "electric-field-" .. axis
    local amplitude, omega, _, pulse_width = table.unpack(mdp:numbers(name))
    if amplitude ~= 0 and (pulse_width or 0) ~= 0 then
      mdp:change(name, "the forces differ: the run goes without the pulse")
    elseif amplitude ~= 0 then
      run:item("forcefield", "terms", "{type: electric-field, parameters: {e%s: %.12g V/nm, frequency: %.12g /ps}}",
               axis, amplitude, (omega or 0) / (2 * math.pi))
    end
  end
end

---@param mdp import.Settings
---@param run import.RunFile
---@return boolean is_periodic
local function add_system(mdp, run)
  run:add("system", "topology: topol.top")
  run:add("system", "coordinates: conf.gro")
  run:list("system", "defines", flag_values(mdp, "define", "-D"))
  run:list("system", "include_path", flag_values(mdp, "include", "-I"))
  if not mdp:is_default("mass-repartition-factor") then
    run:number("system", "hydrogen_mass", 1.008 * mdp:number("mass-repartition-factor"), "u")
    mdp:change("mass-repartition-factor", "hydrogen_mass assumes that the lightest atoms are hydrogens of 1.008 u")
  end
  local boundaries = mdp:choice("pbc", "xyz no xy screw")
  if boundaries == "no" then run:add("system", "box: none") end
  if boundaries == "xy" or boundaries == "screw" then mdp:change("pbc", "the box is periodic along x, y and z") end
  return boundaries ~= "no"
end

---@param mdp import.Settings
---@return string
local function vdw_modifier(mdp)
  local kind = mdp:choice("vdwtype", "cut-off pme shift switch user")
  if kind == "shift" or kind == "switch" then return kind == "shift" and "force-switch" or "potential-switch" end
  if kind ~= "cut-off" then mdp:change("vdwtype", "the forces differ: Lennard-Jones is cut off") end
  local modifier = mdp:choice("vdw-modifier",
      "potential-shift potential-shift-verlet none force-switch potential-switch")
  return (modifier:gsub("%-verlet", ""))
end

---@param mdp import.Settings
---@param run import.RunFile
---@param is_periodic boolean
local function add_forcefield(mdp, run, is_periodic)
  if mdp:number("rvdw") == 0 then
    run:add("forcefield", "cutoff: none")
  else
    local modifier = vdw_modifier(mdp)
    run:number("forcefield", "cutoff", mdp:number("rvdw"), "nm")
    run:add("forcefield", "vdw_modifier: %s", modifier)
    if modifier:find("switch") then run:number("forcefield", "switch_distance", mdp:number("rvdw-switch"), "nm") end
  end
  local correction = is_periodic and mdp:choice("DispCorr", "no enerpres ener allenerpres allener") or "no"
  run:add("forcefield", "dispersion_correction: %s", correction ~= "no")
  if correction:find("ener$") then mdp:change("DispCorr", "the pressure is corrected too") end
  local constraints = mdp:choice("constraints", "none h-bonds all-bonds h-angles all-angles")
  if constraints:find("angles") then mdp:change("constraints", "all bonds are constrained, but no angles") end
  run:add("forcefield", "constraints: %s", constraints:find("angles") and "all-bonds" or constraints)
  run:add("forcefield", "rigid_water: false # [ settles ] makes water rigid in any case")
end

---@param mdp import.Settings
---@param run import.RunFile
local function add_electrostatics(mdp, run)
  local kind = mdp:choice("coulombtype", "cut-off pme ewald p3m-ad reaction-field reaction-field-zero pme-switch "
                                           .. "pme-user pme-user-switch shift switch user")
  local permittivity = mdp:number("epsilon-r")
  if kind:find("user") or kind:find("switch") or kind == "shift" then
    mdp:change("coulombtype", "the forces differ: Coulomb's law has no table or switch")
  end
  if permittivity == 0 then return run:set("electrostatics", "none") end
  local is_ewald = kind:find("^p") or kind == "ewald"
  if is_ewald or mdp:number("rvdw") == 0 then
    run:add("electrostatics", "type: %s", is_ewald and "pme" or "direct")
    if permittivity ~= 1 then mdp:change("epsilon-r", "the forces differ: only reaction-field takes a permittivity") end
    return mdp:remark("Left to Orrery, which chooses how to split the Coulomb sum", "rcoulomb coulomb-modifier")
  end
  -- A plain cutoff is the reaction field of a medium that goes on unchanged.
  local outside = kind == "reaction-field" and mdp:number("epsilon-rf") or kind == "reaction-field-zero" and 0
  run:add("electrostatics", "type: reaction-field")
  run:number("electrostatics", "epsilon_r", permittivity)
  run:number("electrostatics", "epsilon_rf", outside or permittivity)
  if mdp:number("rcoulomb") ~= mdp:number("rvdw") then
    mdp:change("rcoulomb", "the forces differ: rvdw is the one cutoff")
  end
  if mdp:choice("coulomb-modifier", "potential-shift potential-shift-verlet none") == "none" and not outside then
    mdp:change("coulomb-modifier", "the Coulomb energy is shifted to zero at the cutoff")
  end
end

---@param mdp import.Settings
---@param run import.RunFile
local function add_minimizer(mdp, run)
  run:add("minimizer", "type: l-bfgs")
  if mdp:integer("nsteps") >= 0 then run:add("minimizer", "max_steps: %d", math.max(1, mdp:integer("nsteps"))) end
  mdp:change("emtol", "that bounds the largest force; minimizer.tolerance bounds the RMS force, and keeps its default")
  run:add("run", "minimize: true")
  mdp:remark("Left out, as a minimization writes only its final coordinates", "nstenergy nstxout* nstvout nstfout")
end

--- The schedule of an annealing that is one ramp from the start, alike for all groups. Any other is reported.
---@param mdp import.Settings
---@return string?
local function annealing_ramp(mdp)
  local kinds = table.concat(mdp:words("annealing")):lower()
  if kinds:gsub("no", "") == "" then return nil end
  local times, temperatures = mdp:numbers("annealing-time"), mdp:numbers("annealing-temp")
  local groups = #mdp:numbers("annealing-npoints")
  local is_ramp = kinds == ("single"):rep(groups) and #times == 2 * groups and #temperatures == #times and times[1] == 0
  for k = 3, #times do is_ramp = is_ramp and times[k] == times[k - 2] and temperatures[k] == temperatures[k - 2] end
  if is_ramp and mdp:number("dt") > 0 then
    return RunFile.ramp(temperatures[1], temperatures[2], times[2] / mdp:number("dt"))
  end
  return mdp:change("annealing", "the dynamics differ: the temperature is constant. Make a stage of each ramp")
end

---@alias import.Bath { group: string, temperature: number, tau: number }

--- The baths of the groups that are not frozen. Nil if one bath serves all, or if a group that moves has none.
---@param mdp import.Settings
---@param frozen table<string, boolean> by group
---@return import.Bath[]?
local function group_baths(mdp, frozen)
  local groups, baths, differ = mdp:words("tc-grps"), {}, false
  if #groups < 2 then return nil end
  local temperatures, taus = mdp:numbers("ref-t"), mdp:numbers("tau-t")
  if #temperatures ~= #groups or #taus ~= #groups then return nil end
  for k, group in ipairs(groups) do
    differ = differ or temperatures[k] ~= temperatures[1] or taus[k] ~= taus[1]
    if not frozen[group:lower()] then
      if taus[k] <= 0 then return nil end
      baths[#baths + 1] = { group = group, temperature = temperatures[k], tau = taus[k] }
    end
  end
  return differ and baths[1] and baths or nil
end

---@param run import.RunFile
---@param baths import.Bath[]
---@param ramp? string
local function add_group_baths(run, baths, ramp)
  run:add("thermostat", "temperature: %s", ramp or ("%.12g K"):format(baths[1].temperature))
  for _, bath in ipairs(baths) do
    run:item("thermostat", "groups", "{atoms: %s, %stau: %.12g ps}", selection(run, { bath.group }),
             ramp and "" or ("temperature: %.12g K, "):format(bath.temperature), bath.tau)
  end
end

---@param mdp import.Settings
---@param run import.RunFile
---@param kind string of tcoupl
---@param integrator string
local function add_thermostat_type(mdp, run, kind, integrator)
  run:add("thermostat", "type: %s", kind == "nose-hoover" and kind or "v-rescale")
  if kind == "nose-hoover" then
    local links = integrator == "md" and 1 or mdp:integer("nh-chain-length") -- GROMACS's leapfrog has no chains
    if links > MAX_CHAIN_LENGTH then mdp:change("nh-chain-length", "a chain has at most ten links") end
    run:add("thermostat", "chain_length: %d", math.min(links, MAX_CHAIN_LENGTH))
  elseif kind ~= "v-rescale" then
    mdp:change("tcoupl", "v-rescale takes its place")
  end
end

--- Adds the integrator too. Returns whether there is a bath.
---@param mdp import.Settings
---@param run import.RunFile
---@param integrator string
---@param frozen table<string, boolean> by group
---@return boolean
local function add_bath(mdp, run, integrator, frozen)
  local kind = integrator == "sd" and integrator
    or mdp:choice("tcoupl", "no v-rescale berendsen yes nose-hoover andersen andersen-massive")
  local baths = kind ~= "no" and kind ~= "sd" and group_baths(mdp, frozen)
  local tau = kind ~= "no" and not baths and common_number(mdp, "tau-t") or 0
  local is_langevin = kind == "sd" and tau > 0
  run:add("integrator", "type: %s", is_langevin and "langevin" or integrator:find("vv") and "velocity-verlet"
    or "leapfrog")
  run:number("integrator", "timestep", 1000 * mdp:number("dt"), "fs")
  if kind == "no" then return false end
  if tau <= 0 and not baths then
    mdp:change("tau-t", "there is no bath, as the time is not positive")
    return false
  end
  local ramp = annealing_ramp(mdp)
  if not is_langevin then add_thermostat_type(mdp, run, kind, integrator) end
  if baths then
    add_group_baths(run, baths, ramp)
    return true
  end
  local section = is_langevin and "integrator" or "thermostat"
  if is_langevin then run:number(section, "friction", 1 / tau, "/ps") else run:number(section, "tau", tau, "ps") end
  run:add(section, "temperature: %s", ramp or ("%.12g K"):format(common_number(mdp, "ref-t")))
  expect_whole_system(mdp, "tc-grps", "one bath holds the whole system")
  return true
end

---@param mdp import.Settings
---@param run import.RunFile
---@param is_possible boolean
local function add_barostat(mdp, run, is_possible)
  local kind = mdp:choice("pcoupl", "no c-rescale berendsen parrinello-rahman mttk")
  if kind == "no" then return end
  if not is_possible then
    return mdp:change("pcoupl", "the volume is constant, as a barostat needs a bath and a box")
  end
  if kind ~= "c-rescale" then mdp:change("pcoupl", "c-rescale takes its place") end
  local shape = mdp:choice("pcoupltype", "isotropic semiisotropic anisotropic surface-tension")
  local coupling = shape:find("^s") and "semi-isotropic" or shape
  local axes = ({ isotropic = 1, anisotropic = 3 })[shape] or 2
  local pressure = shape == "surface-tension" and mdp:numbers("ref-p")[2] or common_number(mdp, "ref-p", axes)
  local compressibility = common_number(mdp, "compressibility", axes)
  if compressibility == 0 then return end
  for k, number in ipairs(mdp:numbers("compressibility")) do
    if k > 3 and number ~= 0 then
      mdp:change("compressibility", "the box does not shear")
      break
    end
  end
  run:add("barostat", "type: c-rescale")
  run:add("barostat", "coupling: %s", coupling)
  run:number("barostat", "pressure", pressure, "bar")
  if shape == "surface-tension" then run:number("barostat", "surface_tension", mdp:numbers("ref-p")[1], "bar nm") end
  run:number("barostat", "tau", mdp:number("tau-p"), "ps")
  run:number("barostat", "compressibility", compressibility, "/bar")
  if mdp:has("refcoord-scaling") then
    mdp:change("refcoord-scaling", "position restraints follow Orrery's own rule; see docs/gromacs.md")
  end
end

---@param mdp import.Settings
---@param run import.RunFile
---@param is_periodic boolean
local function add_momentum(mdp, run, is_periodic)
  local mode = mdp:choice("comm-mode", "linear angular linear-acceleration-correction none")
  if mode == "none" or mdp:integer("nstcomm") == 0 then return run:set("momentum", "none") end
  run:add("momentum", "type: remove-momentum")
  run:add("momentum", "every: %d steps", math.abs(mdp:integer("nstcomm")))
  if mode ~= (is_periodic and "linear" or "angular") then
    mdp:change("comm-mode", "momentum is removed, and angular momentum too if there is no box")
  end
  expect_whole_system(mdp, "comm-grps", "the momentum of the whole system is removed")
end

---@param mdp import.Settings
---@param run import.RunFile
local function add_run(mdp, run)
  if mdp:integer("nsteps") < 0 then mdp:change("nsteps", "a run needs an end: set run.steps") end
  run:add("run", "steps: %d", math.max(0, mdp:integer("nsteps")))
  if mdp:integer("init-step") > 0 then run:add("run", "first_step: %d", mdp:integer("init-step")) end
  local generates = mdp:choice("gen-vel", "no yes") == "yes"
  if generates then run:number("run", "velocities", mdp:number("gen-temp"), "K") end
  local name = generates and mdp:integer("gen-seed") ~= -1 and "gen-seed" or "ld-seed"
  if mdp:integer(name) ~= -1 then run:add("run", "seed: %d", mdp:integer(name) & 0xFFFFFFFF) end
  if name == "gen-seed" and mdp:integer("ld-seed") ~= mdp:integer(name) then
    mdp:change("ld-seed", "gen-seed is the one seed of the run")
  end
end

---@param mdp import.Settings
---@param run import.RunFile
local function add_outputs(mdp, run)
  run:output("energies", "energy.csv", mdp:integer("nstenergy"))
  if mdp:integer("nstxout-compressed") > 0 then
    local keys, groups = {}, mdp:words("compressed-x-grps")
    if #groups > 0 then keys[1] = "atoms: " .. selection(run, groups) end
    local precision = mdp:number("compressed-x-precision")
    if precision > 0 then keys[#keys + 1] = ("resolution: %.12g nm"):format(1 / precision) end
    run:output("trajectory", "trajectory.xtc", mdp:integer("nstxout-compressed"), keys)
  end
  local function add_full_frames(name, file, key)
    run:output("trajectory", file, mdp:integer(name), { key })
    if mdp:integer(name) > 0 then mdp:change(name, ("the frames go to %s, not a TRR file"):format(file)) end
  end
  add_full_frames("nstxout", "positions.dcd")
  add_full_frames("nstvout", "velocities.nc", "velocities: true")
  add_full_frames("nstfout", "forces.nc", "forces: true")
end

---@param path string
---@param text string
---@return import.RunFile
---@return import.Settings
return function(path, text)
  local mdp, run = parse(path, text), RunFile.new()
  local is_periodic = add_system(mdp, run)
  add_forcefield(mdp, run, is_periodic)
  add_fields(mdp, run)
  local frozen = add_frozen(mdp, run)
  add_electrostatics(mdp, run)
  local integrator = mdp:choice("integrator", "md sd md-vv md-vv-avek steep cg l-bfgs bd nm tpi tpic mimic")
  if integrator == "steep" or integrator == "cg" or integrator == "l-bfgs" then
    if integrator ~= "l-bfgs" then mdp:change("integrator", "l-bfgs takes its place") end
    add_minimizer(mdp, run)
  elseif integrator == "sd" or integrator:find("^md") then
    if integrator == "md-vv-avek" then mdp:change("integrator", "the kinetic energy is that of whole steps") end
    add_barostat(mdp, run, add_bath(mdp, run, integrator, frozen) and is_periodic)
    add_momentum(mdp, run, is_periodic)
    add_run(mdp, run)
    add_outputs(mdp, run)
  else
    mdp:change("integrator", "Orrery has nothing like it, so the run file holds only the force field")
  end
  mdp:expect_defaults(UNSUPPORTED)
  mdp:finish(TUNING, IDLE)
  return run, mdp
end
