golden_sources = golden/manifest.txt \
	golden/__init__.py golden/__main__.py golden/apply/__init__.py golden/apply/model.py \
	golden/apply/order.py golden/apply/pure.py golden/call.py golden/case.py golden/clauses.py \
	golden/copysign/__init__.py golden/copysign/gradient.py golden/copysign/model.py \
	golden/copysign/operands.py golden/copysign/tensors.py golden/copysign/values.py \
	golden/data.py golden/dtypes.py golden/index_fill/__init__.py \
	golden/index_fill/gradient.py golden/index_fill/indices.py golden/index_fill/model.py \
	golden/index_fill/operands.py golden/index_fill/tensors.py golden/index_fill/values.py \
	golden/copysign/long_sums.py golden/copysign/shortcuts.py golden/index_fill/long_sums.py \
	golden/index_fill/shortcuts.py \
	golden/layouts.py golden/sums.py golden/sweeps.py golden/tensor.py golden/writer.py
golden_files = golden/copysign.h5 golden/index_fill.h5 golden/apply.h5
generate_golden = PYTHONPATH=$(srcdir) $(PYTHON) -B -m golden

goldendir = $(pkgdatadir)/golden
dist_golden_DATA = $(golden_files)
EXTRA_DIST += $(golden_sources) golden/stamp
MAINTAINERCLEANFILES = $(golden_files) golden/stamp

golden/stamp: $(golden_sources)
	$(AM_V_GEN)$(generate_golden) golden && touch $@

$(golden_files): golden/stamp
	@test -f $@ || test -f $(srcdir)/$@ || $(generate_golden) golden

# A release brings the files in its source tree, and the command looks in the build tree.
all-local: $(golden_files)
	@$(MKDIR_P) golden && for file in $(golden_files); do \
		test -f $$file || ln -s '$(abs_srcdir)'/$$file $$file; done

distclean-local:
	test '$(srcdir)' = . || rm -f $(golden_files) golden/stamp

.PHONY: update-manifest
update-manifest:
	$(generate_golden) golden --update-manifest && touch golden/stamp
