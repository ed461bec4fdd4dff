noinst_LTLIBRARIES += liboperations.la
liboperations_la_SOURCES = \
	operations/apply.c operations/astype.c operations/binding.h \
	operations/catalogue.h operations/copysign.c operations/functions.c operations/functions.h \
	operations/index_fill.c operations/indexing.c operations/library_port.c \
	operations/library_port.h operations/limit.c operations/limit.h \
	operations/limit_loops.c operations/limit_loops.h operations/models.c operations/operations.h \
	operations/rules.h operations/selects.c operations/signs.c operations/standard.c \
	operations/table.c operations/workloads.c operations/workloads.h
