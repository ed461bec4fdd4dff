#!/bin/sh
# The kernels, emulated: on the quick subset and a shard of the rest, or with WHOLE=yes on every
# case. QUICK_SHARD=I/N takes a part of the subset. Their timings must be refused.
# shellcheck source=suites/golden/public.sh
. "$(dirname "$0")/../golden/public.sh"
set -e
if [ "${WHOLE:-}" = yes ]; then
    ./opconform check cuda:emulated --require "$PUBLIC_CASES" --jobs 2
else
    ./opconform check cuda:emulated --require "$PUBLIC_CASES" --quick --shard "${QUICK_SHARD:-1/1}"
    ./opconform check cuda:emulated --require "$PUBLIC_CASES" --shard 1/100 \
        --port-option allocations=separate
fi
./opconform bench cuda:emulated --quick 2>&1 | grep 'is emulated'
