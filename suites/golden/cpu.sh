#!/bin/sh
# Every instruction set that this machine has; then the widest again, with every store streamed
# and a thread count that divides nothing evenly.
set -e
part=0

check() {
    part=$((part + 1))
    set -- "$@" --edition 2 --require '*'
    if [ "${SAMPLE:-}" = yes ]; then
        ./opconform check "$@" --quick --shard $part/4 && ./opconform check "$@" --shard $part/50
    else
        ./opconform check "$@"
    fi
}

for isa in portable avx2 avx512; do
    if [ "$isa" = portable ] || [ "$(uname -m)" = x86_64 ]; then
        check "cpu:$isa" || [ $? -eq 77 ]
    fi
done
check cpu --port-option streaming-threshold=0 --threads 3
