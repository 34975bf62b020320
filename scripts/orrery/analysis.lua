-- The module `orrery.analysis`: from samples to free energies with errors. docs/analysis.md describes it.
-- Numbers are in nm, ps, kJ/mol, K and rad.
local correlation = require "orrery.analysis.correlation"
local export = require "orrery.analysis.export"
local profiles = require "orrery.analysis.profiles"
local tables = require "orrery.analysis.tables"

return {
  BOLTZMANN = profiles.BOLTZMANN,
  read = tables.read,
  column = tables.column,
  write_csv = tables.write_csv,
  inefficiency = correlation.inefficiency,
  mbar = require "orrery.analysis.mbar",
  histogram = profiles.histogram,
  cumulant = profiles.cumulant,
  jarzynski = require "orrery.analysis.jarzynski",
  write_samples = export.write_samples,
  read_samples = export.read_samples,
}
