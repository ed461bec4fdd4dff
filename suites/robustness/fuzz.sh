#!/bin/sh
# Seeded random calls on every instruction set that this machine has, plain and with streamed stores.
set -e
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT
fuzz() {
    ./opconform fuzz "$@" --cases 4000 --save "$scratch/failure.h5" || [ $? -eq 77 ]
}
for isa in portable avx2 avx512; do
    if [ $isa = portable ] || [ "$(uname -m)" = x86_64 ]; then
        fuzz cpu:$isa --seed 1
        fuzz cpu:$isa --seed 2 --port-option streaming-threshold=0
    fi
done
