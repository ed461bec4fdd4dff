AC_INIT([opconform], [1.0.0])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([m4])
AM_INIT_AUTOMAKE([foreign subdir-objects tar-pax no-dist-gzip dist-xz -Wall -Wno-portability])
AM_SILENT_RULES([yes])

# Autoconf's tests remove any core dump, and would complain each time about the directory core/.
rm () {
    for oc_argument; do shift; test "$oc_argument" = core || set -- "$@" "$oc_argument"; done
    command rm "$@"
}

# gcc 12 vectorizes the portable row kernels only at -O3.
: "${CFLAGS=-O3 -g}" "${CXXFLAGS=-O2 -g}"
AC_PROG_CC
AC_PROG_CXX
AM_PROG_AR
LT_INIT
AC_OPENMP
AM_CONDITIONAL([X86_64], [test "$host_cpu" = x86_64])
AM_CONDITIONAL([AARCH64], [test "$host_cpu" = aarch64])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat compiler warnings as errors])])
AS_IF([test "$enable_werror" = yes], [AC_SUBST([WERROR], [-Werror])])

dnl OC_MISSING(WHAT, DEBIAN-PACKAGE): noted, so that one message can name them all.
AC_DEFUN([OC_MISSING], [oc_missing="${oc_missing:+$oc_missing, }$1" oc_packages="$oc_packages $2"])
AC_DEFUN([OC_REQUIRE_PACKAGE], [PKG_CHECK_MODULES([$1], [$2], [], [OC_MISSING([$2], [$3])])])
oc_missing= oc_packages=
PKG_PROG_PKG_CONFIG
AS_IF([test -z "$PKG_CONFIG"], [OC_MISSING([pkg-config], [pkg-config])])
OC_REQUIRE_PACKAGE([HDF5], [hdf5], [libhdf5-dev])
OC_REQUIRE_PACKAGE([JANSSON], [jansson >= 2.13], [libjansson-dev])
OC_REQUIRE_PACKAGE([XML], [libxml-2.0], [libxml2-dev])
PKG_CHECK_MODULES([CHECK], [check], [oc_has_check=yes], [oc_has_check=no])
AM_CONDITIONAL([HAVE_CHECK], [test $oc_has_check = yes])
PKG_INSTALLDIR

# OC_ADD_FLAG(VARIABLE, FLAG): if the C compiler takes it.
AC_DEFUN([OC_ADD_FLAG], [oc_saved=$CFLAGS CFLAGS="$CFLAGS -Werror $2"
    AC_COMPILE_IFELSE([AC_LANG_SOURCE([int unused;])], [AC_SUBST([$1], ["[$]$1 $2"])])
    CFLAGS=$oc_saved])

# gcc clears a small struct, and a span of results, with `rep stos`, which takes some 10 ns to start.
OC_ADD_FLAG([TUNING_CFLAGS], [-fno-tree-loop-distribute-patterns])
OC_ADD_FLAG([TUNING_CFLAGS], [-mstringop-strategy=libcall])

# The first python3 on PATH may lack NumPy while a later one has it. A release needs none.
AC_ARG_VAR([PYTHON], [a Python 3.10 or later with NumPy and h5py])
AC_CACHE_CHECK([for a Python with NumPy and h5py], [ac_cv_path_PYTHON],
    [AC_PATH_PROGS_FEATURE_CHECK([PYTHON], [python3 python],
        ["$ac_path_PYTHON" -c 'import sys, numpy, h5py; sys.exit(sys.version_info < (3, 10))' 2>/dev/null &&
            ac_cv_path_PYTHON=$ac_path_PYTHON ac_path_PYTHON_found=:],
        [ac_cv_path_PYTHON=no])])
PYTHON=$ac_cv_path_PYTHON
AS_IF([test "$PYTHON" = no && test ! -f "$srcdir/golden/stamp"],
    [OC_MISSING([Python 3.10 with NumPy and h5py], [python3-h5py])])
AM_CONDITIONAL([HAVE_PYTHON], [test "$PYTHON" != no])

AS_IF([test -n "$oc_missing"], [AC_MSG_ERROR([missing: $oc_missing
On Debian or Ubuntu: apt install$oc_packages])])

OC_CUDA
OC_CUDA_EMULATION

# With only archives, every program needs what they do, and not just one that is linked with -static.
AS_IF([test "$enable_shared" = no],
    [AC_SUBST([ARCHIVE_LIBS], ["$OPENMP_CFLAGS -lm"]) AC_SUBST([CUDA_ARCHIVE_LIBS], [$CUDA_LIBS])])

AC_CONFIG_FILES([Makefile opconform.pc optimized/cuda/opconform-cuda.pc])
AC_OUTPUT
