#!/bin/sh
# The other thread orders, 64-bit indexing, deferred index checks and apply's plain block form, on
# parts of the golden set and on random calls.
# shellcheck source=suites/golden/public.sh
. "$(dirname "$0")/../golden/public.sh"
set -e
emulated() {
    command=$1
    shift
    ./opconform "$command" cuda:emulated "$@"
}
emulated check --require "$PUBLIC_CASES" --shard 2/101 --port-option order=reversed --port-option index-bits=64
emulated check --require "$PUBLIC_CASES" --shard 3/101 --port-option order=shuffled --port-option index-checks=deferred
emulated check --require "$PUBLIC_CASES" --filter 'apply*' --quick --port-option apply=blocks
emulated fuzz --seed 1 --cases 1500 --port-option order=shuffled --port-option index-checks=deferred
emulated fuzz --seed 2 --cases 1500 --port-option order=reversed --port-option index-bits=64
