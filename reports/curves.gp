# One curve for each series, against the size of an operand.
width = 700
height = 380
set logscale x 2
set xtics ('4 KiB' 2**12, '64 KiB' 2**16, '1 MiB' 2**20, '16 MiB' 2**24, '256 MiB' 2**28)
set logscale y
if (x_least == x_most) {
    set xrange [x_least / 4:x_most * 4]
}
if (y_least == y_most) {
    set yrange [y_least / 10:y_most * 10]
}
set ylabel y_label
set grid xtics ytics linetype 1 linecolor rgb '#dddddd'
set key outside right center Left reverse samplen 2
is_limit(i) = titles[i] eq 'limit'
draw = "plot for [i = 1:|titles|] stem.'.tsv' using 1:(column(i + 1)) with linespoints \
    title titles[i] linecolor rgb colours[i] linewidth 2 dashtype 1 + is_limit(i) \
    pointtype marks[i] pointsize 0.7 * !is_limit(i)"
