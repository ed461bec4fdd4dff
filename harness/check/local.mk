libharness_la_SOURCES += \
	harness/check/answer.c harness/check/answer.h harness/check/attempt.c harness/check/attempt.h \
	harness/check/baseline.c harness/check/baseline.h harness/check/baseline_file.c \
	harness/check/baseline_save.c harness/check/baseline_summary.c harness/check/baseline_update.c \
	harness/check/check.c harness/check/confirm.c harness/check/confirm.h \
	harness/check/deviations.c harness/check/deviations.h harness/check/draft.c \
	harness/check/draft.h harness/check/draft_conditions.c harness/check/expectations.c \
	harness/check/expectations.h harness/check/findings.c harness/check/flaky.c \
	harness/check/flaky.h harness/check/gate.c harness/check/gate.h harness/check/gate_open.c \
	harness/check/grouping.c harness/check/job.c harness/check/job.h harness/check/junit.c \
	harness/check/last_line.c harness/check/ledger.c harness/check/ledger.h \
	harness/check/problems.c harness/check/problems.h harness/check/reproductions.c \
	harness/check/run.c harness/check/run.h harness/check/runner.c harness/check/runner.h \
	harness/check/schedule.c harness/check/schedule.h harness/check/summary.c \
	harness/check/support.c harness/check/support.h harness/check/wrapping.c \
	harness/check/wrapping.h harness/judge/compare.c harness/judge/compare.h \
	harness/judge/explain.c harness/judge/explain.h harness/judge/judge.c harness/judge/judge.h \
	harness/judge/outcome.c harness/judge/outcome.h harness/judge/result_digest.c \
	harness/judge/result_digest.h
