#!/bin/sh
# Grades the one upload in this folder. The student sees all that it prints, and Autolab reads the
# last line. See docs/grading.md.
set -u
work=$PWD/.grader
result=$work/out/submissions/submission

mkdir "$work/upload"
for file in *; do
    case $file in
    Makefile | autograde-Makefile | autograde.tar) ;;
    *) [ ! -e "$file" ] || cp -RP -- "$file" "$work/upload" ;;
    esac
done

# Its own messages may name a hidden trace, so they are not shown.
grade() {
    XDG_CACHE_HOME=$work/cache malloc-bench grade --one "$work/upload" --lab "$work/lab" \
        -o "$work/out" --autolab >"$work/log" 2>&1
}

grade || [ -e "$result/autolab.json" ] || grade
if [ -e "$result/autolab.json" ]; then
    cat "$result/feedback.txt" "$result/autolab.json"
else
    echo "The autograder could not finish, so this is no grade. Hand in again, and tell your teacher"
    echo "if that does not help."
    echo '{"scores": {"Perf": 0}}'
fi
