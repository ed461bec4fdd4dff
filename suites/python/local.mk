# These test an installed wheel, so check-wheel runs them, and `make check` does not.
EXTRA_DIST += suites/python/__init__.py suites/python/cases.py suites/python/check-wheel \
	suites/python/check.py suites/python/kernels.py suites/python/pages.py \
	suites/python/plugin.py suites/python/wheel.py
