# Opens the page that every picture is drawn on. To draw one again by hand, go to the folder that
# holds its data and, with PLOT set to the folder of these scripts, run
#
#     gnuplot pareto.vars $PLOT/begin.gp $PLOT/pareto.gp $PLOT/end.gp
#
# That writes pareto.svg; put -e "format='png'" first for pareto.png. NAME.vars sets `name` and the
# layout, in pixels from the top left corner. The first line of NAME.TABLE.dat names its columns.
# A table may be empty; gnuplot then warns that it has no valid points, which is harmless.

if (!exists("format")) { format = "svg" }
set encoding utf8
data(table) = name.".".table.".dat"
set datafile separator tab

# The terminals size text and markers differently: font(), bold() and dot() take the SVG's pixels.
face = format eq "png" ? "Arial" : "sans-serif"
font(size) = sprintf("%s,%g", face, size)
bold(size) = sprintf("%s Bold,%g", face, size)
if (format eq "png") {
    # Twice the size, for print, but within 5 megapixels and what cairo can address.
    zoom = sqrt(5e6 / width / height)
    zoom = zoom > 2 ? 2. : zoom < 1 ? 1. : zoom
    if (height * zoom > 32000) { zoom = 32000. / height }
    set terminal pngcairo size int(width * zoom), int(height * zoom) noenhanced font font(12) \
        fontscale 0.75 * zoom linewidth zoom dashlength zoom background "white"
    dot(diameter) = diameter * zoom / 6.
} else {
    set terminal svg size width, height name name noenhanced font font(12) background "white"
    dot(diameter) = diameter / 9.
}
set output name.".".format

ink = "#222222"
muted = "#555555"
set style line 100 linecolor rgb "#e4e4e4" linewidth 0.8
set border 3 linecolor rgb "#777777" linewidth 0.8
set tics out nomirror scale 0.5, 0.25 textcolor rgb muted font ",11"
set xtics offset 0, 0.35
set format "%g"
unset key

across(pixels) = real(pixels) / width
down(pixels) = real(pixels) / height

# Commands for `eval` that put the next plot at a place on the page, or in a cell of the grid.
frame(x, y, w, h) = sprintf("set margins screen %f, screen %f, screen %f, screen %f", \
                            across(x), across(x + w), 1 - down(y + h), 1 - down(y))
panel(i) = frame(left + i % columns * pitch_x, top + i / columns * pitch_y, plot_width, plot_height)

# The same for a plot of bytes against a trace's requests, with its peak marked. It sets `unit`.
history(label) = frame(left, top, plot_width, plot_height).sprintf("; \
    power = floor(log(heap_bytes) / log(1024) - 0.1); power = power < 0 ? 0 : power; \
    unit = 1024. ** power; \
    set ylabel '%s ('.word('bytes KiB MiB GiB TiB', power + 1).')'; \
    set xlabel 'Requests made' offset 0, 0.6; set xrange [0:requests]; set format x '%%.10g'; \
    set arrow from peak_request, graph 0 to peak_request, graph 1 nohead dt 2 lc rgb ink front", \
    label)

# The same for a plot of a program's MiB against seconds.
usage(x_label, y_label) = frame(left, top, plot_width, plot_height).sprintf("; \
    set xrange [secs_low:secs_high]; set yrange [mib_low:mib_high]; set grid linestyle 100; \
    set label '%s' center tc rgb ink \
        at screen across(left + plot_width / 2), 1 - down(top + plot_height + 36); \
    set label '%s' center rotate by 90 tc rgb ink \
        at screen across(24), 1 - down(top + plot_height / 2)", x_label, y_label)

# For `using`: a column of the rows that meet a condition.
only(condition, n) = condition ? column(n) : NaN

set multiplot
