#!/bin/sh
# Every instruction set that this machine has; then the widest again, with every store streamed
# and a thread count that divides nothing evenly.
set -e
part=0

# Under the sanitizers, which are slow, the four runs share the covering arrays out.
check() {
    part=$((part + 1))
    set -- "$@" --edition 2 --require '*'
    if [ -z "${SANITIZED:-}" ]; then
        ./opconform check "$@"
    else
        ./opconform check "$@" --exclude '*/row-[0-9]*' &&
            ./opconform check "$@" --filter '*/row-[0-9]*' --shard $part/4
    fi
}

for isa in portable avx2 avx512; do
    if [ "$isa" = portable ] || [ "$(uname -m)" = x86_64 ]; then
        check "cpu:$isa" || [ $? -eq 77 ]
    fi
done
check cpu --port-option streaming-threshold=0 --threads 3
