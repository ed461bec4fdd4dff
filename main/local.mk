worker_libraries = libbackends.la libworker.la libinternal.la

bin_PROGRAMS = opconform
opconform_SOURCES = main/opconform.c
opconform_LDADD = libreports.la libharness.la $(worker_libraries)

pkglibexec_PROGRAMS += opconform-worker
opconform_worker_SOURCES = main/worker.c
opconform_worker_LDADD = $(worker_libraries)

dist_man1_MANS = main/opconform.1
