test_scripts += suites/command/expectations.py suites/command/judging.py \
	suites/command/reporting.py suites/command/usage.py
