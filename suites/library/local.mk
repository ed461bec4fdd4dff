test_programs += suites/library/examples suites/library/finite_differences \
	suites/library/flat suites/library/overlap suites/library/sums

check_PROGRAMS += suites/library/call_cost
suites_library_call_cost_LDADD = libworker.la libinternal.la

.PHONY: call-cost
call-cost: suites/library/call_cost
	@suites/library/call_cost
