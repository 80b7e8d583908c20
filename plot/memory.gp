# A program's memory over time, with a line for each allocator. By hand, beside the data (see begin.gp):
#     gnuplot memory.vars $PLOT/begin.gp $PLOT/memory.gp $PLOT/end.gp

eval usage("Seconds into the run", "Resident memory (MiB)")
plot data("values") using 1:2:3 with lines lw 1.6 lc rgb variable
