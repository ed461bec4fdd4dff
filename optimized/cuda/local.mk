# The sources are named here whether or not there is an nvcc, because suites/cuda/ emulates them.
cuda_headers = include/opconform_cuda.h include/opconform_cuda.cuh \
	include/opconform_cuda_dense.cuh include/opconform_cuda_map.cuh include/opconform_cuda_site.cuh
cuda_private_headers = optimized/cuda/any_order.cuh optimized/cuda/backend.h \
	optimized/cuda/cast.cuh optimized/cuda/floats.cuh optimized/cuda/formula.cuh \
	optimized/cuda/indexed.cuh optimized/cuda/lines.cuh optimized/cuda/map.cuh \
	optimized/cuda/plan.h optimized/cuda/sum.cuh
cuda_host_sources = optimized/cuda/apply.c optimized/cuda/backend.c optimized/cuda/checks.c \
	optimized/cuda/memory.c optimized/cuda/plan.c
cuda_kernels = optimized/cuda/bounds.cu optimized/cuda/cast.cu optimized/cuda/elementwise.cu \
	optimized/cuda/gather.cu optimized/cuda/gather_gradient.cu optimized/cuda/index_fill.cu \
	optimized/cuda/scatter.cu
cuda_port_sources = backends/cuda_kernels.h backends/cuda_port.c backends/cuda_port.h
cuda_port_kernels = backends/cuda_functions.cu backends/cuda_limit.cu backends/cuda_zeros.cu
cuda_tuner = optimized/cuda/tune.cu
cuda_units = $(cuda_kernels) $(cuda_port_kernels) $(cuda_tuner)
cuda_includes = $(cuda_headers) $(cuda_private_headers) include/opconform.h include/opconform_dlpack.h \
	include/opconform_port.h core/backend.h core/call.h core/context.h core/dtype.h \
	core/operations.h core/signature.h core/view.h optimized/casts.h optimized/expressions.h \
	optimized/formula.h backends/catalogue.h backends/cuda_kernels.h
EXTRA_DIST += $(cuda_tuner) optimized/cuda/bundle/make-bundle optimized/cuda/bundle/run-on-gpu \
	optimized/cuda/bundle/steps

# Line numbers are for compute-sanitizer, and do not change the code.
# Without exceptions and guarded statics, nothing needs libstdc++.
nvcc_flags = -std=c++17 -O2 -lineinfo --fmad=false --forward-unknown-to-host-compiler \
	-I$(srcdir) -I$(srcdir)/include -fvisibility=hidden -fno-exceptions -fno-threadsafe-statics \
	-ffp-contract=off -Wall -Wextra $(if $(WERROR),--Werror=all-warnings) $(NVCCFLAGS)

EXTRA_PROGRAMS =

if HAVE_CUDA
include_HEADERS += $(cuda_headers)
pkgconfig_DATA += optimized/cuda/opconform-cuda.pc

noinst_LTLIBRARIES += libcudabackend.la
libcudabackend_la_SOURCES = $(cuda_host_sources) $(cuda_private_headers) $(cuda_kernels)
libcudabackend_la_CPPFLAGS = $(AM_CPPFLAGS) $(CUDA_CPPFLAGS)
libcudabackend_la_LIBADD = $(CUDA_LIBS)

# It has its own, unexported copy of the few shared files that a backend calls.
lib_LTLIBRARIES += libopconform-cuda.la
libopconform_cuda_la_SOURCES = core/context.c core/view.c optimized/formula.c optimized/routes.c
libopconform_cuda_la_LIBTOOLFLAGS =
libopconform_cuda_la_LIBADD = libcudabackend.la
libopconform_cuda_la_LDFLAGS = -version-info 1:0:0 -no-undefined \
	-export-symbols-regex '^oc_(backend_cuda|cuda_(check_context|defer_index_checks|describe_device|index_status|run_kernel))$$'

pkglibexec_PROGRAMS += opconform-worker-cuda
opconform_worker_cuda_SOURCES = main/worker_cuda.c $(cuda_port_sources)
opconform_worker_cuda_CPPFLAGS = $(libcudabackend_la_CPPFLAGS)
opconform_worker_cuda_LDADD = libcudaport.la libcudabackend.la $(worker_libraries)
noinst_LTLIBRARIES += libcudaport.la
libcudaport_la_SOURCES = $(cuda_port_kernels)

# Only the bundle needs it.
EXTRA_PROGRAMS += opconform-tune-cuda
opconform_tune_cuda_SOURCES =
opconform_tune_cuda_LDADD = $(cuda_tuner:.cu=.lo) $(CUDA_LIBS) -lm
opconform_tune_cuda_DEPENDENCIES = $(cuda_tuner:.cu=.lo)
CLEANFILES += opconform-tune-cuda

$(cuda_units:.cu=.lo): $(cuda_includes)

cuda-bundle: all opconform-tune-cuda
	MAKE='$(MAKE)' LDFLAGS='$(LDFLAGS)' $(srcdir)/optimized/cuda/bundle/make-bundle \
		$(PACKAGE)-$(VERSION)-cuda '$(prefix)' '$(bindir)' '$(pkglibexecdir)'
CLEANFILES += $(PACKAGE)-$(VERSION)-cuda.tar.xz
endif

.PHONY: cuda-bundle

# One position-independent object serves both kinds of library, which halves nvcc's work.
.cu.lo:
	$(AM_V_GEN)$(MKDIR_P) $(@D) && $(LIBTOOL) $(AM_V_lt) --tag=CC --mode=compile $(NVCC) \
		$(CUDA_OBJECT_KIND) $(nvcc_flags) $(CUDA_GENCODE) -c -o $@ $<

mostlyclean-local:
	rm -f $(foreach end,.lo .o .emulated.o,$(subst .cu,$(end),$(cuda_units)))
