#!/usr/bin/env bash
# Usage: bench/scratch/chart.sh <docs/performance.md >docs/scratch.svg
# Draws the scratch table: each time as a multiple of cufc's.
set -euo pipefail
awk -F '|' '
function bar(row, ratio, colour) {
    printf "<rect x=\"110\" y=\"%d\" width=\"%.1f\" height=\"7\" fill=\"%s\"/>", top + 8 * row, scale * ratio, colour
    if (row != 2) printf "<text x=\"%.1f\" y=\"%d\" font-size=\"8\">%.2f</text>", 113 + scale * ratio, top + 8 * row + 7, ratio
    print ""
}
function key(x, colour, text) {
    printf "<rect x=\"%d\" y=\"28\" width=\"10\" height=\"10\" fill=\"%s\"/><text x=\"%d\" y=\"37\">%s</text>\n", x, colour, x + 14, text
}
BEGIN {
    scale = 46; top = 50; usual = "#c8c8c8"; best = "#e69f00"; ours = "#0072b2"
    print "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 700 505\" font-family=\"sans-serif\" font-size=\"11\">"
    print "<rect width=\"700\" height=\"505\" fill=\"white\"/>"
    print "<text x=\"110\" y=\"17\" font-size=\"13\">Kernel time on an H100, as a multiple of cufc&#8217;s (shorter is faster)</text>"
    key(110, usual, "by hand: one global array")
    key(290, best, "by hand: the best placement")
    key(480, ours, "cufc: plain automatic arrays")
}
$2 ~ /^ (thomas|dense|weno|sort|column) $/ {
    printf "<text x=\"104\" y=\"%d\" text-anchor=\"end\">%s n = %d</text>\n", top + 16, $2, $3
    bar(0, $5 / $9, usual)
    bar(1, $7 / $9, best)
    bar(2, 1, ours)
    top += 30
}
END { print "</svg>" }'
