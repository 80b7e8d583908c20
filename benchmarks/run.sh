#!/usr/bin/env bash
# shellcheck disable=SC2016 # the backquotes in labels are Markdown
# Times every command on small and large inputs, and prints the tables of docs/performance.md.
#   run.sh BENCH [MDRIVER]
# MDRIVER is a built driver in its lab folder; the folder's mm.c is then run by both, in turn.
set -euo pipefail
export LC_ALL=C
here=$(dirname "$(realpath "$0")")
bench=$(realpath "$1")
mdriver=${2:+$(realpath "$2")}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
export XDG_CACHE_HOME=$work/cache
lab=$here/../traces/lab
skeleton=$here/../include/skeleton.c

# Prints the wall seconds and the peak KiB of the largest process. A run with a fault is no timing.
measure() {
    local start=$EPOCHREALTIME
    env time -q -f %M -o "$work/memory" "$@" >"$work/output" 2>&1 ||
        { tail -n 20 "$work/output" >&2 && exit 2; }
    awk -v start="$start" -v end="$EPOCHREALTIME" '{ print end - start, $1 }' "$work/memory"
}

median() { sort -g | awk '{ line[NR] = $0 } END { print line[int((NR + 1) / 2)] }'; }

# row LABEL ARGUMENT...: the median of three runs of bench, each after the command in $before.
row() {
    local label=$1
    shift
    for _ in 1 2 3; do ${before-} && measure "$bench" "$@"; done | median |
        awk -v label="$label" '{ printf "| %s | %.3f | %.0f |\n", label, $1, $2 / 1024 }'
}

# versus LABEL RUNS OUR_FLAG FLAG...: mdriver and bench in turn, in the lab folder.
versus() {
    local label=$1 runs=$2 ours=$3
    shift 3
    for _ in $(seq "$runs"); do
        measure "$mdriver" "$@" >>"$work/theirs"
        measure "$bench" . ${ours:+"$ours"} "$@" >>"$work/ours"
    done
    paste -d ' ' <(median <"$work/theirs") <(median <"$work/ours") |
        awk -v label="$label" '{ printf "| %s | %.3f | %.3f | %.1f |\n", label, $1, $3, $1 / $3 }'
    rm "$work/theirs" "$work/ours"
}

small() { "$bench" trace generate churn count=$(($1 / 2)) live=$(($1 / 10)) max=64 realloc=0 "${@:2}"; }
small 1000000 -o 1M.rep
small 10000000 -o 10M.rep
"$bench" seglist_realloc -o one >/dev/null 2>&1
"$bench" --all -o all >/dev/null 2>&1

"$bench" trace generate churn count=600000 live=20000 -o mixed.rep
mkdir class
for i in $(seq 20); do sed "1i /* $i */" "$skeleton" >"class/$i.c"; done
roomy=(--heap-limit 1G)

printf '| Command | Seconds | Peak MiB |\n|---|--:|--:|\n'
row 'One allocator, `lab`' seglist_realloc
row 'The default five, `lab`'
row '`--all --json`' --all --json
row '`--system quickfit --suite programs`' --system quickfit --suite programs
row '`--check-only`, bump allocator, 1 million requests' "$skeleton" --check-only "${roomy[@]}" -f 1M.rep
row 'The same, 10 million requests, 1 million live' "$skeleton" --check-only "${roomy[@]}" -f 10M.rep
row '`list`' list
row '`trace generate`, 1 million requests' trace generate churn count=600000 -o made.rep
row '`compare`, two allocators, `lab`' compare seglist_realloc seglist_realloc
row '`gate`, one allocator, `lab`' gate one/results.json
row '`plot`, one allocator' plot one/results.json -o charts
row '`plot`, every allocator' plot all/results.json -o charts
row '`check`, a sound allocator' check quickfit
row '`explain`, ranking the `lab` suite' explain seglist_realloc
row '`--work --check-only`, one allocator' seglist_realloc --work --check-only
before='rm -rf cache' row 'A sweep of 4 values, `--check-only`, no cache' seglist_realloc@BUFFER_BYTES={0,64,256,1024} --check-only
row '`explain` with pictures, 12,000 requests' explain seglist -f "$lab/binary-bal.rep" -o charts
row 'The same, 1 million requests' explain quickfit "${roomy[@]}" -f mixed.rep -o charts
before='rm -rf grades cache' row '`grade`, 20 submissions, one trace' grade class -f "$lab/binary-bal.rep" -o grades
row 'The same, unchanged' grade class -f "$lab/binary-bal.rep" -o grades
echo
"$here/record.sh" "$bench"

if [ -n "$mdriver" ]; then
    small 200000 live=40000 -o live.rep
    cd "$(dirname "$mdriver")"
    "$bench" . --check-only >/dev/null 2>&1 || true
    printf '\n| Side by side | mdriver, s | bench, s | Times faster |\n|---|--:|--:|--:|\n'
    versus "The folder's mm.c on its traces, checked and timed" 11 ''
    versus 'Checking 200,000 requests with 40,000 live blocks' 1 --check-only \
        -f "$(realpath --relative-to=. "$work/live.rep")"
fi
