test_scripts += suites/generator/bounds.py suites/generator/builder.py suites/generator/declarations.py \
	suites/generator/reproducible.py
