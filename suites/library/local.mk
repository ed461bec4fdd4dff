test_programs += suites/library/examples suites/library/finite_differences \
	suites/library/flat suites/library/overlap suites/library/sums
