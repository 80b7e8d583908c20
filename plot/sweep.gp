# Each figure against the value of one constant. By hand, beside the data (see begin.gp):
#     gnuplot sweep.vars $PLOT/begin.gp $PLOT/sweep.gp $PLOT/end.gp

unset xtics
set grid ytics linestyle 100
set format y "%.7g"
values = data("values")
do for [i = 0:panels - 1] {
    set xrange [*:*]
    set yrange [*:*]
    stats values index i using 3:4 nooutput
    pad = 0.1 * (STATS_max_y - STATS_min_x) + 0.002 * STATS_max_y + 1e-6
    span = STATS_max_y - STATS_min_x + 2 * pad
    unit = 10.**floor(log10(span / 2))
    set ytics span / unit > 10 ? 5 * unit : span / unit > 5 ? 2 * unit : unit
    set xrange [-0.5:places - 0.5]
    set yrange [STATS_min_x - pad:STATS_max_y + pad]
    eval frame(left, top + i * pitch_y, plot_width, plot_height)
    plot values index i using 1:3:(0):($4 - $3):5 with vectors nohead lw 1 lc rgb variable, \
         values index i using 1:2:5 with linespoints lw 1.6 pt 7 ps dot(7) lc rgb variable
}
