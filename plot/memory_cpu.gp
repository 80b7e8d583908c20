# A program's peak memory against its CPU time. By hand, beside the data (see begin.gp):
#     gnuplot memory_cpu.vars $PLOT/begin.gp $PLOT/memory_cpu.gp $PLOT/end.gp

eval usage("CPU time (seconds)", "Peak resident memory (MiB)")
points = data("points")
plot points using 3:2:($4 - $3):(0):7 with vectors nohead lw 1.2 lc rgb variable, \
     points using 1:5:(0):($6 - $5):7 with vectors nohead lw 1.2 lc rgb variable, \
     points using (only($8 == 1, 1)):2:7 with points pt 6 ps dot(8) lw 1.4 lc rgb variable, \
     points using (only($8 == 0, 1)):2:7 with points pt 7 ps dot(10) lc rgb variable
