EXTRA_DIST += suites/ports/check-port suites/ports/evaluate.py suites/ports/reproductions.py \
	suites/ports/devices.py suites/ports/round_trip.py suites/ports/torch_device.py

ENVS = $(abs_top_srcdir)/envs
checked_ports = tinygrad jax paddle torch torch-compile numpy jax-jit paddle-static \
	paddle-to_static mlx array-api-dask onnxruntime openvino array-api-strict
port_checks = $(checked_ports:%=check-port-%)

.PHONY: check-ports check-reported-faults check-examples check-reproductions port-environments $(port_checks)
check-ports: check-reported-faults check-reproductions check-examples $(port_checks)
	SAMPLE='$(SAMPLE)' $(srcdir)/suites/ports/check-programs $(ENVS)

port-environments:
	$(srcdir)/ports/create-envs $(ENVS)

check-reported-faults: all port-environments
	$(ENVS)/jax/bin/python -B $(srcdir)/suites/mutants/numpy_faults/measure.py reported

check-reproductions: port-environments
	$(ENVS)/others/bin/python $(srcdir)/suites/ports/reproductions.py $(ENVS)

$(port_checks): all port-environments
	SAMPLE='$(SAMPLE)' $(srcdir)/suites/ports/check-port $(ENVS) $(@:check-port-%=%)
