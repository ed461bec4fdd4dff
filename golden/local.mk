golden_sources = \
	golden/__init__.py golden/__main__.py golden/apply/__init__.py golden/apply/model.py \
	golden/apply/order.py golden/apply/pure.py golden/astype.py golden/call.py golden/case.py \
	golden/catalogue.py golden/clauses.py golden/copysign/__init__.py \
	golden/copysign/conventions.py golden/copysign/gradient.py golden/copysign/long_sums.py \
	golden/copysign/model.py golden/copysign/operands.py golden/copysign/shortcuts.py \
	golden/copysign/tensors.py golden/copysign/values.py golden/covering.py golden/data.py \
	golden/dtypes.py golden/generic/__init__.py golden/generic/conventions.py \
	golden/generic/loops.py \
	golden/generic/numbers.py golden/generic/overlap.py golden/generic/refusals.py \
	golden/generic/tensors.py golden/index_fill/__init__.py golden/index_fill/gradient.py \
	golden/index_fill/indices.py golden/index_fill/long_sums.py golden/index_fill/model.py \
	golden/index_fill/operands.py golden/index_fill/shortcuts.py golden/index_fill/tensors.py \
	golden/index_fill/values.py golden/indexing.py golden/layouts.py golden/manifest-2.txt \
	golden/manifest.txt golden/model.py golden/operation.py golden/rounding.py \
	$(golden_operations:%=golden/rows/%.txt) golden/selects.py golden/signature.py \
	golden/signs.py golden/sums.py golden/sweeps.py golden/tensor.py golden/writer.py
golden_operations = \
	abs apply astype copysign gather index_fill index_select masked_fill negative scatter \
	signbit where
golden_files = $(dist_golden_DATA) $(dist_golden2_DATA)
generate_golden = PYTHONPATH=$(srcdir)$${PYTHONPATH:+:$$PYTHONPATH} \
	$(PYTHON) -B -m golden golden ./opconform-rows

goldendir = $(pkgdatadir)/golden
golden2dir = $(goldendir)/2
dist_golden_DATA = golden/apply.h5 golden/copysign.h5 golden/index_fill.h5
dist_golden2_DATA = $(golden_operations:%=golden/2/%-2.h5) \
	golden/2/catalogue.txt golden/2/editions.json
EXTRA_DIST += $(golden_sources) golden/stamp
MAINTAINERCLEANFILES = $(golden_files) golden/stamp

# Not on the tool's own date, which changes with the library that it links.
golden/stamp: $(golden_sources) $(libconditions_la_SOURCES) main/rows.c | opconform-rows
	$(AM_V_GEN)$(generate_golden) && touch $@

$(golden_files): golden/stamp
	@test -f $@ || test -f $(srcdir)/$@ || $(generate_golden)

# A release brings the files in its source tree, and the command looks in the build tree.
all-local: $(golden_files)
	@$(MKDIR_P) $(sort $(dir $(golden_files))) && for file in $(golden_files); do \
		test -f $$file || ln -s '$(abs_srcdir)'/$$file $$file; done

distclean-local:
	test '$(srcdir)' = . || rm -f $(golden_files) golden/stamp

.PHONY: update-manifest update-rows
update-manifest: opconform-rows
	$(generate_golden) --update-manifest && touch golden/stamp

# This moves the ids of the rows, so it is only for an edition that is still open.
update-rows: opconform-rows
	@test -n '$(OPERATIONS)' || { echo 'name them: make update-rows OPERATIONS=...' >&2; exit 2; }
	for name in $(OPERATIONS); do ./opconform-rows cover $$name >rows.new && \
		mv rows.new $(srcdir)/golden/rows/$$name.txt || exit; done
