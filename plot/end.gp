# Draws the page's text, key and leader lines over the plot, and closes it. begin.gp says how to run
# these scripts by hand.

reset
set datafile separator tab
unset border
unset tics
unset key
eval frame(0, 0, width, height)
set xrange [0:width]
set yrange [height:0]

text = data("text")
plot data("lines") using 1:2:($3 - $1):($4 - $2):5 with vectors nohead lw 0.7 lc rgb variable, \
     data("key") using (only($3 == 0, 1) - 8):2:(16):(0):4 \
         with vectors nohead lw 1.3 lc rgb variable, \
     data("key") using (only($3 > 0, 1)):2:3:4 \
         with points pt variable ps dot(9) lw 1.3 lc rgb variable, \
     text using (only($3 == 0, 1)):2:4 with labels right font font(12) tc rgb ink, \
     text using (only($3 == 1, 1)):2:4 with labels center font font(12) tc rgb ink, \
     text using (only($3 == 2, 1)):2:4 with labels left font font(12) tc rgb ink, \
     text using (only($3 == 3, 1)):2:4 with labels left font bold(12) tc rgb ink, \
     text using (only($3 == 4, 1)):2:4 with labels left font font(11) tc rgb muted, \
     text using (only($3 == 5, 1)):2:4 with labels left font bold(16) tc rgb ink

unset multiplot
unset output
