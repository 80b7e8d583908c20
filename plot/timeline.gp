# Live bytes and heap size over a trace. By hand, beside the data (see begin.gp):
#     gnuplot timeline.vars $PLOT/begin.gp $PLOT/timeline.gp $PLOT/end.gp

eval history("Size")
set yrange [0:1.04 * heap_bytes / unit]
set grid ytics linestyle 100
set style fill solid noborder

values = data("values")
plot values using 1:($4 / unit) with filledcurves y=0 lc rgb "#e69f00", \
     values using 1:($3 / unit) with filledcurves y=0 lc rgb "#8cbfdc", \
     values using 1:($2 / unit) with filledcurves y=0 lc rgb "#0072b2"
