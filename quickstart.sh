#!/bin/sh
# Installs what is missing on Debian or Ubuntu, and builds in build/. Then:
#   ./quickstart.sh          checks and times both backends on a few operations, and writes a report
#   ./quickstart.sh check    runs `make check`
# It prints only its progress and a summary. The rest goes to build/quickstart.log.
set -eu
cd "$(dirname "$0")"

case ${1:-report} in
report | check) ;;
*)
    echo "usage: $0 [check]" >&2
    exit 2
    ;;
esac

mode=${1:-report}
mkdir -p build
log=$PWD/build/quickstart.log
: >"$log"

# tick TITLE START: shows that a step goes on, each second on a terminal and else each minute.
tick() {
    ticks=0
    while sleep 1 >/dev/null 2>&1 && kill -0 $$ 2>/dev/null; do
        ticks=$((ticks + 1))
        if [ -t 1 ]; then
            printf '\r%s %d s' "$1" $(($(date +%s) - $2))
        elif [ $((ticks % 60)) -eq 0 ]; then
            echo "      still at it after $(($(date +%s) - $2)) s"
        fi
    done
}

# step TITLE COMMAND...: the command's output goes to the log, and is shown only if it fails.
step() {
    title="$1 ..." start=$(date +%s) status=0
    shift
    echo "== $*" >>"$log"
    first_line=$(wc -l <"$log")
    printf %s "$title"
    [ -t 1 ] || echo
    tick "$title" "$start" &
    "$@" >>"$log" 2>&1 || status=$?
    kill $!
    [ ! -t 1 ] || printf '\r%s %d s\n' "$title" $(($(date +%s) - start))
    [ $status -ne 0 ] || return 0

    # In CI the log may be out of reach, and a failing test's output is far from its end.
    if [ "$mode" = check ]; then
        tail -n "+$first_line" "$log"
    else
        tail -n "+$first_line" "$log" | tail -n 30
    fi
    echo "FAIL: that step ended with status $status. The whole log is $log"
    exit $status
}

configure() {
    { [ -x configure ] || autoreconf --install; } &&
        { [ -f build/Makefile ] || (cd build && ../configure); }
}

echo "[1/4] Looking for missing packages ..."
tools/install-packages autoconf automake libtool pkg-config make gcc g++ libc6-dev check \
    libhdf5-dev libjansson-dev libxml2-dev python3-numpy python3-h5py gnuplot-nox

step "[2/4] Configuring" configure

if [ "$mode" = check ]; then
    step "[3/4] Building" make --silent -C build -j"$(nproc)"
    step "[4/4] Running the tests" make --silent -C build -j"$(nproc)" check VERBOSE=1
    echo
    sed -n 's/^SKIP: /Skipped: /p' "$log" | sort -u
    count() { sed -n "s/^# $1: *//p" "$log" | tail -n 1; }
    echo "PASS: $(count PASS) of $(count TOTAL) tests passed, and $(count SKIP) were skipped."
else
    step "[3/4] Building the command" make --silent -C build -j"$(nproc)" opconform opconform-worker
    step "[4/4] Checking and timing a few operations" make --silent -C build -j"$(nproc)" sample-report
    echo
    grep '^ *- ' build/report/summary.md | sed 's/\*\*//g' | head -n 12
    echo
    echo "The report is $PWD/build/report/index.html"
    echo "Next: make -C build -j$(nproc) makes the whole golden set, in about five minutes."
    echo "Then check a port of your own, with build/opconform check my_port.py"
fi
echo "The whole log is $log"
