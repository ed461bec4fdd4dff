robustness_scripts = suites/robustness/fuzz.sh suites/robustness/hostile_files.py \
	suites/robustness/interruptions.py
test_scripts += $(robustness_scripts)
test_programs += suites/robustness/allocation suites/robustness/descriptors suites/robustness/hosts
EXTRA_DIST += docs/testing.md suites/robustness/containers.py \
	suites/robustness/instrumented-build \
	suites/robustness/line-coverage suites/robustness/parsers.c suites/robustness/seeds/case \
	suites/robustness/seeds/baseline suites/robustness/seeds/expectations

# Tests ask for more threads than there are cores, and a thread that spins then starves the rest.
AM_TESTS_ENVIRONMENT += OMP_WAIT_POLICY=passive; export OMP_WAIT_POLICY;

scenario_sources = suites/robustness/scenario.c suites/robustness/scenario.h
suites_robustness_hosts_SOURCES = suites/robustness/hosts.c $(scenario_sources)
suites_robustness_allocation_SOURCES = suites/robustness/allocation.c $(scenario_sources)
suites_robustness_allocation_LDFLAGS = -Wl,--wrap=malloc,--wrap=calloc,--wrap=free

.PHONY: check-full check-sanitizers check-coverage fuzz-parsers clean-robustness

check_PROGRAMS += suites/robustness/exhaustive suites/robustness/every_cast
check-full: all suites/robustness/exhaustive suites/robustness/every_cast
	suites/robustness/exhaustive
	suites/robustness/every_cast
	WHOLE=yes $(srcdir)/suites/golden/reference.sh
	WHOLE=yes $(srcdir)/suites/golden/cpu.sh
	./opconform check cpu --edition 2 --require '*' --filter '*past-2^31-elements' --memory 4200

# Each of these two builds its own copy of the release, so it leaves this build as it is.
instrumented_build = MAKE='$(MAKE)' $(srcdir)/suites/robustness/instrumented-build $(distdir)
library_tests = $(filter-out suites/cuda/%,$(test_programs)) suites/golden/reference.sh \
	suites/golden/cpu.sh

# Nobody reads a worker's exit status, so the sanitizers write their reports to files.
sanitizer_log = log_path=$(abs_builddir)/sanitized/finding
check-sanitizers: distdir
	+SANITIZED=yes SAMPLE=$(if $(filter yes,$(WHOLE)),no,yes) \
		ASAN_OPTIONS='$(sanitizer_log):allocator_may_return_null=1' \
		UBSAN_OPTIONS='$(sanitizer_log):print_stacktrace=1' $(instrumented_build) sanitized \
		'-O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all' \
		TESTS='$(library_tests) $(robustness_scripts)'; \
		status=$$?; ! cat sanitized/finding.* 2>/dev/null | grep '' && exit $$status

# Counters that threads update without a lock may be too low, but are never 0 for a line that ran.
check-coverage: distdir
	+EMULATION=yes $(instrumented_build) covered '-Og --coverage -fprofile-update=single' \
		TESTS='$(library_tests) suites/cuda/backend suites/cuda/emulated.sh suites/cuda/orders.sh'
	$(srcdir)/suites/robustness/line-coverage covered 95

CLANG = clang
FUZZ_SECONDS = 180
parser_sources = suites/robustness/parsers.c \
	$(filter %.c,$(libworker_la_SOURCES) $(libharness_la_SOURCES))
fuzz-parsers: libbackends.la libinternal.la
	$(MKDIR_P) parser-corpus
	$(CLANG) -O1 -g -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all $(DEFS) $(AM_CPPFLAGS) \
		$(addprefix $(srcdir)/,$(parser_sources)) .libs/libbackends.a .libs/libinternal.a \
		$(JANSSON_LIBS) $(HDF5_LIBS) $(XML_LIBS) $(if $(OPENMP_CFLAGS),-lgomp) -lm -o parser-fuzzer
	./parser-fuzzer -max_total_time=$(FUZZ_SECONDS) -timeout=20 -verbosity=0 -print_final_stats=1 \
		parser-corpus $(srcdir)/suites/robustness/seeds

clean-local: clean-robustness
clean-robustness:
	rm -rf sanitized covered parser-corpus parser-fuzzer
