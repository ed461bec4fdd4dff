relative_path = $(shell realpath -ms --relative-to='$(1)' '$(2)')
AM_CPPFLAGS += $(JANSSON_CFLAGS) $(HDF5_CFLAGS) $(XML_CFLAGS) \
	-DBUILD_TO_SOURCE='"$(srcdir)"' \
	-DBIN_TO_DATA='"$(call relative_path,$(bindir),$(pkgdatadir))"' \
	-DBIN_TO_INCLUDE='"$(call relative_path,$(bindir),$(includedir))"' \
	-DBIN_TO_LIBEXEC='"$(call relative_path,$(bindir),$(pkglibexecdir))"'

# What a worker needs too. It has no HDF5.
noinst_LTLIBRARIES += libworker.la
libworker_la_LIBADD = $(JANSSON_LIBS) -ldl -lm -lpthread
libworker_la_SOURCES = \
	harness/base/base.c harness/base/base.h harness/base/braces.c harness/base/braces.h \
	harness/base/cleanup.c harness/base/cleanup.h harness/base/digest.h harness/base/files.c \
	harness/base/files.h harness/base/finding.c harness/base/finding.h harness/base/json.c \
	harness/base/json.h harness/base/output.c harness/base/output.h harness/base/paths.c \
	harness/base/paths.h harness/base/progress.c harness/base/progress.h harness/base/random.h \
	harness/base/text.c harness/base/text.h harness/cases/builder.c harness/cases/builder.h \
	harness/cases/call.c harness/cases/call.h harness/cases/element.c harness/cases/element.h \
	harness/cases/rotation.h harness/cases/view_row.c harness/cases/view_row.h \
	harness/cases/parse.c harness/worker/device_copy.c harness/worker/device_copy.h \
	harness/worker/invocation.c harness/worker/invocation.h \
	harness/worker/protocol.h harness/worker/worker.c harness/worker/worker.h

# What the generator's tool needs too.
noinst_LTLIBRARIES += libconditions.la
libconditions_la_SOURCES = \
	harness/conditions/conjunction.c harness/conditions/conjunction.h \
	harness/conditions/covering.c harness/conditions/covering.h harness/conditions/elements.c \
	harness/conditions/elements.h harness/conditions/geometry.c harness/conditions/geometry.h \
	harness/conditions/indices.c harness/conditions/indices.h harness/conditions/observe.c \
	harness/conditions/observe.h harness/conditions/placement.c harness/conditions/placement.h \
	harness/conditions/recipe.c harness/conditions/recipe.h harness/conditions/recipe_text.c \
	harness/conditions/separation.c harness/conditions/separation.h harness/conditions/rules.h \
	harness/conditions/space.c harness/conditions/space.h harness/conditions/tuples.c \
	harness/conditions/tuples.h harness/conditions/vocabulary.c harness/conditions/vocabulary.h

noinst_LTLIBRARIES += libharness.la
libharness_la_LIBADD = libconditions.la $(HDF5_LIBS) $(XML_LIBS)
libharness_la_SOURCES = \
	harness/bench/bench.c harness/bench/cores.c harness/bench/cores.h harness/bench/measure.c \
	harness/bench/measure.h harness/bench/scores.c harness/bench/scores.h harness/bench/summary.c \
	harness/bench/summary.h harness/bench/timings.c harness/bench/timings.h harness/cases/case.c \
	harness/cases/case.h harness/cases/case_file.c harness/cases/case_file.h \
	harness/cases/case_set.c harness/cases/case_set.h harness/cases/catalogue.c \
	harness/cases/catalogue.h harness/cases/describe.c harness/cases/describe.h \
	harness/cases/pattern.c harness/cases/pattern.h harness/cases/selection.c \
	harness/cases/selection.h harness/cases/store.c harness/cases/store.h harness/command/claims.c \
	harness/command/claims.h harness/command/commands.h harness/command/coverage.c \
	harness/command/coverage.h harness/command/header.c harness/command/list.c \
	harness/command/mistakes.c harness/command/mistakes.h harness/command/operation.h \
	harness/command/options.c harness/command/options.h harness/command/show.c \
	harness/fuzz/choices.h harness/fuzz/distinct.c harness/fuzz/distinct.h harness/fuzz/fuzz.c \
	harness/fuzz/random_call.c harness/fuzz/random_call.h harness/fuzz/requests.c \
	harness/fuzz/requests.h harness/fuzz/trial.c harness/fuzz/trial.h harness/fuzz/twists.c \
	harness/ports/arena.c harness/ports/arena.h harness/ports/interpreter.c \
	harness/ports/interpreter.h harness/ports/launch.c harness/ports/launch.h \
	harness/ports/oracle.c harness/ports/oracle.h harness/ports/port.c harness/ports/port.h \
	harness/ports/process.c harness/ports/process.h harness/ports/results.c \
	harness/ports/results.h harness/ports/reproducer.c harness/ports/reproducer.h

include harness/check/local.mk
