-- dynamics.lua: how schedules, temperature groups and frozen atoms are read, written and refused.
local command = require "support.command"
local files = require "support.files"
local systems = require "support.systems"
local test = require "support.test"

local HEATING = [[
integrator: {type: leapfrog, timestep: 2 fs}
thermostat: {type: v-rescale, temperature: {from: 0 K, to: 300 K}}
run: {duration: 0.02 ps, seed: 1}
outputs: [{type: energies, every: 5 steps}]
]]
local stem = command.run_file(systems.water(4), HEATING)

local function refused(overrides, ...) command.orrery(("check %s.yaml %s"):format(stem, overrides), 2, ...) end

test.case("a schedule spans the run, which then cannot be made longer", function()
  test.mentions(command.orrery("check " .. stem .. ".yaml", 0), "over: 10 steps")
  command.orrery("run " .. stem .. ".yaml", 0)
  command.orrery("run " .. stem .. ".yaml run.duration=0.04ps", 2, "thermostat.temperature.over")
end)

test.case("the integrator's schedules count in its own time step", function()
  local langevin = "'integrator={type: langevin, timestep: 4 fs, temperature: {from: 1 K, to: 2 K}}' thermostat=none"
  test.mentions(command.orrery(("check %s.yaml %s"):format(stem, langevin), 0), "over: 5 steps")
  refused(langevin .. " integrator.temperature.over=10fs", "temperature.over", "2.5 steps")
end)

test.case("bad schedules are refused by key", function()
  refused("'thermostat.tau={from: 1 ps, to: 2 ps}'", "thermostat.tau", "cannot follow a schedule")
  refused("'thermostat.temperature={from: 1 K}'", "needs both 'from' and 'to'")
  refused("thermostat.temperature.to=-1K", "temperature.to", "at least 0 K")
  refused("thermostat.temperature.to=300", "temperature.to", "unit")
  refused("thermostat.temperature.ovre=1ps", "did you mean 'over'")
  refused("'run={seed: 1}'", "yaml:4: thermostat.temperature", "the run has no length")
end)

test.case("further columns follow the terms", function()
  local groups = "'thermostat.groups=[{name: first, atoms: resid 1 to 9}, resid 10 to 64]'"
  command.orrery(("run %s.yaml --output grouped %s"):format(stem, groups), 0)
  test.mentions(files.read("grouped/energy.csv"), "density %(g/mL%),[^\n]*coulomb %(kJ/mol%),"
    .. "[^\n]*temperature_first %(K%),temperature_2 %(K%),conserved %(kJ/mol%),"
    .. "pressure_xx %(bar%)[^\n]*pressure_yz %(bar%)\n")
end)

local ARGON = command.run_file(systems.atoms(systems.ARGON, 4, 0.38), "outputs: [{type: energies, every: 50 steps}]\n")

--- Runs the argon in `folder`, and returns the text of an energy file there.
local function energies(folder, overrides, file)
  command.orrery(("run %s.yaml --output %s run.seed=1 %s"):format(ARGON, folder, overrides), 0)
  return files.read(folder .. "/" .. (file or "energy.csv"))
end

for name, bath in pairs {
  langevin = "'integrator={type: langevin, timestep: 5 fs, temperature: RAMP}'",
  chains = "'integrator={type: velocity-verlet, timestep: 5 fs}' "
    .. "'thermostat={type: nose-hoover, temperature: RAMP, groups: [index 1 to 9, index 10 to 64]}'",
} do
  test.case("an extended run under " .. name .. " has the schedule, bath and work of an unbroken one", function()
    local settings = bath:gsub("RAMP", "{from: 0 K, to: 200 K, over: 300 steps}") .. " run.first_step=2147483400"
    energies(name, settings .. " run.steps=200")
    test.equal("the file", energies(name, settings .. " run.steps=400"),
               energies(name .. "-unbroken", settings .. " run.steps=400"))
  end)
end

test.case("stages of leapfrog and velocity Verlet follow one path", function()
  local potentials = {}
  for k, middle in ipairs { "leapfrog", "velocity-verlet" } do
    local text = energies(middle, "'integrator={type: leapfrog, timestep: 5 fs}' run.steps=50 run.velocities=200K "
      .. ("'stages=[{name: a}, {name: b, integrator: {type: %s, timestep: 5 fs}}, {name: c}]'"):format(middle)
      .. " --precision double", "c/energy.csv")
    potentials[k] = tonumber(text:match("\n50,[^,]+,[^,]+,([^,]+)"))
  end
  test.near("the last potential energy", potentials[2], potentials[1], 1e-6)
end)

test.case("every atom that moves is in exactly one group", function()
  refused("'thermostat.groups=[resid 1 to 63]'", "atom 190", "in no group")
  refused("'thermostat.groups=[all, resid 2]'", "groups.2", "atom 4", "in group 1 too")
  refused("'thermostat.groups=[element O, element H]'", "atom 1 .* atom 2 .* constrained to each other")
  refused("'thermostat.groups=[resid 1, not resid 1]' 'system.frozen=resid 1'", "groups.1", "less than one degree")
  refused("'thermostat.groups=[{atoms: all, name: \"a,b\"}]'", "groups.1.name", "letters, digits")
  refused("'thermostat.groups=[{atoms: resid 1, name: 2}, not resid 1]'", "groups.2", "same name")
  refused("thermostat.groups=all", "a list of 1 to 16 groups")
  command.orrery(("check %s.yaml 'thermostat.groups=[not resid 1]' 'system.frozen=resid 1'"):format(stem), 0)
end)

test.case("a Nose-Hoover bath needs a temperature and enough rescalings", function()
  refused("thermostat.type=nose-hoover thermostat.temperature=0K", "at 0 K has no mass")
  refused("thermostat.type=nose-hoover thermostat.every=0.2ps", "at least 20 times")
end)

test.case("atoms that cannot be frozen are refused", function()
  refused("system.frozen=all", "system.frozen", "no atom is left to move")
  refused("'system.frozen=index 2 3'", "system.frozen", "is frozen, but moving atoms are constrained to it")
  command.orrery(("run %s.yaml --output pressed 'system.frozen=resid 1' barostat=c-rescale"):format(stem), 2,
                 "frozen", "barostat")
end)

test.finish()
