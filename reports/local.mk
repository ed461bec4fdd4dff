noinst_LTLIBRARIES += libreports.la
libreports_la_SOURCES = \
	reports/accuracy.c reports/clauses.c reports/html.c reports/html.h reports/markdown.c \
	reports/page.h reports/performance.c reports/plot.c reports/plot.h reports/report.c \
	reports/report.h reports/runs.c reports/runs.h reports/scoreboard.c reports/timings.c \
	reports/timings.h

nobase_dist_pkgdata_DATA += \
	reports/curves.gp reports/ratios.gp reports/render.gp reports/style.css
