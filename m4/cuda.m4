# OC_CUDA: finds nvcc. Sets NVCC, CUDA_CPPFLAGS, CUDA_LIBS, CUDA_GENCODE and HAVE_CUDA.
AC_DEFUN([OC_CUDA], [
AC_ARG_WITH([cuda],
    [AS_HELP_STRING([--with-cuda@<:@=DIR@:>@],
        [build the CUDA backend, with the toolkit in DIR @<:@default: if nvcc works@:>@])],
    [], [with_cuda=check])
AC_ARG_WITH([cuda-archs],
    [AS_HELP_STRING([--with-cuda-archs=LIST],
        [GPU architectures, oldest first; PTX for the first is included too
         @<:@default: those of 75,80,90,100,120 that nvcc knows@:>@])])
AC_ARG_VAR([NVCC], [the CUDA compiler])
AC_ARG_VAR([NVCCFLAGS], [more flags for the CUDA compiler])

AS_CASE([$with_cuda],
    [no], [NVCC=no],
    [yes|check], [AC_PATH_PROG([NVCC], [nvcc], [no], [$PATH$PATH_SEPARATOR/usr/local/cuda/bin])],
    [NVCC=$with_cuda/bin/nvcc])
AS_IF([test "$NVCC" != no], [OC_TRY_NVCC])
AS_IF([test "$NVCC" = no && test "$with_cuda" != no &&
       test "$with_cuda$with_cuda_archs" != check],
    [AC_MSG_ERROR([CUDA was asked for, but no nvcc works as asked; see config.log])])
AM_CONDITIONAL([HAVE_CUDA], [test "$NVCC" != no])
AC_SUBST([CUDA_CPPFLAGS])
AC_SUBST([CUDA_LIBS])
AC_SUBST([CUDA_GENCODE])
AS_IF([test "$enable_shared" = yes], [AC_SUBST([CUDA_OBJECT_KIND], [-shared])])
])

# OC_TRY_NVCC: derives the flags, and sets NVCC to no unless a kernel builds with them.
AC_DEFUN([OC_TRY_NVCC], [
AC_MSG_CHECKING([for which GPU architectures $NVCC builds])
oc_archs=$(echo "$with_cuda_archs" | sed 's/sm_//g; s/,/ /g')
AS_IF([test -z "$oc_archs"],
    [oc_archs=$("$NVCC" --list-gpu-code 2>&AS_MESSAGE_LOG_FD |
        sed -En 's/^sm_(75|80|90|100|120)$/\1/p' | sort -n | xargs)])

# The kernels use nothing of a newer architecture, so one PTX is assembled for them all.
oc_ptx=compute_${oc_archs%% *}
CUDA_GENCODE="-gencode arch=$oc_ptx,code=$oc_ptx"
for oc_arch in $oc_archs; do
    CUDA_GENCODE="$CUDA_GENCODE -gencode arch=$oc_ptx,code=sm_$oc_arch"
done

# nvcc itself knows where its headers and libraries are. Its stubs are for the driver's library.
echo '__global__ void kernel(const __grid_constant__ int) {}' >conftest.cu
"$NVCC" --dryrun conftest.cu 2>&1 | tr -d '"' >conftest.plan
CUDA_CPPFLAGS=$(sed -n 's/^#. INCLUDES=//p' conftest.plan | sed 's/-I/-isystem /g' | xargs)
CUDA_LIBS=$(sed -n 's/^#. LIBRARIES=//p' conftest.plan | xargs -n 1 | grep -v '/stubs$' | xargs)
CUDA_LIBS="$CUDA_LIBS -lcudart_static -ldl -lrt -lpthread"
AS_IF([AC_RUN_LOG(["$NVCC" -std=c++17 $NVCCFLAGS $CUDA_GENCODE -c conftest.cu >&2])],
    [AC_MSG_RESULT([$oc_archs])],
    [AC_MSG_RESULT([none])
     NVCC=no])
rm -f conftest.cu conftest.plan conftest.o
])

# OC_CUDA_EMULATION: whether CXX can build suites/cuda/. Sets HAVE_CUDA_EMULATION.
AC_DEFUN([OC_CUDA_EMULATION], [
AC_CACHE_CHECK([whether $CXX can emulate CUDA under ASan and UBSan], [oc_cv_cuda_emulation],
    [AC_LANG_PUSH([C++])
     oc_saved=$CXXFLAGS
     CXXFLAGS="$CXXFLAGS -std=c++17 -fsanitize=address,undefined"
     AC_LINK_IFELSE([AC_LANG_PROGRAM([], [[int i = 0; __builtin_clear_padding(&i);]])],
         [oc_cv_cuda_emulation=yes], [oc_cv_cuda_emulation=no])
     CXXFLAGS=$oc_saved
     AC_LANG_POP([C++])])
AM_CONDITIONAL([HAVE_CUDA_EMULATION], [test "$oc_cv_cuda_emulation" = yes])
])
