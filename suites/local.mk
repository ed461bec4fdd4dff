# A test is a Check program, a shell script or a file of Python tests. Each runs in the build tree.
TEST_EXTENSIONS = .sh .py
PY_LOG_COMPILER = $(srcdir)/suites/support/run-python
AM_TESTS_ENVIRONMENT = PYTHON='$(PYTHON)' CC='$(CC)' CXX='$(CXX)'; export PYTHON CC CXX srcdir;
EXTRA_DIST += suites/support/run-python suites/support/__init__.py suites/support/devices.py \
	suites/support/programs.py suites/golden/public.sh \
	$(test_scripts)
TESTS = $(test_scripts) $(test_programs)

test_programs =
test_scripts = suites/golden/reference.sh suites/golden/cpu.sh
check_PROGRAMS = $(test_programs)

AM_CPPFLAGS += $(CHECK_CFLAGS)
check_LTLIBRARIES = libsupport.la
libsupport_la_SOURCES = suites/support/main.c suites/support/support.h
libsupport_la_LIBADD = $(CHECK_LIBS)

if !HAVE_CHECK
no_check = the tests need Check (Debian: check); install it and run configure again
$(if $(filter check% distcheck recheck,$(MAKECMDGOALS)),$(error $(no_check)))
endif

# The default for a program, so that a Check suite needs only its name in test_programs.
LDADD = libsupport.la libinternal.la

include suites/generator/local.mk
include suites/library/local.mk
include suites/command/local.mk
include suites/cuda/local.mk
include suites/mutants/local.mk
include suites/robustness/local.mk
include suites/speed/local.mk
include suites/arm/local.mk
include suites/ports/local.mk
include suites/operations/local.mk
include suites/python/local.mk
include suites/release/local.mk
