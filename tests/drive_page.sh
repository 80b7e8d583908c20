#!/bin/sh
# drive_page.sh PAGE KEY,KEY...: presses the keys in a real browser, and prints what the page showed.
set -eu
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
{ cat "$1"; echo '<script>'; cat "$(dirname "$0")/drive_page.js"; echo '</script>'; } >"$work/page.html"

set -- "file://$work/page.html#$2"
[ "$(id -u)" != 0 ] || set -- --no-sandbox "$@"
notes=$(HOME=$work chromium --headless --disable-gpu --disable-quic --no-first-run \
    --disable-background-networking --disable-component-update --disable-sync \
    --user-data-dir="$work/profile" --window-size=1366,768 --dump-dom "$@" 2>/dev/null |
    sed -n 's/.*<div id="driven">\([^<]*\)<.*/\1/p' | sed 's/%/\\x/g')
env printf '%b\n' "$notes"
