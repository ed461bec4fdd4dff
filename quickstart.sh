#!/bin/sh
# Installs what is missing on Debian or Ubuntu, and builds in build/. Then:
#   ./quickstart.sh          checks both backends, runs a quick benchmark and writes a report
#   ./quickstart.sh check    runs `make check`
set -eu
cd "$(dirname "$0")"

case ${1:-report} in
report | check) ;;
*)
    echo "usage: $0 [check]" >&2
    exit 2
    ;;
esac

tools/install-packages autoconf automake libtool pkg-config make gcc g++ libc6-dev check \
    libdlpack-dev libhdf5-dev libjansson-dev libxml2-dev python3-numpy python3-h5py gnuplot-nox

[ -x configure ] || autoreconf --install
mkdir -p build
cd build
[ -f Makefile ] || ../configure --quiet
make --silent -j"$(nproc)"

if [ "${1:-}" = check ]; then
    exec make --silent -j"$(nproc)" check VERBOSE=1
fi
make --silent report
echo "The report is in $PWD/report/index.html"
