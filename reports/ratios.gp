# One row for each workload, with a mark for each series and a line at the ratio 1.
width = 860
height = 130 + 17 * rows + 10 * |titles|
if (logarithmic) {
    set logscale x 2
    set xrange [* < 0.5:2 < *]
} else {
    set xrange [0:1.1 < *]
}
set format x '%g×'
set yrange [rows - 0.4:-0.6]
set ytics scale 0 font ',10'
set grid xtics ytics linetype 1 linecolor rgb '#dddddd'
set arrow from first 1, graph 0 to first 1, graph 1 nohead linecolor 'black' dashtype 2
set key above
draw = "plot for [i = 1:|titles|] stem.'.tsv' using (column(i + 1)):0:yticlabels(1) with points \
    title titles[i] linecolor rgb colours[i] pointtype marks[i] pointsize 0.8"
