#!/bin/sh
# Gradescope runs this once, as root, to build the autograder's image. See docs/grading.md.
set -eu
root=${AUTOGRADER:-/autograder}

cd "$root/source/bench"
sh ./setup
make install PREFIX="$root/installed"
