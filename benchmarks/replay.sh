#!/usr/bin/env bash
# Holds cold replays against the programs themselves, by `bench try`: the tables of docs/workloads.md.
#   replay.sh BENCH [programs|burst|server|scale|PROGRAM]...
# It takes a quarter of an hour. A program that is not installed is named and left out.
set -euo pipefail
export LC_ALL=C PERL_HASH_SEED=1 PYTHONHASHSEED=1 PYTHONMALLOC=malloc PATH=/usr/bin:/bin
here=$(dirname "$(realpath "$0")")
bench=$(realpath "$1")
shift
# shellcheck source=traces/inputs.sh
source "$here/../traces/inputs.sh"
# shellcheck source=traces/commands.sh
source "$here/../traces/commands.sh"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
export HOME=$work

# record COMMAND...: with $load set, it is a server, as for `bench try`.
record() {
    if [ -z "$load" ]; then
        "$bench" record -o run.trace.zst -- "$@" >/dev/null 2>record.log </dev/null
        return
    fi
    "$bench" record -o run.trace.zst -- "$@" >/dev/null 2>record.log </dev/null &
    until sh -c "$ready" >/dev/null 2>&1; do sleep 0.02; done
    sh -c "$load" >/dev/null
    kill $!
    wait $! || true
}

# both COMMAND...: writes real.json and replay.json
both() {
    record "$@"
    "$bench" --system -f run.trace.zst --check-only --json >replay.json
    "$bench" try --runs "${RUNS:-7}" --json ${load:+--load "$load" --ready "$ready"} -- "$@" \
        >real.json 2>try.log </dev/null || cat try.log >&2
}

# The worst error is that of an allocator's peak less glibc's.
compare_peaks() {
    jq -rs --arg name "$1" '
        def mib: . / 104857.6 | round / 10;
        [.[0].allocators[] | select(.valid) | {name, real: .peak_rss_bytes}] as $rows | .[1] as $replay
        | [$rows[] | .name as $row | .replayed =
            ($replay.allocators[] | select(.name == $row) | .traces[0].heap_bytes)] as $rows
        | $rows[0] as $glibc | ($replay.traces[0].smallest // "glibc") as $named
        | ($rows | map(.replayed - $glibc.replayed - .real + $glibc.real | fabs) | max) as $error
        | (($rows[] | select(.name == $named) | .real) / ($rows | map(.real) | min) - 1) as $loss
        | [$name, $replay.traces[0].threads, ($rows[] | "\(.real | mib) / \(.replayed | mib)"),
           "\($error | mib) (\(100 * $error / $glibc.real | round)%)", "\($named) (+\(100 * $loss | round)%)"]
        | "| " + (map(tostring) | join(" | ")) + " |"' real.json replay.json
}

measure() {
    local command=() load='' ready=''
    "program_$1"
    if command -v "${command[0]}" >/dev/null; then
        both "${command[@]}"
        compare_peaks "$1"
    else
        echo "${command[0]} is not installed" >&2
    fi
}

programs() {
    echo '| Program | Threads | glibc | jemalloc | mimalloc | tcmalloc | Worst error | Named |'
    echo '|---|--:|--:|--:|--:|--:|--:|---|'
    for name in "${all_programs[@]}"; do measure "$name"; done
}

burst() {
    local load=''
    cc -O1 -fno-builtin "$here/burst.c" -o burst
    RUNS=1 both ./burst 6
    printf '\n| At the end | Real MiB | Replayed |\n|---|--:|--:|\n'
    jq -rs '[.[].allocators] | transpose[] | [.[0].name, (.[0].timeline_rss_bytes[-1],
        .[1].traces[0].end_bytes | . / 104857.6 | round / 10 | tostring)] | "| \(join(" | ")) |"' \
        real.json replay.json
}

# timed LABEL ARGUMENT...: a row with bench's time, and the most memory of any of its processes
timed() { { /usr/bin/time -f "| $1 | %e s | %M KiB |" "$bench" "${@:2}" --check-only >/dev/null; } 2>&1; }

server() {
    local command=() load ready
    program_redis
    load="for i in \$(seq 12); do ${load/-n 150000/-n 5000}; sleep 5; done"
    record "${command[@]}"
    printf '\n| An idle minute of redis | Time | Memory |\n|---|--:|--:|\n'
    for name in glibc jemalloc mimalloc tcmalloc; do timed "$name" "$name" -f run.trace.zst; done
}

scale() {
    printf '\n| glibc on | Time | Memory |\n|---|--:|--:|\n'
    for words in 'pool threads='{20,200}' jobs=2000 count=100' \
        'pool threads=4 count=20 life=1 jobs='{1000,10000} 'pipeline count='{2500000,25000000}; do
        # shellcheck disable=SC2086
        "$bench" trace generate $words -o made.trace.zst
        timed "$words" glibc -f made.trace.zst
    done
}

[ $# -gt 0 ] || set -- programs burst server scale
for part in "$@"; do
    if declare -F "program_$part" >/dev/null; then measure "$part"; else "$part"; fi
done
