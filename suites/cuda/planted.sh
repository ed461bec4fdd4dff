#!/bin/sh
# The emulation must catch each planted bug, for the right reason, and pass the program without one.
planted=suites/cuda/planted
[ -x $planted ] || exit 77
forward=0 reversed=1 shuffled=2 status=0

passes() {
    $planted "$1" "$2" || { echo "FAIL: $1 in order $2 should pass" && status=1; }
}

caught() {
    if said=$(ASAN_OPTIONS=symbolize=0 $planted "$1" "$2" 2>&1) ||
        ! echo "$said" | grep -q "$3"; then
        echo "FAIL: $1 in order $2 should fail with \"$3\", but gave: $said"
        status=1
    fi
}

for order in $forward $reversed $shuffled; do
    passes none "$order"
    caught missing-barrier "$order" 'wrong result'
done
passes order $forward
caught order $reversed 'wrong result'
caught overrun $forward heap-buffer-overflow
caught shared-overrun $forward 'out of bounds\|global-buffer-overflow'
caught misaligned $forward 'misaligned address'
caught divergent-barrier $forward 'not reached by every thread'
caught large-grid $forward 'CUDA error 9'
caught large-block $forward 'CUDA error 9'
caught default-stream $forward 'default stream'
caught copy-kind $forward 'not where its kind says'
caught host-read $forward use-after-poison
for place in heap stack global mapping; do
    caught host-$place $forward 'host pointer'
done
exit $status
