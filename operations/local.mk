noinst_LTLIBRARIES += liboperations.la
liboperations_la_SOURCES = \
	operations/apply.c operations/binding.h operations/catalogue.h operations/copysign.c \
	operations/functions.c operations/functions.h operations/index_fill.c \
	operations/library_port.c operations/library_port.h operations/limit.c operations/limit.h \
	operations/operations.h operations/table.c operations/workloads.c operations/workloads.h
