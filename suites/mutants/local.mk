# The mutants take minutes, and test the golden set and not the build: MUTANTS=no skips them.
MUTANTS = yes
AM_TESTS_ENVIRONMENT += MUTANTS='$(MUTANTS)'; export MUTANTS;
test_scripts += suites/mutants/first-half.sh suites/mutants/second-half.sh suites/mutants/command.sh

EXTRA_DIST += $(call in_source,suites/mutants/numpy_faults/*.py)

check_LTLIBRARIES += libmutants.la
libmutants_la_SOURCES = \
	suites/mutants/apply.c suites/mutants/astype.c suites/mutants/bounded.c \
	suites/mutants/copysign.c suites/mutants/exact.c \
	suites/mutants/gradients.c suites/mutants/index_fill.c suites/mutants/indices.c \
	suites/mutants/layouts.c suites/mutants/memory.c suites/mutants/mutant.c \
	suites/mutants/mutant.h suites/mutants/mutation.c suites/mutants/mutation.h \
	suites/mutants/repeats.c suites/mutants/rewrite.c suites/mutants/selects.c \
	suites/mutants/signs.c suites/mutants/sizes.c

# It serves the port `mutant`.
check_PROGRAMS += opconform-worker-mutant
opconform_worker_mutant_SOURCES = suites/mutants/worker.c
opconform_worker_mutant_LDADD = libmutants.la $(worker_libraries)

# Beside the worker, because that is where the harness looks for it.
check_PROGRAMS += opconform-mutants
opconform_mutants_SOURCES = suites/mutants/measure.c
opconform_mutants_LDADD = libmutants.la libharness.la $(worker_libraries)

.PHONY: mutant-table
mutant-table: all opconform-mutants opconform-worker-mutant
	@./opconform-mutants 1/1
