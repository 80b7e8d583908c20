#!/bin/sh
# Makes the lab suite: generate.sh BENCH FOLDER
set -eu
bench=$1 folder=$2

make_trace() {
    name=$1
    shift
    "$bench" trace generate "$@" -o "$folder/$name-bal.rep"
}

make_trace arena1 arena count=2850 keep=20 --seed 1
make_trace arena2 arena count=2920 keep=16 --seed 2
make_trace arena3 arena count=3320 keep=29 --seed 3
make_trace arena4 arena count=2690 keep=39 --seed 4
make_trace random random --seed 1
make_trace random2 random --seed 2
for pattern in coalescing binary binary2 realloc realloc2; do
    make_trace "$pattern" "$pattern"
done
