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
	harness/base/files.h harness/base/entry.c harness/base/entry.h harness/base/json.c \
	harness/base/json.h harness/base/output.c harness/base/output.h harness/base/paths.c \
	harness/base/paths.h harness/base/progress.c harness/base/progress.h harness/base/random.h \
	harness/base/symptom.c harness/base/symptom.h harness/base/text.c harness/base/text.h \
	harness/cases/call.c harness/cases/call.h harness/cases/element.c harness/cases/element.h \
	harness/cases/rotation.h harness/cases/view_row.c harness/cases/view_row.h \
	harness/cases/parse.c harness/worker/device_copy.c harness/worker/device_copy.h \
	harness/worker/invocation.c harness/worker/invocation.h \
	harness/worker/protocol.h harness/worker/worker.c harness/worker/worker.h

noinst_LTLIBRARIES += libharness.la
libharness_la_LIBADD = $(HDF5_LIBS) $(XML_LIBS)
libharness_la_SOURCES = \
	harness/bench/bench.c harness/bench/cores.c harness/bench/cores.h harness/bench/measure.c \
	harness/bench/measure.h harness/bench/scores.c harness/bench/scores.h harness/bench/summary.c \
	harness/bench/summary.h harness/bench/timings.c harness/bench/timings.h harness/cases/case.c \
	harness/cases/case.h harness/cases/case_file.c harness/cases/case_file.h \
	harness/cases/case_set.c harness/cases/case_set.h harness/cases/catalogue.c \
	harness/cases/catalogue.h harness/cases/declaration.c harness/cases/declaration.h \
	harness/cases/describe.c harness/cases/describe.h harness/cases/generator.c \
	harness/cases/generator.h harness/cases/pattern.c harness/cases/pattern.h \
	harness/cases/selection.c harness/cases/selection.h harness/cases/store.c \
	harness/cases/store.h harness/cases/user_files.c harness/cases/user_files.h \
	harness/check/answer.c harness/check/answer.h harness/check/attempt.c harness/check/attempt.h \
	harness/check/baseline.c harness/check/baseline.h harness/check/baseline_context.c harness/check/baseline_file.c \
	harness/check/baseline_save.c harness/check/baseline_summary.c harness/check/baseline_update.c \
	harness/check/check.c harness/check/confirm.c harness/check/deviations.c \
	harness/check/deviations.h harness/check/draft.c harness/check/draft.h \
	harness/check/draft_conditions.c harness/check/entry.c harness/check/expectations.c \
	harness/check/expectations.h harness/check/findings.c harness/check/flaky.c \
	harness/check/gate.c harness/check/gate.h harness/check/gate_open.c harness/check/grouping.c \
	harness/check/job.c harness/check/job.h harness/check/junit.c harness/check/last_line.c \
	harness/check/known.c harness/check/margins.c harness/check/shrink.c harness/check/ledger.c harness/check/ledger.h harness/check/problems.c \
	harness/check/problems.h harness/check/reproductions.c harness/check/ruling.h \
	harness/check/run.c harness/check/run.h harness/check/runner.c harness/check/runner.h \
	harness/check/schedule.c harness/check/schedule.h harness/check/summary.c \
	harness/check/support.c harness/check/support.h harness/check/wrapping.c \
	harness/command/claims.c harness/command/claims.h harness/command/commands.h \
	harness/command/generate.c harness/command/header.c harness/command/list.c harness/command/mistakes.c \
	harness/command/mistakes.h harness/command/options.c harness/command/options.h \
	harness/command/show.c harness/conditions/conditions.c harness/conditions/conditions.h \
	harness/conditions/separation.c harness/conditions/separation.h harness/fuzz/fuzz.c \
	harness/fuzz/requests.c harness/fuzz/requests.h harness/fuzz/trial.c harness/fuzz/trial.h \
	harness/judge/bounds.c harness/judge/diagnose.c harness/judge/margin.h \
	harness/judge/errors.c harness/judge/errors.h \
	harness/judge/compare.c harness/judge/compare.h harness/judge/explain.c \
	harness/judge/explain.h harness/judge/judge.c harness/judge/judge.h harness/judge/judgement.c \
	harness/judge/judgement.h harness/judge/outcome.c harness/judge/outcome.h \
	harness/judge/positions.c harness/judge/result_digest.c harness/ports/arena.c harness/ports/arena.h \
	harness/ports/interpreter.c harness/ports/interpreter.h harness/ports/launch.c \
	harness/ports/launch.h harness/ports/oracle.c harness/ports/oracle.h harness/ports/port.c \
	harness/ports/port.h harness/ports/process.c harness/ports/process.h \
	harness/ports/reproducer.c harness/ports/reproducer.h harness/ports/results.c \
	harness/ports/results.h
