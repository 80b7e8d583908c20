#!/usr/bin/env bash
# How often `bench try` is wrong, and what it adds to a time: the tables of docs/try.md.
#   try.sh BENCH [verdicts|false_verdicts|overhead]...
# It takes a quarter of an hour. The last part needs hyperfine, and 4 GB of free memory.
set -euo pipefail
export LC_ALL=C
here=$(dirname "$(realpath "$0")")
bench=$(realpath "$1")
shift
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
cc -O2 "$here/planted.c" -o planted

try() { "$bench" try --json "$@" </dev/null 2>/dev/null; }

# count LABEL TRIALS TEST ARGUMENT...: in how many trials the second row meets a test of jq's.
count() {
    local label=$1 trials=$2 test=$3
    shift 3
    for _ in $(seq "$trials"); do try "$@"; done |
        jq -rs --arg name "$label" "\"| \(\$name) | \(map(select(.allocators[1] | $test)) | length) of \
\(length) | \(map(.program.total_runs) | sort | .[length / 2 | floor]) |\""
}

false_verdicts() {
    count 'Any verdict, for glibc against glibc' 100 \
        '[.[] | .verdict? | select(. == "better" or . == "worse")] | length > 0' \
        glibc glibc --time 3 -- ./planted 4 4 1
}

verdicts() {
    printf '| What | Found | Median runs |\n|---|--:|--:|\n'
    false_verdicts
    count '5% more memory' 20 '.peak_rss_bytes_vs_glibc.verdict == "worse"' \
        glibc@MORE_MEMORY=5 --time 1 -- ./planted 20 1 1
    count '10% more CPU time' 20 '.cpu_secs_vs_glibc.verdict == "worse"' \
        glibc@MORE_WORK=10 -- ./planted 0.1 50 1
}

# beside LABEL TURNS ARGUMENT...: bench's times against hyperfine's, each the least of the turns.
beside() {
    local label=$1 turns=$2
    shift 2
    for _ in $(seq "$turns"); do
        hyperfine -N --warmup 1 --runs 1 --export-json plain.json "./planted $*" >/dev/null 2>&1
        try glibc --runs 1 -- ./planted "$@" |
            jq -s '[(.[0].results[0] | .user + .system, .mean), (.[1].allocators[0] | .cpu_secs, .wall_secs)]' \
                plain.json -
    done | jq -rs --arg name "$label" 'transpose | map(min) | [.[2] / .[0], .[3] / .[1]]
        | map("\(. * 1000 - 1000 | round / 10)%") | "| \($name) | \(.[0]) | \(.[1]) |"'
}

overhead() {
    printf '| Program | CPU time | Wall time |\n|---|--:|--:|\n'
    beside 'One process, 20 MiB' 80 20 60 1
    beside 'One process, 4 GB' 8 3815 1 1
    beside '200 processes' 40 1 1 200
}

[ $# -gt 0 ] || set -- verdicts overhead
for part in "$@"; do "$part"; done
