-- import.lua: `orrery import` carries over what it can of an mdp or mdin file, and names all the rest.
local Cell = require "support.cell"
local Model = require "support.model"
local amber = require "support.amber"
local command = require "support.command"
local files = require "support.files"
local test = require "support.test"

local ions = Model.new(Cell.new(2.6))
for k = 1, 4 do
  ions:add_atom({ name = "NA", element = 11, mass = 22.99, sigma = 0.3, epsilon = 0.4 }, (-1) ^ k, { 0.5 * k, 0, 0 })
end
local system = amber.write(ions)

--- Returns the run file as `orrery check` prints it, and the report, which the run file must hold as comments.
local function import(name, text)
  local run, report = command.orrery("import " .. files.write(name, text), 0)
  for line in report:gmatch("[^\n]+") do assert(run:find("\n# " .. line .. "\n", 1, true), line) end
  local check = "check %s system.topology=%s system.coordinates=%s"
  return command.orrery(check:format(files.write("run.yaml", run), system.topology, system.coordinates), 0), report
end

local function lacks(text, ...)
  for _, pattern in ipairs { ... } do assert(not text:find(pattern), ("found '%s' in:\n%s"):format(pattern, text)) end
end

local MDP = [[
; production
integrator = md
DT         = 0.002 ; ps
nsteps     = 500000
nstxout-compressed = 5000
nstenergy  = 500
constraints = H-Bonds
lincs_order = 4
coulombtype = PME
rcoulomb   = 1.2
vdw_modifier = Force-switch
rvdw-switch = 1.0
rvdw       = 1.2
tcoupl     = Berendsen
tc-grps    = Protein SOL
tau-t      = 1 1
ref-t      = 310 310
pcoupl     = C-rescale
pcoupltype = semiisotropic
ref-p      = 1 1
compressibility = 3e-4 3e-4
gen-vel    = yes
gen-seed   = 42
pull       = yes
pull-ncoords = 1
free-energy = no
freezegrps =
nstepz     = 3
]]

test.case("an mdp file's settings are carried over", function()
  test.mentions(import("md.mdp", MDP), "timestep: 2 fs", "steps: 500000", "cutoff: 1.2 nm", "force%-switch",
                "switch_distance: 1 nm", "dispersion_correction: false", "h%-bonds", "type: pme", "type: v%-rescale",
                "temperature: 310 K", "semi%-isotropic", "tau: 5 ps", "compressibility: 0.0003 /bar", "seed: 42",
                "velocities: 300 K", "every: 500 steps", "trajectory.xtc%s+every: 5000 steps")
end)

test.case("each mdp setting that is not carried over is named", function()
  local _, report = import("md.mdp", MDP)
  test.mentions(report, "tcoupl = Berendsen %(line 14%)", "tc%-grps = Protein SOL",
                "pull = yes %(line 24%)", "nstepz = 3 %(line 28%)", "lincs_order", "pull%-ncoords", "rcoulomb")
  lacks(report, "free%-energy", "freezegrps", "nsteps")
end)

test.case("absent mdp settings have the defaults of GROMACS, not of a preset", function()
  local run = import("short.mdp", "nsteps = 10")
  test.mentions(run, "timestep: 1 fs", "cutoff: 1 nm", "potential%-shift", "dispersion_correction: false",
                "constraints: none", "type: reaction%-field", "epsilon_rf: 1%f[%D]", "every: 1000 steps")
  lacks(run, "trajectory", "v%-rescale", "c%-rescale")
end)

test.case("stochastic dynamics, reaction fields and minimization", function()
  test.mentions(import("sd.mdp", "integrator=sd\ntau-t=4\nref-t=320\ncoulombtype=reaction-field\nepsilon_r=15"),
                "type: langevin", "friction: 0.25 /ps", "temperature: 320 K", "epsilon_r: 15", "epsilon_rf: 0")
  local run, report = import("em.mdp", "integrator = steep\nnsteps = 700\nemtol = 1000\nDispCorr = EnerPres")
  test.mentions(run, "minimize: true", "max_steps: 700", "dispersion_correction: true")
  test.mentions(report, "integrator = steep", "emtol = 1000")
  test.mentions(command.orrery("import " .. files.write("cpp.mdp", "define = -DPOSRES -DK=5\ninclude = -I../ff"), 0),
                "defines: %['POSRES', 'K=5'%]", "include_path: %['../ff'%]")
end)

test.case("groups, ramps, frozen atoms, fields and the shapes of the box", function()
  files.write("index.ndx", "[ First ]\n1 2\n[ Last ]\n3 4\n")
  local bath = "tcoupl = nose-hoover\ntc-grps = First Last\ntau-t = 1 3\nref-t = 310 290\n"
  test.mentions(import("a.mdp", bath .. "integrator = md-vv\ninit-step = 400"), "velocity%-verlet", "nose%-hoover",
                "chain_length: 10", 'First".-310 K.-1 ps.-Last".-290 K.-3 ps', "first_step: 400")
  test.mentions(import("a.mdp", bath .. "freezegrps = First\nfreezedim = Y Y Y"), 'frozen: .?group "First"', "290 K")
  test.mentions(import("a.mdp", bath .. "annealing = single single\nannealing-npoints = 2 2\n"
                         .. "annealing-time = 0 5 0 5\nannealing-temp = 10 300 10 300"),
                "chain_length: 1%f[%D]", "from: 10 K.-to: 300 K.-over: 5000 steps")
  local _, report = import("a.mdp", bath .. "annealing = single no\nannealing-npoints = 2 0\nannealing-time = 0 5\n"
                             .. "annealing-temp = 10 300\nfreezegrps = Last\nfreezedim = N N Y\nnstvout = 5")
  test.mentions(report, "annealing = single no", "freezegrps = Last", "velocities.nc")
  local barostat = bath .. "pcoupl = c-rescale\ncompressibility = 1e-5 1e-5 1e-5 0 0 0\npcoupltype = "
  test.mentions(import("a.mdp", barostat .. "anisotropic\nref-p = 2 2 2 0 0 0"), "coupling: anisotropic", "2 bar")
  test.mentions(import("a.mdp", barostat .. "surface-tension\nref-p = 400 1"), "tension: 400 bar nm", "re: 1 bar")
  test.mentions(import("a.mdp", "electric-field-x = 1 0 0 0\nelectric-field-z = 0.04 6.283185307179586 0 0"),
                "ex: 1 V/nm", "ez: 0.04 V/nm.-frequency: 1 /ps")
end)

local MDIN = [[
Production, with a / in its title
 &CNTRL
  irest = 1, ntx = 5, nstlim=250000 dt=2.d-3, ! a comment
  ntc=2, ntf=2, cut=9.0, ntt=3, gamma_ln=2.0, temp0=310.0,
  ntp=1, barostat=2, ig=7, ntpr=1000, ntwx=5000, iwrap=1,
  ntr=1, restraintmask=':1-10 <@5.0, /', nmropt=1,
 /
 &ewald vdwmeth=0 &end
 &wt type='TEMP0', value1=0.0 /
 &wt type='END' /
DISANG=distances.txt
]]

test.case("an mdin file's settings are carried over, and the others named", function()
  local run, report = import("md.in", MDIN)
  test.mentions(run, "type: langevin", "timestep: 2 fs", "friction: 2 /ps", "temperature: 310 K", "cutoff: 9 Å",
                "vdw_modifier: none", "dispersion_correction: false", "h%-bonds", "rigid_water: true",
                "monte%-carlo", "steps: 250000", "seed: 7", "every: 5000 steps")
  lacks(run, "velocities: %d")
  test.mentions(report, "ntr = 1 %(line 6%)", "iwrap", "TEMP0.-line 9", "DISANG=distances.txt %(line 11%)")
end)

test.case("an mdin file's heating, restraints, surface tension and frames", function()
  test.mentions(import("heat.in", [[
&cntrl ntt=3, gamma_ln=1, nmropt=1, ntr=1, restraint_wt=5, restraintmask='@1-2', ntwx=10, ntwv=-1, ntwprt=3,
  ntp=3, csurften=3, gamma_ten=15, barostat=2, mcbarint=50 /
&wt type='TEMP0', istep1=0, istep2=9000, value1=100.0, value2=300.0 /
&wt type='TEMP0', istep1=9001, istep2=10000, value1=300.0, value2=300.0 /
&wt type='END' /
]]), "from: 100 K.-to: 300 K.-over: 9000 steps", "k: 10 kcal", "tension: 30 mN/m", "every: 50 steps",
                "trajectory.nc.-atoms: index 1 to 3.-velocities: true")
  test.mentions(import("belly.in", "&cntrl ibelly=1, bellymask='@1' /"), "frozen: .?not %( ?index 1")
end)

test.case("masks become selections", function()
  for mask, selection in pairs {
    [":1-10,12 & !@H="] = "residue 1-10 12 and not name H*",
    ["!:WAT,5@CA,C5'"] = "not ((residue 5 or resname WAT) and name CA C5'')",
    ["(@/C | @%CT) & *"] = "( element C or type CT ) and all",
  } do
    local run = command.orrery("import " .. files.write("a.in", ('&cntrl ntr=1, restraintmask="%s" /'):format(mask)), 0)
    test.equal(mask, run:match("atoms: '(.-)', k:"), selection)
  end
end)

test.case("absent mdin settings have the defaults of AMBER", function()
  local run = import("mdin", "title\n&cntrl /")
  test.mentions(run, "timestep: 1 fs", "steps: 1%f[%D]", "cutoff: 8 Å", "constraints: none", "rigid_water: false",
                "dispersion_correction: true", "type: pme", "velocities: 0 K", "every: 50 steps")
  lacks(run, "trajectory", "v%-rescale")
  test.mentions(import("mdin", "&cntrl imin=1, maxcyc=300, drms=0.1, ntb=0, cut=999 /"), "minimize: true",
                "max_steps: 300", "tolerance: 7.247 kJ/mol/nm", "cutoff: none", "type: direct")
  test.mentions(command.orrery("import " .. files.write("mdin", "&cntrl igb=8, saltcon=0.15 /"), 0, "rgbmax = 25"),
                "implicit_solvent: gbn2", "salt: 0.15 M", "cutoff: none", "box: none")
end)

test.case("CRLF, tabs, a byte order mark, trailing blanks and no last newline change nothing", function()
  for name, text in pairs { ["md.mdp"] = MDP, ["md.in"] = MDIN } do
    local clean = command.orrery("import " .. files.write(name, text), 0)
    files.write(name, "\u{FEFF}" .. text:gsub(" += ", "\t=\t"):gsub("\n$", ""):gsub("\n", "  \r\n"))
    test.equal("the result", command.orrery("import " .. name, 0), clean)
  end
end)

test.case("text that YAML cannot hold stays in its comment or value", function()
  local text = "nstxout-compressed = 5\ncompressed-x-grps = A\xE9\nodd = 1\u{2028}plugins: [x]\u{85}"
  test.mentions(command.orrery("import " .. files.write("odd.mdp", text), 0), 'group "A%?"', "1%?plugins: %[x%]%?")
end)

test.case("a damaged file is refused with its line", function()
  for _, damage in ipairs {
    { "a.mdp", "dt = 1\nnsteps 5", ":2:", "NAME = VALUE" },
    { "a.mdp", "nst-comm = 1\nnstcomm = 2", ":2:", "line 1" },
    { "a.mdp", "\ndt = 2fs", ":2:", "number" },
    { "a.mdp", "nsteps = 2.5", ":1:", "whole" },
    { "a.mdp", "tcoupl = vrescal", ":1:", "v%-rescale" },
    { "a.mdp", "tcoupl = v-rescale", ":", "tau%-t" },
    { "a.in", "title\n&cntrl\n dt=0.002,", ":2:", "cut short" },
    { "a.in", "title\n&cntrl\n ntc=4 /", ":3:", "ntc" },
    { "a.in", "title\n&cntrl\n 5 /", ":3:", "NAME = VALUE" },
  } do
    command.orrery("import " .. files.write(damage[1], damage[2]), 2, damage[1] .. damage[3], damage[4])
  end
  command.orrery("import absent.mdp", 2, "absent%.mdp")
  command.orrery("import " .. system.topology, 2, ":1:", "mdp")
  command.orrery("import", 2, "one file")
end)

test.finish()
