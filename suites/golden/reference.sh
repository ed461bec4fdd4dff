#!/bin/sh
set -e
set -- check reference --require '*'
if [ "${SAMPLE:-}" = yes ]; then
    ./opconform "$@" --quick
    exec ./opconform "$@" --shard 1/100
fi
exec ./opconform "$@"
