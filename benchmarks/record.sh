#!/usr/bin/env bash
# Prints, as Markdown, the time that recording adds to a program, beside heaptrack's if that is
# installed, and the times of `trace convert` and `trace info`. Usage: record.sh BENCH [ROUNDS]
set -euo pipefail
bench=$(realpath "$(command -v "${1:?usage: record.sh BENCH [ROUNDS]}")")
rounds=${2:-5}
here=$(dirname "$(realpath "$0")")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
export LC_ALL=C

# medians COMMAND...: sets `times` to each one's median in microseconds. They alternate, since a
# machine's speed drifts. Whatever they write is named out*, and is removed between runs.
medians() {
    local round i start
    for ((round = 0; round < rounds; round++)); do
        for ((i = 1; i <= $#; i++)); do
            rm -f out*
            start=${EPOCHREALTIME/./}
            eval "${!i}" >log 2>&1 || { cat log >&2 && exit 1; }
            echo $((${EPOCHREALTIME/./} - start)) >>"times$i"
        done
    done
    mapfile -t times < <(for ((i = 1; i <= $#; i++)); do
        sort -n "times$i" | sed -n "$(((rounds + 1) / 2))p"
    done)
    rm times*
}

bench() { "$bench" "$@"; }
ms() { printf '%d.%d ms' $(($1 / 1000)) $(($1 % 1000 / 100)); }
requests() { bench trace info "$1" 2>/dev/null | sed -n '1s/.*: \([0-9,]*\) requests.*/\1/p'; }

cc -O2 -pthread "$here/churn.c" -o churn
echo "| Threads | Alone | heaptrack --raw adds | record adds | record to .zst adds |"
echo "|--:|--:|--:|--:|--:|"
for threads in 1 4; do
    program="./churn $threads"
    commands=("$program" "bench record -o out.trace -- $program" "bench record -o out.zst -- $program")
    if command -v heaptrack >/dev/null; then
        commands+=("heaptrack --raw -o out $program")
    fi
    medians "${commands[@]}"
    theirs=$((${times[3]:-${times[0]}} - times[0]))
    row="| $threads | $(ms "${times[0]}") | $( ((theirs > 0)) && ms "$theirs" || echo -) |"
    for ours in $((times[1] - times[0])) $((times[2] - times[0])); do
        row+=" $(ms "$ours")$( ((theirs <= 0)) || echo " ($((100 * ours / theirs))%)") |"
    done
    echo "$row"
done

# as_valgrind TRACE: the log that valgrind would write for the trace's mallocs, reallocs and frees
as_valgrind() {
    awk '{ at = sprintf("0x%X", 4096 + 512 * $2) }
         $1 == "a" || $1 == "c" || ($1 == "r" && !live[$2]) {
             print "--1-- malloc(" $3 ") = " at; live[$2] = 1; next }
         $1 == "r" { print "--1-- realloc(" at "," $3 ") = " at }
         $1 == "f" { print "--1-- free(" at ")"; live[$2] = 0 }' "$1"
}

bench record -o large.trace -- ./churn 1 2>/dev/null
head -n 10002 large.trace >small.trace
echo
echo "| Requests | convert a valgrind log | convert to .rep | info |"
echo "|--:|--:|--:|--:|"
for size in small large; do
    as_valgrind $size.trace >$size.log
    medians "bench trace convert $size.log -o out.trace" "bench trace convert $size.trace -o out.rep" \
        "bench trace info $size.trace"
    echo "| $(requests $size.trace) | $(ms "${times[0]}") | $(ms "${times[1]}") | $(ms "${times[2]}") |"
done
