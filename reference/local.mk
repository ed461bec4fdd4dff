# Scalar in the object code too. Its only short loops are over axes, which vectors make slower.
noinst_LTLIBRARIES += libreference.la
libinternal_la_LIBADD += libreference.la
libreference_la_CFLAGS = $(AM_CFLAGS) -fno-tree-vectorize
libreference_la_SOURCES = \
	reference/apply.c reference/astype.c reference/backend.c reference/elementary.c \
	reference/elementwise.c reference/exact_sum.c reference/exact_sum.h reference/indexing.c \
	reference/moves.c reference/normalization.c reference/ordering.c reference/position.h \
	reference/products.c reference/reductions.c reference/reference.h reference/request.c \
	reference/request.h reference/selects.c reference/signs.c reference/value.h reference/windows.c
