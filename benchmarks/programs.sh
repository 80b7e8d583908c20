#!/usr/bin/env bash
# shellcheck disable=SC2016 # the dollar signs belong to other languages
# quickfit in real programs, beside the production allocators: the table of docs/allocators.md.
#   programs.sh BENCH [RUNS]
# It takes a few minutes. A program that is not installed is named, and left out.
set -euo pipefail
export LC_ALL=C
here=$(dirname "$(realpath "$0")")
bench=$(realpath "$1")
runs=${2-5}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

# lines COUNT FORMAT: each & of the format becomes the line's number.
lines() { seq "$1" | sed "s|.*|$2|"; }

echo 'local function tree(d) if d == 0 then return {} end return {tree(d - 1), tree(d - 1)} end
local long = tree(16) for i = 1, 40 do tree(13) end
local t = {} for i = 1, 200000 do t["k" .. i] = {i, tostring(i * 7)} end' >t.lua
echo 'my %h; for (1..3) { %h = (); $h{"k$_"} = [$_, "v$_", {a => $_}] for 1..100000 }' >t.pl
echo 'a = nil; 3.times { a = (1..80000).map { |i| {id: i, s: "x" * (30 + i % 100), l: [i] * (4 + i % 5)} } }' >t.rb
echo 'for (var r = 0; r < 2; r++) { var a = [];
for (var i = 0; i < 60000; i++) a.push({id: i, s: "n" + i, l: [i, i + 1]});
a = JSON.parse(JSON.stringify(a)) }' >t.js
echo '@for $i from 1 through 6000 { .a#{$i} { width: $i * 1px;
.b, .c:hover { color: mix(red, blue, $i % 100 * 1%); &-x { margin: 0 $i * 2px } } } }' >t.scss
echo 'std.length(std.manifestJson([{id: i, name: "n" + i, tags: [j * i for j in std.range(0, i % 5)]}
for i in std.range(1, 300)]))' >t.jsonnet
echo '<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform">
<xsl:template match="/"><o><xsl:for-each select="r/i"><xsl:sort select="@k"/>
<p a="{concat(@n, t)}"><xsl:copy-of select="*"/></p></xsl:for-each></o></xsl:template></xsl:stylesheet>' >t.xsl
{ echo '<r>' && lines 70000 '<i k="&" n="a&"><t>w& x</t><u>&</u></i>' | tr -d '\n' && echo '</r>'; } >t.xml
lines 30000 '## H &\n\n- *a* b [c](d&) `e`\n- **f** g\n  1. h _i_\n\ntext &\nline\n' >t.md
fields=$(lines 11 'string f& = &;' | tr -d '\n')
{ echo 'syntax = "proto3";' && lines 4000 "message M& { $fields }"; } >t.proto
seq 2500 | awk 'BEGIN { print "digraph {" } { print $1 + 20 "->" $1 + $1 * $1 % 19 } END { print "}" }' >t.dot
{ echo '(module' && lines 40000 '(func $f& (param i32) (result i32) (i32.add (i32.mul (local.get 0) (i32.const &)) (i32.const 1)))' && echo ')'; } >t.wat
echo 'for {set r 0} {$r < 3} {incr r} { set d {}
for {set i 0} {$i < 100000} {incr i} { dict set d k$i [list $i "v$i x"] } }' >t.tcl
{ echo '[' && lines 100000 '{"id": &, "name": "n&", "tags": [&, "t&"]},' && echo '0]'; } >t.json
lines 60000 'l&: mov eax, [ebx + & * 4]' >t.asm
cat "$here"/../harness/cause/*.c | grep -v '^#include' >t.c

measure() {
    command -v "$1" >/dev/null || { echo "$1 is not installed" >&2 && return; }
    "$bench" try glibc jemalloc mimalloc tcmalloc quickfit --runs "$runs" --json -- "$@" </dev/null 2>/dev/null
}

{
    measure lua5.4 t.lua
    measure perl t.pl
    measure sassc t.scss
    measure duk t.js
    measure cmark t.md
    measure mruby t.rb
    measure xsltproc t.xsl t.xml
    measure xmllint --format t.xml
    measure cppcheck -q --enable=style t.c
    measure protoc t.proto -o /dev/null
    measure mujs t.js
    measure jsonnet t.jsonnet
    measure dot -Tplain t.dot
    measure wat2wasm t.wat -o /dev/null
    measure jimsh t.tcl
    measure jshon -F t.json -l
    measure yasm t.asm -o /dev/null
} | jq -rs '
    def row: "| \(.[0]) | \(.[1:] | map(. * 100 | round | "\(. / 100 | floor).\(. % 100 + 100 | tostring | .[1:])") | join(" | ")) |";
    map({name: .program.command[0], peaks: [.allocators[].peak_rss_bytes], times: [.allocators[].cpu_secs]}
        | [.name, .peaks[4] / .peaks[0], .peaks[4] / (.peaks[:4] | min), .peaks[2] / .peaks[0],
           .times[4] / .times[0], .times[2] / .times[0]])
    | "| Program | Peak memory | The same, over the best other | Peak of mimalloc | CPU time | CPU time of mimalloc |",
      "|---|--:|--:|--:|--:|--:|", (.[] | row),
      (["Geometric mean"] + (map(.[1:]) | transpose | map(map(log) | add / length | exp)) | row)'
