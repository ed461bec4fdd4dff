EXTRA_DIST += suites/ports/check-port suites/ports/reproductions.py suites/ports/round_trip.py \
	suites/ports/torch_device.py

ENVS = $(abs_top_srcdir)/envs
checked_ports = jax paddle torch torch-compile numpy jax-jit paddle-static paddle-to_static
port_checks = $(checked_ports:%=check-port-%)

.PHONY: check-ports port-environments $(port_checks)
check-ports: $(port_checks)

port-environments:
	$(srcdir)/ports/create-envs $(ENVS)

$(port_checks): all port-environments
	SAMPLE='$(SAMPLE)' $(srcdir)/suites/ports/check-port $(ENVS) $(subst -,:,$(@:check-port-%=%))
