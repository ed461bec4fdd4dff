noinst_LTLIBRARIES += liboperations.la
liboperations_la_SOURCES = \
	operations/binding.h operations/catalogue.h operations/functions.c operations/functions.h \
	operations/library_port.c operations/library_port.h operations/limit.c operations/limit.h \
	operations/limit_loops.c operations/limit_loops.h
