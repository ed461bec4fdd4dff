#!/bin/sh
# Every instruction set that this machine has; then the widest again, with every store streamed
# and a thread count that divides nothing evenly.
set -e
for isa in portable avx2 avx512; do
    if [ "$isa" = portable ] || [ "$(uname -m)" = x86_64 ]; then
        ./opconform check "cpu:$isa" --edition 2 --require '*' || [ $? -eq 77 ]
    fi
done
./opconform check cpu --edition 2 --require '*' --port-option streaming-threshold=0 --threads 3
