# Draws the figure in both formats.
set encoding utf8
set datafile separator tab
set title heading
set xlabel x_label
set border 3 linecolor '#555555'
set tics nomirror
set terminal svg size width, height dynamic noenhanced font 'sans-serif,13' background 'white'
set output stem.'.svg'
eval draw
set terminal pngcairo size 1.5 * width, 1.5 * height noenhanced font 'sans,13' fontscale 1.1 pointscale 1.6
set output stem.'.png'
eval draw
