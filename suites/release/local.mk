test_scripts += suites/release/install.py suites/release/manual.py suites/release/stored.sh \
	suites/release/stored_port.py
EXTRA_DIST += suites/release/symbols.txt suites/release/version-1/bench.json \
	suites/release/version-1/cases.h5 suites/release/version-1/check.json \
	suites/release/version-1/known.expect suites/release/version-1/port.baseline \
	suites/release/version-1/port.c suites/release/version-1/port.expect \
	suites/release/version-1/port.py suites/release/version-1/results.h5 \
	suites/release/version-2/bench.json suites/release/version-2/cases.h5 \
	suites/release/version-2/check.json suites/release/version-2/port.baseline \
	suites/release/version-2/port.expect suites/release/version-2/port.py \
	suites/release/version-2/results.h5
