# pip installs these, and runs this build for the rest.
dist_doc_DATA += docs/python.md
EXTRA_DIST += pyproject.toml python/build-wheel python/build_hook.py python/native.c \
	python/opconform/__main__.py python/opconform/_cases.py python/opconform/_kernels.py \
	python/opconform/_native.pyi python/opconform/_operands.py \
	python/opconform/_pytest_run.py python/opconform/cpu.py \
	python/opconform/py.typed python/opconform/pytest_plugin.py python/opconform/reference.py

# A file of operations imports from these, in an interpreter that need not have the package.
nobase_dist_pkgdata_DATA += python/opconform/__init__.py python/opconform/_check.py \
	python/opconform/_command.py python/opconform/_operation.py python/opconform/_paths.py
