#!/bin/sh
# Mutants through the command: check reports them, and fuzz finds, shrinks and saves a fault.
set -eux
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT

# usage: expect STATUS COMMAND MUTANT ARGUMENT...
expect() {
    wanted=$1 command=$2 mutant=$3 status=0
    shift 3
    ./opconform "$command" "mutant:$mutant" "$@" >"$scratch/log" || status=$?
    [ $status -eq "$wanted" ] || { cat "$scratch/log"; exit 1; }
}

set -- --golden golden/apply.h5 --filter 'apply/*/float16/*'
expect 1 check apply-quiets-nans "$@"
grep -q apply.exact "$scratch/log"
expect 0 check apply-quiets-nans "$@" --level rfc

for mutant in sign-read-by-less-than repeats-summed-twice permuted-x-asserts goes-backward \
    tail-of-32-skipped index-clamped; do
    saved=$scratch/$mutant.h5
    expect 1 fuzz "$mutant" --save "$saved"
    grep -q "replay .* --golden $saved" "$scratch/log"
    expect 1 check "$mutant" --golden "$saved"
    expect 0 check none --golden "$saved"
done

# Thousands of elements become tens.
expect 1 fuzz tail-of-32-skipped --filter copysign --seed 3 --save "$scratch/tail.h5"
grep -Eq 'shrunk +from [0-9]{4,} elements to [0-9]{2}$' "$scratch/log"

# Fuzzing, too, holds a port only to the level that is asked for.
for mutant in signalling-nan-quieted value-truncated y-read-while-x-is-written nan-term-is-negative; do
    expect 0 fuzz "$mutant" --level rfc --cases 1000 --save "$scratch/level.h5"
done
for mutant in integers-become-floats index-clamped dout-passes-at-zero subnormal-dout-flushed; do
    expect 0 fuzz "$mutant" --level core --cases 1000 --save "$scratch/level.h5"
done
