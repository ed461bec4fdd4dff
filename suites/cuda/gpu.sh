#!/bin/sh
# The golden set on a real GPU. Skipped without one, as long as the command says why.
said=$(./opconform check cuda --require '*' 2>&1)
status=$?
echo "$said"
[ $status -ne 77 ] || echo "$said" | grep -q 'cannot run here: .*\(driver\|GPU\|CUDA\)' || exit 1
exit $status
