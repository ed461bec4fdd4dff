#!/bin/sh
# The golden set on a real GPU. Skipped without one, as long as the command says why.
# shellcheck source=suites/golden/public.sh
. "$(dirname "$0")/../golden/public.sh"
said=$(./opconform check cuda --require "$PUBLIC_CASES" 2>&1)
status=$?
echo "$said"
[ $status -ne 77 ] || echo "$said" | grep -q 'cannot run here: .*\(driver\|GPU\|CUDA\)' || exit 1
exit $status
