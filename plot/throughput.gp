# Throughput, with a panel for each trace. By hand, beside the data (see begin.gp):
#     gnuplot throughput.vars $PLOT/begin.gp $PLOT/throughput.gp $PLOT/end.gp
# A log axis has no zero for a bar to start from, so values are dots.

low = 10.**floor(log10(least / 1.3))
high = most * 1.1 > 10 * low ? most * 1.1 : 10 * low
set logscale x
set xrange [low:high]
set yrange [plot_height:0]
set xtics low, 10.**ceil(30 * log10(high / low) / plot_width)
set format x low < 1 ? "%g" : "%.0s%c"
unset mxtics
unset ytics
set grid xtics linestyle 100

values = data("values")
do for [i = 0:panels - 1] {
    eval panel(i)
    plot values index i using (low):1:($2 - low):(0):3 with vectors nohead lw 0.8 lc rgb variable, \
         values index i using (only($4 == 1, 2)):1 with points pt 13 ps dot(8) lc rgb "white", \
         values index i using 2:1:($4 == 1 ? 12 : 7):3 \
             with points pt variable ps dot(8) lc rgb variable, \
         values index i using (valid(2) ? $2 : low):1:6 \
             with labels left offset screen across(8), 0 font font(11) tc rgb ink
}
