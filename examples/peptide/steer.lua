-- Minimizes the peptide, then runs it in blocks of 2 ps and prints the potential energy after each.
local orrery = require "orrery"

local sim = orrery.load("run.yaml", { ["run.seed"] = 7 })
sim:minimize()
print(string.format("minimized: %9.1f kJ/mol", sim:energy().potential))

for _ = 1, 5 do
  sim:run("2 ps")
  print(string.format("%6.1f ps: %9.1f kJ/mol", sim:time(), sim:energy().potential))
end
