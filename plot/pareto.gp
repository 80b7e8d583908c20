# Utilization against throughput. By hand, beside the data (see begin.gp):
#     gnuplot pareto.vars $PLOT/begin.gp $PLOT/pareto.gp $PLOT/end.gp

eval frame(left, top, plot_width, plot_height)
set border 15
set logscale x
set xrange [kops_low:kops_high]
set yrange [util_low:util_high]
set label "Throughput (Kops, log scale)" center tc rgb ink \
    at screen across(left + plot_width / 2), 1 - down(top + plot_height + 36)
set label "Mean utilization" center rotate by 90 tc rgb ink \
    at screen across(24), 1 - down(top + plot_height / 2)
set format y "%g%%"

# Ticks at 1 to 9 times each power of ten, with 2 and 5 named where there is room.
thousands(n) = n < 1000 || n >= 1e12 ? sprintf("%g", n) \
             : thousands(floor(n / 1000)).sprintf(",%03d", int(n) % 1000)
decade_width = plot_width / log10(kops_high / kops_low)
set xtics ("" kops_low 1)
do for [power = floor(log10(kops_low)):floor(log10(kops_high))] {
    do for [digit = 1:9] {
        kops = digit * 10.**power
        minor = digit > 1 && (decade_width < 200 || (digit != 2 && digit != 5))
        set xtics add (thousands(kops) kops minor)
    }
}
set grid xtics linestyle 100

points = data("points")
plot data("contours") using 1:2 with lines dashtype (4, 4) lw 0.8 lc rgb "#888888", \
     data("front") using 1:2 with lines lw 1.3 lc rgb ink, \
     points using 3:2:($4 - $3):(0):5 with vectors nohead lw 1.6 lc rgb variable, \
     points using (only($7 == 1, 1)):2 with points pt 7 ps dot(13) lc rgb ink, \
     points using (only($6 == 1, 1)):2 with points pt 13 ps dot(10) lc rgb "white", \
     points using (only($6 == 1, 1)):2:5 with points pt 12 ps dot(10) lw 1.3 lc rgb variable, \
     points using (only($6 == 0, 1)):2:5 with points pt 7 ps dot(9) lc rgb variable
