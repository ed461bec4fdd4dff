EXTRA_DIST += suites/operations/check-examples \
	$(call in_source,suites/operations/*.py suites/operations/blind/*.py)

check-examples: all port-environments
	SAMPLE='$(SAMPLE)' CC='$(CC)' $(srcdir)/suites/operations/check-examples $(ENVS)
