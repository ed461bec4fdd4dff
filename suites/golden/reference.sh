#!/bin/sh
# The few cases past a launch limit take half of the time, so all of them run only with WHOLE=yes.
set -e
set -- check reference --require '*'
if [ "${SAMPLE:-}" = yes ]; then
    ./opconform "$@" --quick --shard 1/21
    exec ./opconform "$@" --shard 1/200
elif [ "${WHOLE:-}" = yes ]; then
    exec ./opconform "$@"
fi
./opconform "$@" --exclude '*/launch-*' --shard "${QUICK_SHARD:-1/1}"
exec ./opconform "$@" --filter '*/launch-*' --shard 1/8
