#!/bin/sh
# Files that users stored must keep their meaning. Never change those in version-*/.
set -eu
stored=${srcdir:?}/suites/release/version-1
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

./opconform check reference --golden "$stored/cases.h5" --require '*' >"$scratch/reference.txt"
grep '^total  *66  *0$' "$scratch/reference.txt"

./opconform check "$stored/results.h5" --golden "$stored/cases.h5" --expect "$stored/known.expect" \
    --json "$scratch/again.json"
./opconform report "$scratch/again.json" -o "$scratch/again"
./opconform report "$stored/check.json" "$stored/bench.json" -o "$scratch/then"
for summary in "$scratch/again/summary.md" "$scratch/then/summary.md"; do
    tr -s ' ' <"$summary" | grep -F '| NumPy 1.24.2 | 12 | 1 | 0 | 32 |'
done
grep -F 'cpu is 1.61× as fast as the fastest peer' "$scratch/then/summary.md"

./opconform diff "$stored/check.json" "$scratch/again.json" | grep '^0 worse, 0 wrong.* 0 better'

${CC:?} -shared -fPIC -I"$srcdir/include" "$stored/port.c" -o "$scratch/port.so"
./opconform check "$scratch/port.so" --golden "$stored/cases.h5" \
    --baseline "$stored/port.baseline" >"$scratch/baseline.txt"
grep '^Against the baseline: no change' "$scratch/baseline.txt"

stored=$srcdir/suites/release/version-2
./opconform check reference --golden "$stored/cases.h5" | grep '^total  *1  *0$'
./opconform check "$stored/results.h5" --golden "$stored/cases.h5" | grep 'out is float64\[\], but'
./opconform report "$stored/check.json" "$stored/bench.json" -o "$scratch/second"
tr -s ' ' <"$scratch/second/summary.md" | grep -F '| NumPy 1.24.2 | 3 | 0 | 55 | 0 |'
grep -F 'abs/dense-int8/small' "$scratch/second/index.html" >/dev/null
