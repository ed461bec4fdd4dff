noinst_LTLIBRARIES += libbackends.la
libbackends_la_SOURCES = \
	backends/binding.h backends/catalogue.h backends/functions.c backends/functions.h \
	backends/library_port.c backends/library_port.h backends/limit.c backends/limit.h \
	backends/limit_loops.c backends/limit_loops.h
