#!/bin/sh
set -e
set -- check reference --require '*'
if [ "${SAMPLE:-}" = yes ]; then
    ./opconform "$@" --quick --shard 1/7
    exec ./opconform "$@" --shard 1/100
fi
exec ./opconform "$@"
