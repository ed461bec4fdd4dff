test_scripts += suites/cuda/emulated.sh suites/cuda/orders.sh suites/cuda/planted.sh \
	suites/cuda/machine_code.sh suites/cuda/gpu.sh suites/cuda/devices.py suites/cuda/peer_step.py
AM_TESTS_ENVIRONMENT += NVCC='$(NVCC)' NVCC_FLAGS='$(nvcc_flags)' \
	CUDA_KERNELS='$(cuda_kernels) backends/cuda_functions.cu'; \
	export NVCC NVCC_FLAGS CUDA_KERNELS;

shim_headers = suites/cuda/shim/cuda_runtime.h suites/cuda/shim/cuda_runtime_api.h \
	suites/cuda/shim/shim.h
EXTRA_DIST += suites/cuda/backend.cu suites/cuda/planted.cu suites/cuda/bundle.py \
	suites/cuda/mock_device.c
CLEANFILES += opconform-tune-cuda-emulated suites/cuda/backend.emulated.o suites/cuda/planted.emulated.o

.PHONY: check-bundle

if HAVE_CUDA_EMULATION
emulation_flags = -I$(srcdir)/suites/cuda/shim -fsanitize=address,undefined \
	-fno-sanitize-recover=all
emulation_cxxflags = -std=c++17 $(WARNINGS) $(emulation_flags) -ffp-contract=off \
	-fno-strict-aliasing -fno-exceptions

# The very files that nvcc compiles. A low -O and -g keep their build short.
emulated_kernels = $(cuda_kernels:.cu=.emulated.o)
%.emulated.o: %.cu $(cuda_includes) $(shim_headers)
	$(AM_V_CXX)$(MKDIR_P) $(@D) && $(CXX) $(AM_CPPFLAGS) $(CPPFLAGS) $(emulation_cxxflags) \
		$(CXXFLAGS) -O1 -g1 -x c++ -c -o $@ $<

check_LIBRARIES = libemulation.a
libemulation_a_SOURCES = $(cuda_host_sources) $(shim_headers) suites/cuda/shim/device.cc \
	suites/cuda/shim/grid.cc suites/cuda/shim/memory.cc
libemulation_a_CFLAGS = $(AM_CFLAGS) $(emulation_flags)
libemulation_a_CXXFLAGS = $(emulation_cxxflags)
emulation_link = $(LIBTOOL) $(AM_V_lt) --tag=CXX --mode=link $(CXX) \
	$(emulation_flags) $(OPENMP_CFLAGS) $(CXXFLAGS) $(LDFLAGS) -o $@

check_PROGRAMS += opconform-worker-cuda-emulated
opconform_worker_cuda_emulated_SOURCES = suites/cuda/worker.c $(cuda_port_sources)
opconform_worker_cuda_emulated_CFLAGS = $(libemulation_a_CFLAGS)
opconform_worker_cuda_emulated_LDADD = $(cuda_port_kernels:.cu=.emulated.o) $(emulated_kernels) \
	libemulation.a $(worker_libraries)
opconform_worker_cuda_emulated_DEPENDENCIES = $(opconform_worker_cuda_emulated_LDADD)
opconform_worker_cuda_emulated_LINK = $(emulation_link)

EXTRA_PROGRAMS += opconform-tune-cuda-emulated
opconform_tune_cuda_emulated_SOURCES =
opconform_tune_cuda_emulated_LDADD = $(cuda_tuner:.cu=.emulated.o) libemulation.a
opconform_tune_cuda_emulated_DEPENDENCIES = $(opconform_tune_cuda_emulated_LDADD)
opconform_tune_cuda_emulated_LINK = $(emulation_link)

check_PROGRAMS += suites/cuda/planted
suites_cuda_planted_SOURCES =
suites_cuda_planted_LDADD = suites/cuda/planted.emulated.o libemulation.a
suites_cuda_planted_LINK = $(emulation_link)

test_programs += suites/cuda/backend
suites_cuda_backend_SOURCES =
suites_cuda_backend_LDADD = suites/cuda/backend.emulated.o backends/cuda_limit.emulated.o \
	backends/cuda_zeros.emulated.o \
	$(emulated_kernels) libemulation.a $(LDADD)
suites_cuda_backend_DEPENDENCIES = $(suites_cuda_backend_LDADD)
suites_cuda_backend_LINK = $(emulation_link)

if HAVE_CUDA
check-bundle: cuda-bundle opconform-worker-cuda-emulated opconform-tune-cuda-emulated
	srcdir=$(srcdir); $(AM_TESTS_ENVIRONMENT) $(PY_LOG_COMPILER) $(srcdir)/suites/cuda/bundle.py
endif
endif
