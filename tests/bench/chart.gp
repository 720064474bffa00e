# Draws the file `means`: a target and its six geometric means on each line.
set terminal svg size 900,320 font "sans-serif,12" background "white"
set multiplot layout 1,2
set style data histogram
set style histogram gap 1
set style fill solid noborder
set border 3
set tics nomirror scale 0
set grid ytics
set key below
set arrow from graph 0, first 1 to graph 1, first 1 nohead front dashtype 2
set yrange [0:1.3]

set title "Compiling (the peer is 1)"
plot "means" using 2:xtic(1) title "time, -O2" lc "#0072b2", \
     "" using 3 title "time, -O0" lc "#56b4e9", \
     "" using 4 title "memory" lc "#999999"

set title "The code (the peer is 1)"
plot "means" using 5:xtic(1) title "executed" lc "#d55e00", \
     "" using 6 title "size" lc "#e69f00", \
     "" using 7 title "size, -Oz" lc "#f0e442"
unset multiplot
