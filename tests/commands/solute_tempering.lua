-- solute_tempering.lua: the Hamiltonians of REST2, against the reference sums and the scaling of each term.
local charmm = require "support.charmm"
local files = require "support.files"
local orrery = require "orrery"
local reference = require "support.reference"
local simulation = require "support.simulation"
local systems = require "support.systems"
local test = require "support.test"

local SCALE = 0.6

local function tempered(atoms, more)
  local tempering = { ["system.solute_tempering"] = { atoms = atoms, scale = SCALE } }
  return simulation.merge(simulation.FLEXIBLE, tempering, more or {})
end

test.case("a solute that ends within a chain gives the energies and forces of theory", function()
  local model, last = systems.solution(), 7
  local function root(atom) return atom <= last and math.sqrt(SCALE) or 1 end
  local scaled = model:with { kinds = {}, charges = {}, torsions = {} }
  local roots = {}
  for atom, kind in ipairs(model.kinds) do
    scaled.kinds[atom] = simulation.merge(kind)
    roots[scaled.kinds[atom]] = root(atom)
    scaled.charges[atom] = model.charges[atom] * root(atom)
  end
  function scaled.lennard_jones(_, first, second)
    local c12, c6 = model:lennard_jones(first, second)
    return c12 * roots[first] * roots[second], c6 * roots[first] * roots[second]
  end
  for k, term in ipairs(model.torsions) do
    scaled.torsions[k] = simulation.merge(term, { k = term.k * root(term[1]) * root(term[4]) })
  end
  local sim = simulation.load(model, tempered("index 1 to " .. last), simulation.ON_CPU)
  simulation.compare(sim:evaluate(), reference.evaluate(scaled))
end)

test.case("CMAP is scaled by its ends, and impropers and Urey-Bradley terms are not", function()
  local structure = { angles = { 1, 2, 3 }, impropers = { 1, 2, 3, 4 }, cross_terms = { 1, 2, 3, 4, 2, 3, 4, 5 } }
  for atom = 1, 5 do structure[atom] = { type = "A", at = { atom, math.sin(2 * atom), math.cos(atom ^ 2) } } end
  local system = charmm.write(structure, "ANGLES\nA A A 0 100 30 2.2\nIMPROPER\nA A A A 4 0 170\nCMAP\n" ..
                              "A A A A A A A A 6\n" .. table.concat(charmm.grid(6), "\n") ..
                              "\nNONBONDED\nA 0 0 0\nEND\n")
  local function terms(settings)
    local sim = test.closing(orrery.load({ system = system }, settings, { output = false, precision = "double" }))
    return sim:evaluate().terms
  end
  local plain = terms(simulation.FLEXIBLE)
  for atoms, factor in pairs { all = SCALE, ["index 1 2"] = math.sqrt(SCALE), ["index 3"] = 1 } do
    local scaled = terms(tempered(atoms))
    test.near("CMAP's factor", scaled.cmap / plain.cmap, factor, 1e-7)
    test.near("the other terms' factor", (scaled.angle + scaled.torsion) / (plain.angle + plain.torsion), 1, 1e-9)
  end
end)

test.case("what cannot be scaled is refused", function()
  local function load(settings) return function() simulation.load(systems.solution(), settings) end end
  local extra = { type = "lennard-jones", name = "extra", parameters = { sigma = "0.1 nm", epsilon = "1 kJ/mol" } }
  test.raises(load(tempered("all", { ["forcefield.terms"] = { extra } })), "cannot scale forcefield%.terms")
  test.raises(load { ["system.solute_tempering"] = { atoms = "all", scale = 0 } }, "scale", "above 0")
  test.raises(load { ["system.solute_tempering"] = { atom = "all", scale = 1 } }, "did you mean 'atoms'")
  local bare = { system = { coordinates = files.write("argon.xyz", "2\n\nAr 0 0 0\nAr 4 0 0\n") },
                 forcefield = { cutoff = "none" } }
  test.raises(function() orrery.load(bare, tempered("all"), { output = false }) end, "needs a topology with Lennard")
end)

test.finish()
