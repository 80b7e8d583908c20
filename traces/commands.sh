# shellcheck shell=bash disable=SC2034
# Real programs to measure. Each function writes its inputs into the current folder and sets `command`;
# for a server, `load` and `ready` too. They need traces/inputs.sh.
all_programs=(sqlite lua perl z3 python ruby git ripgrep xz zstd sort redis clang convert rocksdb)

text() { [ -f text.txt ] || words 400000 >text.txt; }

program_sqlite() {
    cat >load.sql <<'END'
CREATE TABLE t(a INTEGER PRIMARY KEY, b TEXT, c TEXT);
WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 200000)
INSERT INTO t SELECT i, hex(i * 2654435761 % 1000003), printf('%.*c', i % 200, 'x') FROM n;
CREATE INDEX by_b ON t(b, c);
SELECT count(DISTINCT c) FROM t;
END
    command=(sqlite3 :memory: '.read load.sql')
}

program_lua() {
    text
    cat >index.lua <<'END'
local index, number = {}, 0
for line in io.lines("text.txt") do
    number = number + 1
    if number > 100000 then break end
    for word in line:gmatch("%S+") do
        index[word] = index[word] or {}
        table.insert(index[word], {number, #line})
    end
end
END
    command=(lua5.4 index.lua)
}

program_perl() {
    text
    cat >pairs.pl <<'END'
while (<>) {
    my @words = split;
    $after{$words[$_ - 1]}{$words[$_]} .= "$.," for 1 .. $#words;
    last if $. == 80000;
}
END
    command=(perl pairs.pl text.txt)
}

program_z3() {
    {
        for name in a b c; do echo "(declare-const $name (_ BitVec 48))"; done
        echo '(assert (= (bvmul a b) (bvadd c (bvmul c c)))) (assert (bvugt c (_ bv99 48)))'
        echo '(check-sat)'
    } >product.smt2
    command=(z3 product.smt2)
}

program_python() {
    cat >rows.py <<'END'
import json, sys
from concurrent.futures import ThreadPoolExecutor
def job(size):
    rows = [{"id": i, "name": "n" * (i % 900), "tags": list(range(i % 9))} for i in range(size)]
    return len(json.loads(json.dumps(rows)))
with ThreadPoolExecutor(6) as pool:
    print(sum(pool.map(job, [int(sys.argv[1])] * 24)))
END
    command=(python3 rows.py 6000)
}

program_ruby() {
    cat >workers.rb <<'END'
8.times.map {
  Thread.new { a = []; 40000.times { |i| a << "x" * (200 + i % 900); a.shift if a.size > 8000 } }
}.each(&:join)
END
    command=(ruby workers.rb)
}

repository() {
    [ ! -d parts ] || return 0
    text
    git init --quiet --initial-branch=main parts
    (cd parts && split -l 800 ../text.txt && git add . &&
        git -c user.name=a -c user.email=a commit --quiet -m parts)
}

program_git() {
    repository
    command=(git -C parts pack-objects --all --threads=4 --no-reuse-delta --stdout)
}

program_ripgrep() {
    repository
    command=(rg -j4 --json '(\w+[0-9] ){3}' parts)
}

program_xz() {
    text
    command=(xz -T4 -9 --block-size=1M '--lzma2=preset=1,dict=64M' -c text.txt)
}

program_zstd() {
    text
    command=(zstd -T4 -9 --long=27 -c text.txt)
}

program_sort() {
    text
    command=(sort --parallel=4 -S 1G text.txt)
}

program_redis() {
    command=(redis-server --port 0 --unixsocket redis.socket --save '')
    ready='redis-cli -s redis.socket ping'
    load='redis-benchmark -s redis.socket -q -n 150000 -P 32 -r 200000 -d 300 -t set,lpush'
}

program_clang() {
    c_source 400 >walk.c
    command=(clang -O2 -c walk.c)
}

program_convert() {
    command=(convert -size 2400x1600 -seed 1 plasma: -blur 0x2 -resize 50% -rotate 12 -colors 64 ppm:-)
}

program_rocksdb() {
    command=(db_bench '--benchmarks=fillrandom,readrandom' --db=rocks --num=60000 --threads=4
        --value_size=400 --write_buffer_size=16777216 --cache_size=33554432 --seed=1)
}
