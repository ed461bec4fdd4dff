#!/bin/sh
set -e
set -- check reference --edition 2 --require '*'
if [ "${SAMPLE:-}" = yes ]; then
    ./opconform "$@" --quick
    exec ./opconform "$@" --shard 1/50
fi
exec ./opconform "$@"
