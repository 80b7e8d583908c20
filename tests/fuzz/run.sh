#!/bin/sh
# Fuzzes each parser for SECONDS with libFuzzer, ASan and UBSan: run.sh BENCH SECONDS
# It needs clang and its runtime (libclang-rt-dev). Corpora and findings stay in build-fuzz/.
set -eu
bench=$(realpath "$1") seconds=$2
cd "$(dirname "$0")/../.."
cmake -S . -B build-fuzz -DCMAKE_C_COMPILER=clang -DBENCH_TESTS=ON -DBENCH_SANITIZE=ON \
    -DBENCH_FUZZ=ON >/dev/null
cmake --build build-fuzz --target fuzz --parallel "$(nproc)" >/dev/null
cd build-fuzz

mkdir -p corpus/trace corpus/mtrace corpus/valgrind corpus/results
cp ../tests/fixtures/traces/* corpus/trace
printf '# bench-trace 1\nc 1 5\nm 2 64 9\nr 2 0\n' | zstd -q >corpus/trace/packed
printf '# bench-trace 2\np end_bytes 9\na 1 50\nt 4\n@ 3\nw 1 9\nr 1 80\nw 1 20\ne 4\n' >corpus/trace/cues
printf '= Start\n@ a:[0x1] + 0x10 0x8\n@ a b < 0x10\n@ x > 0x20 0x9\n@ x ! 0x20 0x9\n@ x - 0x20\n' \
    >corpus/mtrace/seed
printf -- '--7-- %s\n' 'malloc(5) = 0x10' 'calloc(2,3) = 0x20' 'realloc(0x10,9) = 0x30' \
    'realloc(0x0,4)malloc(4) = 0x40' 'realloc(0x40,0)free(0x40)' ' = 0' '_Znwm(8) = 0x50' \
    '_ZdlPv(0x50)' 'memalign(al 64, size 3) = 0x80' 'free(0x20)' >corpus/valgrind/seed
"$bench" seglist glibc -f corpus/trace/windows.rep --latency --time 0.001 --json 2>/dev/null |
    jq -c . >corpus/results/sound
"$bench" seglist -f corpus/trace/windows.rep --heap-limit 100 --json 2>/dev/null |
    jq -c . >corpus/results/faulty

"$bench" glibc glibc@MALLOC_ARENA_MAX=1 -f corpus/trace/cues --check-only --json | jq -c . >corpus/results/cold

for format in trace mtrace valgrind results; do
    echo "$format"
    FUZZ_FORMAT=$format G_SLICE=always-malloc \
        tests/fuzz -max_total_time="$seconds" -max_len=6000 \
        -timeout=10 -close_fd_mask=2 -verbosity=0 -print_final_stats=1 \
        "corpus/$format"
done
