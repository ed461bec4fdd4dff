# The case files of a module in golden/operations/ or golden/builtin/ are one make target.
in_source = $(patsubst $(srcdir)/%,%,$(wildcard $(addprefix $(srcdir)/,$(1))))
golden_units = $(filter-out _%,$(basename $(notdir $(call in_source,golden/builtin/* golden/operations/*))))
golden_generator = $(call in_source,golden/*.py golden/builder/*.py golden/conditions/*.py \
	golden/families/*.py golden/generic/*.py)
golden_sources_of = $(if $(call in_source,golden/builtin/$(1).py), \
	$(call in_source,golden/builtin/$(1).py golden/builtin/_*.py golden/custom/*.py golden/exact/*.py \
		golden/bounded/*.py golden/bounds/*.py golden/reproducible/*.py golden/rows/*/*.txt), \
	$(call in_source,golden/operations/$(1).py golden/operations/$(1)/*.py golden/rows/$(1).txt golden/rows/3/$(1).txt))
golden_sources = $(call in_source,golden/*.py golden/*/*.py golden/*/*/*.py golden/rows/*.txt golden/rows/*/*.txt)
golden_stamps = $(golden_units:%=golden/%.stamp)
all_golden_stamps = $(golden_stamps) golden/declarations.stamp golden/stamp
generate_golden = PYTHONPATH=$(srcdir)$${PYTHONPATH:+:$$PYTHONPATH} $(PYTHON) -B -m golden golden

# What is generated, for the shell to expand.
golden_files = golden/*.h5 golden/[2-9]/*

EXTRA_DIST += $(golden_sources) $(call in_source,golden/manifest*.txt) $(all_golden_stamps)
MAINTAINERCLEANFILES = $(all_golden_stamps)

.SECONDEXPANSION:
$(golden_stamps): golden/%.stamp: $(golden_generator) $$(call golden_sources_of,$$*)
	$(AM_V_GEN)$(generate_golden) cases $* && touch $@

golden/declarations.stamp: $(golden_sources)
	$(AM_V_GEN)$(generate_golden) declarations && touch $@

golden/stamp: $(golden_stamps) golden/declarations.stamp
	$(AM_V_GEN)$(generate_golden) catalogue && touch $@

# A release brings the files in its source tree, and the command looks in the build tree.
all-local: golden/stamp
	@cd $(srcdir) && for file in $(golden_files); do \
		test ! -f $$file || test -f '$(abs_builddir)'/$$file || \
		{ $(MKDIR_P) '$(abs_builddir)'/$${file%/*} && ln -s "$$PWD/$$file" '$(abs_builddir)'/$$file; } || exit; done

# $(call copy_files,FROM,FILES,TO) keeps their paths.
copy_files = for file in $(2); do $(MKDIR_P) "$(3)/$${file%/*}" && $(INSTALL_DATA) $(1)/$$file "$(3)/$$file" || exit; done

dist-hook: all-local
	$(call copy_files,.,$(golden_files),$(distdir))

# fuzz and bench run the generator, so it is installed with its cases.
install-data-local: all-local
	@$(call copy_files,.,$(golden_files),$(DESTDIR)$(pkgdatadir))
	@$(call copy_files,$(srcdir),$(golden_sources),$(DESTDIR)$(pkgdatadir))

uninstall-local:
	rm -rf "$(DESTDIR)$(pkgdatadir)/golden"

distclean-local:
	test '$(srcdir)' = . || rm -f $(golden_files) $(all_golden_stamps)

# For an edition that is still open: remakes its rows, its manifest and the manual's tables.
.PHONY: update-golden
update-golden:
	$(generate_golden) update
