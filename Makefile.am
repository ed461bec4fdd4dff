ACLOCAL_AMFLAGS = -I m4

WARNINGS = -Wall -Wextra -Wshadow -Wformat=2 -Wvla $(WERROR)
AM_CPPFLAGS = -D_GNU_SOURCE -I$(srcdir) -I$(srcdir)/include
AM_CFLAGS = -std=c11 $(WARNINGS) -Wpedantic -Wstrict-prototypes -Wmissing-prototypes \
	-fvisibility=hidden -ffp-contract=off -fno-trapping-math -fopenmp-simd $(TUNING_CFLAGS) $(OPENMP_CFLAGS)

# Archives are made of the shared objects, so only an installed library needs a second compilation.
AM_LIBTOOLFLAGS = --tag=disable-static

include_HEADERS = include/opconform.h include/opconform_dlpack.h include/opconform_port.h
pkgconfig_DATA = opconform.pc
noinst_LTLIBRARIES =
pkglibexec_PROGRAMS =
nobase_dist_pkgdata_DATA =
dist_doc_DATA = CHANGELOG.md docs/architecture.md docs/c-api.md docs/ci.md docs/conditions.md docs/cuda.md \
	docs/accuracy.md docs/accuracy.svg \
	docs/deviations.md docs/formats.md docs/frameworks.md docs/operations.md docs/performance.md docs/porting.md \
	docs/semantics.md docs/speed.svg docs/testing.md
EXTRA_DIST = README.md quickstart.sh tools/install-packages tools/licence-notices tools/static-libraries \
	tools/without_icu.c
CLEANFILES =
AM_DISTCHECK_CONFIGURE_FLAGS = --enable-werror --without-cuda PYTHON=no

# The library is first an archive, which our own programs link, and through which tests reach
# what the shared library hides.
noinst_LTLIBRARIES += libinternal.la
libinternal_la_SOURCES =
libinternal_la_LIBADD = -lm

lib_LTLIBRARIES = libopconform.la
libopconform_la_SOURCES =
libopconform_la_LIBTOOLFLAGS =
libopconform_la_LIBADD = libinternal.la
libopconform_la_LDFLAGS = -version-info 1:0:0 -no-undefined $(OPENMP_CFLAGS)

include core/local.mk
include reference/local.mk
include optimized/cpu/local.mk
include golden/local.mk
include harness/local.mk
include backends/local.mk
include ports/local.mk
include python/local.mk
include examples/local.mk
include reports/local.mk
include main/local.mk
include optimized/cuda/local.mk
include suites/local.mk
