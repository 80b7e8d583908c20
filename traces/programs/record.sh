#!/usr/bin/env bash
# Records the programs suite from inputs that it generates. Usage: record.sh BENCH FOLDER
# It needs sqlite3, lua5.4, perl, python3, gcc, clang-format, git and zstd.
set -euo pipefail
bench=$(realpath "$(command -v "${1:?usage: record.sh BENCH FOLDER}")")
folder=$(realpath "${2:?usage: record.sh BENCH FOLDER}")
# shellcheck source=traces/inputs.sh
source "$(dirname "$(realpath "$0")")/../inputs.sh"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
export LC_ALL=C PATH=/usr/bin:/bin HOME=$work PERL_HASH_SEED=1 PYTHONHASHSEED=1

# keep NAME TRACE: this suite is in format 1, which has the requests alone
keep() {
    sed -e '1s/2$/1/' -e '/^[te@wp] /d' "$2" | zstd -19 --quiet --force -o "$folder/$1.trace.zst"
}

# record NAME COMMAND...
record() {
    "$bench" record -o "$1.trace" -- "${@:2}" >/dev/null
    keep "$1" "$1.trace"
}

# A compiler. The driver runs it as a child.
c_source 40 >walk.c
"$bench" record -o driver.trace -- gcc -O2 -S walk.c
keep gcc driver.*-cc1.trace

# A database.
cat >load.sql <<'END'
CREATE TABLE orders(id INTEGER PRIMARY KEY, customer TEXT, amount REAL, remark TEXT);
WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 30000)
INSERT INTO orders SELECT i, 'customer' || (i * 7919 % 2003), i * 31 % 997,
                          printf('%.*c', i * 13 % 200, 'x') FROM n;
CREATE INDEX by_customer ON orders(customer, amount);
SELECT customer, sum(amount), group_concat(id) FROM orders GROUP BY customer ORDER BY 2;
UPDATE orders SET remark = upper(remark) || customer WHERE id % 3 = 0;
DELETE FROM orders WHERE id % 5 = 0;
SELECT count(DISTINCT a.remark) FROM orders a JOIN orders b ON a.id = b.id + 7;
VACUUM;
END
record sqlite sqlite3 :memory: '.read load.sql'

# Three interpreters: a tracing collector, and two that count references.
words 12000 >words.txt
cat >index.lua <<'END'
local function tree(depth)
    return depth == 0 and {} or {tree(depth - 1), tree(depth - 1)}
end
local index, number = {}, 0
for line in io.lines("words.txt") do
    number = number + 1
    for word in line:gmatch("%S+") do
        index[word] = index[word] or {}
        table.insert(index[word], number)
    end
    if number % 100 == 0 then tree(8) end
end
for word, lines in pairs(index) do print(word .. ": " .. table.concat(lines, ",")) end
END
record lua lua5.4 index.lua

cat >pairs.pl <<'END'
my %after;
while (<>) {
    my @words = split;
    $after{$words[$_ - 1]}{$words[$_]} .= "$.," for 1 .. $#words;
    if ($. % 4000 == 0) {
        print "$_: ", join(" ", sort keys %{$after{$_}}), "\n" for sort keys %after;
        delete $after{$_} for grep { keys %{$after{$_}} < 4 } keys %after;
    }
}
END
record perl perl pairs.pl words.txt

cat >rows.py <<'END'
import json
lines = open("words.txt").read().splitlines()
kept = []
for start in range(0, 6000, 1000):
    rows = [{"line": n, "words": lines[n].split()} for n in range(start, start + 1000)]
    kept += json.loads(json.dumps(rows))[::3]
print(json.dumps(sorted(kept, key=lambda row: row["words"])))
END
# Without this, Python serves small objects from its own pools.
PYTHONMALLOC=malloc record python python3 -S rows.py

# A C++ program.
c_source 120 >format.c
record clang-format clang-format --style=LLVM format.c

# A threaded one.
git init --quiet --initial-branch=main repository
cd repository
split -l 1 -a 4 ../words.txt part
git add .
record git-grep git grep --threads=4 --cached -E '([a-f]+[0-9]+ ){2}[g-p]+1'
