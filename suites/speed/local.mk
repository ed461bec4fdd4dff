test_scripts += suites/speed/benchmark.py
test_programs += suites/speed/limit
suites_speed_limit_LDADD = libbackends.la $(LDADD)
EXTRA_DIST += suites/speed/layouts.py

# The rest are benchmarks, and no part of `make check`.
check_PROGRAMS += suites/speed/call_cost
suites_speed_call_cost_LDADD = libworker.la libinternal.la

# A plug-in must be shared, so only the target that needs it builds it.
EXTRA_LTLIBRARIES = suites/speed/peak_memory.la
CLEANFILES += suites/speed/peak_memory.la
suites_speed_peak_memory_la_LIBADD = $(worker_libraries)
suites_speed_peak_memory_la_LDFLAGS = -module -avoid-version -shared -rpath /nowhere $(OPENMP_CFLAGS) -Wl,--wrap=oc_host_allocate

.PHONY: call-cost bench-memory
call-cost: suites/speed/call_cost
	@suites/speed/call_cost

bench-memory: all suites/speed/peak_memory.la
	@rm -f peak-memory.txt
	@./opconform bench suites/speed/.libs/peak_memory.so --quick --filter '*/large' >/dev/null
	@sort -k2,2nr peak-memory.txt | sort -s -u -k1,1 && rm peak-memory.txt
