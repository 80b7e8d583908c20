# Which addresses hold payload, over a trace. By hand, beside the data (see begin.gp):
#     gnuplot heapmap.vars $PLOT/begin.gp $PLOT/heapmap.gp $PLOT/end.gp

eval history("Address in the heap")
set yrange [0:heap_bytes / unit]
set cbrange [-1:100]
set palette defined (-1 "white", 0 "#e69f00", 1 "#b0509a", 60 "#5a5aa8", 100 "#0072b2")
unset colorbox

plot data("values") matrix \
     using (($2 + 0.5) * requests / plot_width):(($1 + 0.5) * heap_bytes / unit / plot_height):3 \
     with image
