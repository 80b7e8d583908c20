# Each thread's live bytes under a production allocator's resident memory. By hand, beside the data
# (see begin.gp):
#     gnuplot resident.vars $PLOT/begin.gp $PLOT/resident.gp $PLOT/end.gp

secs_low = 0
mib_low = 0
eval usage(is_timed ? "Seconds into the run" : "Requests made", "MiB")
set format x "%.10g"
set style fill solid noborder

values = data("values")
plot values using 1:2 with filledcurves y=0 lc rgb colour0, \
     for [i = 7:1:-1] values using 1:(column(i + 2)) with filledcurves y=0 lc rgb value("colour".i), \
     values using 1:2 with lines lw 1.2 lc rgb ink
