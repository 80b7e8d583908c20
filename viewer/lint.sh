#!/bin/sh
# Lints the viewer's script and styles, and the script that tests them. ./setup --lint has the tools.
set -eu
cd "$(dirname "$0")"
export NODE_PATH=/usr/share/nodejs

(cd .. && eslint --format unix --no-eslintrc -c viewer/.eslintrc.json viewer/heap.js tests/drive_page.js)
tsc --allowJs --checkJs --noEmit --strict --target es2018 --lib es2018,dom --typeRoots . heap.js
# Every declaration is held to the CSS grammar.
node -e '
const css = require("css-tree");
const tree = css.parse(require("fs").readFileSync("heap.css", "utf8"), {onParseError: (e) => { throw e; }});
css.walk(tree, {visit: "Declaration", enter: (node) => {
    const error = css.lexer.matchDeclaration(node).error;
    if (error) throw error;
}});'
