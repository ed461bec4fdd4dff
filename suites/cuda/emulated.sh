#!/bin/sh
# The whole golden set through the kernels, emulated. Its timings must be refused.
set -e
./opconform check cuda:emulated --edition 2 --require '*'
./opconform bench cuda:emulated --quick 2>&1 | grep 'is emulated'
