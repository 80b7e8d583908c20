# The perf index, split into its two parts. By hand, beside the data (see begin.gp):
#     gnuplot index.vars $PLOT/begin.gp $PLOT/index.gp $PLOT/end.gp

eval panel(0)
set xrange [0:100]
set yrange [plot_height:0]
set xtics 0, 20
unset ytics
set grid xtics linestyle 100
set style fill solid noborder

values = data("values")
plot values using 2:1:(0):2:($1 - bar):($1 + bar):4 with boxxyerror lc rgb variable, \
     values using 2:1:2:($2 + $3):($1 - bar):($1 + bar):5 with boxxyerror lc rgb variable, \
     values using (100):1:6 \
         with labels right offset screen across(120), 0 font font(11) tc rgb ink, \
     values using (100):1:7 \
         with labels right offset screen across(208), 0 font font(11) tc rgb muted
