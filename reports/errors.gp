# Errors against a length, if `logarithmic`, or else against an input of either sign. The last two
# series are the bounds.
width = 700
height = 380
ports = |titles| - 2
middle = (ports + 1) / 2.0
if (logarithmic) {
    set logscale x
    set xrange [x_least / 2:x_most * 2]
    set format x '%.0s%c'
    place(x, i) = x * 1.04**(i - middle)
} else {
    # A point is in the middle of its binade. The ports are a little apart, so that none hides another.
    edge(x) = sgn(x) * (log(abs(x)) / log(2) + 22)
    place(x, i) = edge(x) + sgn(x) * 0.5 + 0.7 * (i - middle) / ports
    set xrange [-44:44]
    set xtics ('0' 0)
    do for [power = -3:6:3] {
        set xtics add (sprintf('%g', 10.0**power) edge(10.0**power))
        set xtics add (sprintf('%g', -10.0**power) edge(-10.0**power))
    }
    set xtics add ('1e6' edge(1e6), '-1e6' edge(-1e6))
}
set logscale y
set yrange [0.07:y_most * 1.3]
set format y '%.0e'
set ytics add ('0' 0.1, '1' 1, '10' 10, '100' 100, '1000' 1000)
unset mytics
set ylabel y_label
set grid xtics ytics linetype 1 linecolor rgb '#dddddd'
set key outside right center Left reverse samplen 2
draw = "plot for [i = ports + 2:ports + 1:-1] stem.'.tsv' \
    using (place($1, middle)):(column(i + 1)) with lines title titles[i] linecolor rgb '#333333' \
    linewidth 1.5 dashtype ports + 3 - i, \
    for [i = 1:ports] stem.'.tsv' using (place($1, i)):(column(i + 1)) with linespoints \
    title titles[i] linecolor rgb colours[i] linewidth logarithmic ? 2 : 0.5 pointtype marks[i] \
    pointsize 0.5"
