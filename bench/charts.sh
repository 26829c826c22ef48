#!/usr/bin/env bash
# Draws charts from the results of `weft-bench --json`. With several, each value is their median.
# It needs jq and gnuplot.
set -euo pipefail
if [ $# -lt 2 ]; then
    echo "Usage: bench/charts.sh FOLDER RESULTS.json..." >&2
    exit 2
fi
folder=$1
shift
for tool in jq gnuplot; do
    command -v $tool >/dev/null || { echo "bench/charts.sh needs $tool" >&2 && exit 1; }
done
mkdir -p "$folder"
# shellcheck disable=SC2016
results=$(jq -s '. as $runs | reduce (.[0] | paths(numbers)) as $path (.[0];
    setpath($path; [$runs[] | getpath($path)] | sort | .[length / 2 | floor])) | .tables' "$@")

query() {
    jq -r --arg table "$1" ".[\$table].rows // {} | to_entries | $2" <<<"$results"
}

draw() {
    gnuplot <<EOF
set terminal svg size $2 font "sans-serif,13" background "white" noenhanced
set output "$folder/$1.svg"
set border 3 lc "gray50"; set tics nomirror; set grid lc "gray85"
set multiplot layout $3
$4
EOF
}

# bars TABLE COLUMN TITLE
# shellcheck disable=SC2016
bars() {
    local rows
    rows=$(query "$1" "map(select(.value[\"$2\"])) | sort_by(-.value[\"$2\"])[] |
        \"\\\"\(.key)\\\" \(.value[\"$2\"]) \(if .key | startswith(\"weft\") then 1405385 else 10132122 end)\"")
    [ -n "$rows" ] || return 0
    printf '%s\n' "\$rows << END" "$rows" END "set title '$3'; set logscale x; set xrange [1:*]; unset key; set offsets 0, 0, 0.7, 0.7" \
        "set style fill solid noborder; unset grid; set grid xtics; set rmargin 6" \
        "plot \$rows using 2:0:(1):2:(\$0-0.35):(\$0+0.35):3:ytic(1) with boxxyerror lc rgb variable, \
        '' using 2:0:(sprintf(\$2 < 100 ? '%.1f' : '%.0f', \$2)) with labels left offset 0.4,0 font ',11'"
}

# lines TABLE AXIS
# shellcheck disable=SC2016
lines() {
    local rows
    rows=$(query "$1" 'map(select(.key | test("^(floor|weft-(typed|ordered|batched|post))$"))) | select(length > 0) |
        "x \(map(.key) | join(" "))", (. as $rows | .[0].value | keys_unsorted[] | select(. != "0") as $x |
        "\($x) \($rows | map(.value[$x] // "NaN" | tostring) | join(" "))")')
    [ -n "$rows" ] || return 0
    printf '%s\n' "\$rows << END" "$rows" END "set xlabel '$2'; set ylabel 'ns per event'; set logscale xy; set yrange [1:1000]; set autoscale xfix" \
        "set key above horizontal font ',10' samplen 1; set offsets graph 0.05, graph 0.05, 0, 0" \
        "plot for [i=2:$(head -n 1 <<<"$rows" | wc -w)] \$rows using 1:i:xtic(1) title columnhead(i) with linespoints lw 2 pt 7 ps 0.6"
}

draw throughput 1100,460 1,2 "$(bars burst ns/event 'burst: ns per event' && bars random ns/event 'random: ns per event')"
draw latency 700,460 1,1 "$(bars latency/publish-crowded p99.9 'One publish, 4 threads per core: p99.9 in ns')"
draw sweeps 1200,700 2,3 "$(
    lines sweep/threads threads && lines sweep/events 'events in a frame' && lines sweep/payload 'payload bytes' &&
        lines sweep/types 'types in use' && lines sweep/handlers 'handlers for each type'
)"
