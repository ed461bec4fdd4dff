# One row for each operation, with a bar for each series and a line at the ratio 1.
width = 700
height = 130 + 16 * rows * |titles|
set xrange [0:1.1 * (y_most > 1 ? y_most : 1)]
set format x '%g×'
set yrange [rows - 0.4:-0.6]
set ytics scale 0
set grid xtics linetype 1 linecolor rgb '#dddddd'
set arrow from first 1, graph 0 to first 1, graph 1 nohead linecolor '#d55e00' linewidth 2 front
set key above
set style fill solid noborder
thickness = 0.8 / |titles|
middle(i) = column(0) - 0.4 + (i - 0.5) * thickness
draw = "plot for [i = 1:|titles|] stem.'.tsv' \
    using (column(i + 1) / 2):(middle(i)):(column(i + 1) / 2):(thickness / 2) with boxxyerror \
    title titles[i] linecolor rgb colours[i], \
    for [i = 1:|titles|] stem.'.tsv' using (column(i + 1)):(middle(i)):(sprintf('%.1f', column(i + 1))) \
    with labels left offset 0.4, 0 font ',9' notitle, \
    stem.'.tsv' using (0):0:yticlabels(1) with dots notitle"
