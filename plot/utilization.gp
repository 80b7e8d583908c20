# Utilization, with a panel for each trace. By hand, beside the data (see begin.gp):
#     gnuplot utilization.vars $PLOT/begin.gp $PLOT/utilization.gp $PLOT/end.gp

set xrange [0:most > 100 ? most : 100]
set yrange [plot_height:0]
set xtics 0, (plot_width > 200 ? 25 : 50) * ceil(most / 150. + 1e-9)
unset ytics
set grid xtics linestyle 100

values = data("values")
do for [i = 0:panels - 1] {
    eval panel(i)
    plot values index i using (only($5 == 0, 2)):1:(0):2:($1 - bar):($1 + bar):3 \
             with boxxyerror fill solid noborder lc rgb variable, \
         values index i using (only($5 == 1, 2)):1:(0):2:($1 - bar):($1 + bar):3 \
             with boxxyerror fill solid 0.3 noborder lc rgb variable, \
         values index i using (valid(2) ? $2 : 0):1:6 \
             with labels left offset screen across(4), 0 font font(11) tc rgb ink
}
