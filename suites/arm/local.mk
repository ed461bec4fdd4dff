EXTRA_DIST += suites/arm/cross-build

.PHONY: check-arm clean-arm
check-arm: all distdir
	+MAKE='$(MAKE)' $(srcdir)/suites/arm/cross-build $(distdir) arm
	./opconform check cpu:neon --edition 2 --require '*' --quick --jobs 2 --threads 2
	./opconform check cpu:neon --edition 2 --require '*' --shard 1/100 --port-option streaming-threshold=0
	./opconform bench cpu:neon --quick 2>&1 | grep 'is emulated'

clean-local: clean-arm
clean-arm:
	rm -rf arm opconform-worker-cpu-neon
