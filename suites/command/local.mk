test_scripts += suites/command/interpreter.py suites/command/operations.py
EXTRA_DIST += suites/ports/check-programs suites/ports/run_programs.py
test_scripts += suites/command/answers.py suites/command/baselines.py suites/command/bounded.py suites/command/confirming.py \
	suites/command/conventions.py suites/command/diff.py suites/command/editions.py \
	suites/command/exact.py suites/command/expectations.py suites/command/findings.py suites/command/jobs.py \
	suites/command/judging.py suites/command/loading.py suites/command/outputs.py \
	suites/command/quickstart.py suites/command/accuracy.py suites/command/reporting.py \
	suites/command/reproductions.py \
	suites/command/fuzzing.py suites/command/large_runs.py suites/command/refusals.py suites/command/scope.py suites/command/symptoms.py suites/command/usage.py
