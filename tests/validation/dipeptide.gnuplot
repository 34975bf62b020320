# Draws the tables that dipeptide.lua leaves in RUNS. From the checkout's root:
#
#     gnuplot -c tests/validation/dipeptide.gnuplot RUNS
set datafile separator ","
set datafile columnheaders
set terminal svg size 1000,320 font "sans,12" background "white"
set output "docs/dipeptide.svg"
set multiplot layout 1,3
set key top left Left reverse samplen 1
set style fill solid 0.25 noborder
in_runs(name) = ARG1 . "/" . name
degrees(column) = column(column) * 180 / pi

set xrange [-180:180]
set xtics 90
set ylabel "free energy (kJ/mol)"
set title "Implicit solvent"
set xlabel "phi (deg)"
set yrange [0:80]
plot in_runs("phi.csv") using (degrees(1)):2 with lines linecolor 1 title "umbrella", \
  "tests/validation/phi_reference.csv" using (degrees(1)):2:3 with yerrorbars linecolor 2 pointtype 7 pointsize 0.3 \
  title "OpenMM and pymbar"

set title "Water"
set xlabel "psi (deg)"
set yrange [0:32]
plot in_runs("psi.csv") using (degrees(1)):($2 - $3):($2 + $3) with filledcurves linecolor 1 notitle, \
  "" using (degrees(1)):2 with lines linecolor 1 title "umbrella", \
  in_runs("psi-plain.csv") using (degrees(1)):2:3 with yerrorbars linecolor 2 pointtype 7 pointsize 0.3 \
  title "plain replicas"

set autoscale
stats in_runs("potential.csv") using 2:3 nooutput
set title "Water at 300 K"
set xlabel "potential energy (kJ/mol)"
set ylabel "share of the samples"
set xtics 300
set yrange [0:0.25]
bin(energy) = 50 * floor((energy + 5) / 50) + 20
plot in_runs("potential.csv") using (bin($1)):($2 / STATS_sum_x) smooth frequency with histeps linecolor 1 \
  title "remd, first state", \
  "" using (bin($1)):($3 / STATS_sum_y) smooth frequency with lines linecolor 2 title "plain replicas"
unset multiplot
