noinst_LTLIBRARIES += libreports.la
libreports_la_SOURCES = \
	reports/accuracy.c reports/clauses.c reports/diff.c reports/diff.h reports/dtypes.c \
	reports/errors.c reports/errors.h \
	reports/findings.c reports/html.c reports/html.h reports/markdown.c reports/page.h reports/performance.c reports/plot.c \
	reports/report.c reports/report.h reports/runs.c reports/runs.h \
	reports/scoreboard.c reports/sentences.c reports/staging.c \
	reports/staging.h

nobase_dist_pkgdata_DATA += \
	reports/bars.gp reports/curves.gp reports/errors.gp reports/ratios.gp \
	reports/render.gp reports/style.css

# `make report BENCH_PORTS='cpu torch' REPORT_FLAGS=--python=EXE` brings in a framework.
CHECK_PORTS = reference cpu
BENCH_PORTS = reference cpu
BENCH_FLAGS = --quick

.PHONY: report sample-report
report: all

# The same on a few operations, so that it need not wait for the rest of the golden set.
sample-report: opconform opconform-worker golden/declarations.stamp golden/negative.stamp \
	golden/elementary.stamp
sample-report: CHECK_FLAGS = --golden golden/3 --filter 'negative*' --filter '{exp,log,tanh}/*'
sample-report: BENCH_FLAGS = --quick --filter '{copysign,where,index_select}/*/{medium,large}' \
	--filter 'negative*'

report sample-report:
	rm -rf report && $(MKDIR_P) report
	for port in $(CHECK_PORTS); do \
		./opconform check $$port $(CHECK_FLAGS) $(REPORT_FLAGS) --json "report/check-$${port##*/}.json" || failed=1; \
	done; \
	./opconform bench $(BENCH_PORTS) $(BENCH_FLAGS) $(REPORT_FLAGS) --json report/bench.json \
		>report/bench.txt || failed=1; \
	./opconform report report/*.json -o report && test -z "$$failed"
