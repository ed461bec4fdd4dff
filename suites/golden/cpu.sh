#!/bin/sh
# The widest instruction set runs every case. Each narrower one, and the widest with every store
# streamed and a thread count that divides nothing evenly, runs the quick subset and its own eighth
# of the rest. With WHOLE=yes they all run every case, and with SAMPLE=yes a small part.
# shellcheck source=suites/golden/public.sh
. "$(dirname "$0")/../golden/public.sh"
set -e
part=0

check() {
    part=$((part + 1))
    set -- "$@" --require "$PUBLIC_CASES"
    if [ "${SAMPLE:-}" = yes ]; then
        ./opconform check "$@" --quick --shard $part/4 && ./opconform check "$@" --shard $part/100
    elif [ $part = 1 ] || [ "${WHOLE:-}" = yes ]; then
        ./opconform check "$@"
    else
        ./opconform check "$@" --quick --shard "${QUICK_SHARD:-1/1}" &&
            ./opconform check "$@" --shard $part/8
    fi
}

check cpu
check cpu --port-option streaming-threshold=0 --threads 3
check cpu:portable
if [ "$(uname -m)" = x86_64 ]; then
    check cpu:avx2 || [ $? -eq 77 ]
fi
