#!/usr/bin/env bash
# Records the threaded suite from inputs that it generates. Usage: record.sh BENCH FOLDER
# It needs ruby, python3, git, ripgrep, xz and zstd.
set -euo pipefail
bench=$(realpath "$(command -v "${1:?usage: record.sh BENCH FOLDER}")")
folder=$(realpath "${2:?usage: record.sh BENCH FOLDER}")
here=$(dirname "$(realpath "$0")")
# shellcheck source=traces/inputs.sh
source "$here/../inputs.sh"
# shellcheck source=traces/commands.sh
source "$here/../commands.sh"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
export LC_ALL=C PATH=/usr/bin:/bin HOME=$work PYTHONHASHSEED=1 PYTHONMALLOC=malloc

# record NAME COMMAND...
record() {
    "$bench" record -o "$1.trace" -- "${@:2}" >/dev/null </dev/null
    zstd -19 --quiet --force "$1.trace" -o "$folder/$1.trace.zst"
}

words 100000 >text.txt
for name in ruby git ripgrep; do
    "program_$name"
    record "$name" "${command[@]}"
done
program_python
record python python3 rows.py 1000
record xz xz -T4 -6 --block-size=1M -c text.txt
